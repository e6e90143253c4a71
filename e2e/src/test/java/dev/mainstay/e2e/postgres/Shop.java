package dev.mainstay.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.e2e.Database;
import dev.mainstay.e2e.Waits;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * A database with something of every kind that a copy could get wrong, and clients that keep changing it.
 *
 * <p>Each commit books an amount and adds it to an account, so the clients know what both tables must hold afterwards.
 */
final class Shop implements AutoCloseable {
    private static final String SCHEMA = """
            CREATE TYPE mood AS ENUM ('fine', 'cross');
            CREATE TABLE accounts (id int PRIMARY KEY, balance bigint NOT NULL DEFAULT 0, mood mood DEFAULT 'fine');
            INSERT INTO accounts SELECT generate_series(0, 99);
            CREATE TABLE bookings (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, account int REFERENCES accounts, amount int);
            CREATE SCHEMA "odd ""name""; --";
            CREATE TABLE "odd ""name""; --"."it's" (id serial PRIMARY KEY, body jsonb, size int GENERATED ALWAYS AS (length(body::text)) STORED);
            INSERT INTO "odd ""name""; --"."it's" (body) SELECT jsonb_build_object('n', repeat(md5(n::text), n)) FROM generate_series(1, 300) AS n;
            CREATE TABLE events (day int, note text COLLATE "en-x-icu", PRIMARY KEY (note, day)) PARTITION BY RANGE (day);
            CREATE TABLE events_early PARTITION OF events FOR VALUES FROM (0) TO (500);
            CREATE TABLE events_late PARTITION OF events DEFAULT;
            INSERT INTO events SELECT n, md5(n::text) FROM generate_series(1, 20000) AS n;
            CREATE TABLE keyless AS SELECT 1 AS n;
            ALTER TABLE keyless REPLICA IDENTITY FULL;
            CREATE SEQUENCE unused START 40;
            SELECT setval('unused', 77, false);
            CREATE MATERIALIZED VIEW days AS SELECT count(*) AS total FROM events;
            CREATE MATERIALIZED VIEW twice AS SELECT total * 2 AS total FROM days""";

    /** A digest of every table and view that the clients leave alone, and the state of every such sequence. */
    private static final String AT_REST = """
            SELECT relname, query_to_xml(format(CASE relkind WHEN 'S' THEN 'SELECT last_value, is_called FROM %s'
              ELSE 'SELECT count(*), md5(array_agg(t::text ORDER BY t::text COLLATE "C")::text) FROM %s t' END, oid::regclass), false, true, '')
            FROM pg_class WHERE relkind IN ('r', 'm', 'S') AND oid >= 16384 AND relpersistence <> 't'
              AND relname !~ '^(accounts|bookings|ledger)' ORDER BY relname""";

    private final Map<Long, Integer> acknowledged = new ConcurrentHashMap<>();
    private final List<String> errors = new CopyOnWriteArrayList<>();
    private final String before;
    private final Thread client;
    private volatile boolean stopped;

    /** Starts a client, which tries the ways in their order, and again after every error. */
    Shop(Database... ways) {
        before = ways[0].sql(AT_REST);
        client = Thread.ofPlatform().daemon().start(() -> trade(ways));
        awaitBookings();
    }

    static void create(Database database) {
        database.sql(SCHEMA);
        // A revert returns to this server and its statistics, and a crash makes autovacuum forget what is due.
        database.sql("ANALYZE events");
    }

    /** What the client was told, in its order. */
    List<String> errors() {
        return errors;
    }

    /** Returns as soon as a cutover has closed the database. */
    void awaitShutOut() {
        int seen = errors.size();
        Waits.eventually()
                .pollInterval(Duration.ofMillis(20))
                .until(() ->
                        errors.stream().skip(seen).anyMatch(it -> it.contains("not currently accepting connections")));
    }

    /** Stops the client once it gets through, and demands that the database holds all that it promised and all that it held before. */
    void audit(Database database) {
        awaitBookings();
        close();
        assertThat(acknowledged.entrySet().stream().map(Object::toString))
                .isSubsetOf(database.sql("SELECT id || '=' || amount FROM bookings")
                        .lines()
                        .toList());
        assertThat(database.sql("""
                SELECT count(*) FILTER (WHERE balance = (SELECT coalesce(sum(amount), 0) FROM bookings WHERE account = a.id)) FROM accounts a"""))
                .as("accounts whose balance is the sum of their bookings")
                .isEqualTo("100");
        assertThat(errors).as("a sequence that went back").noneMatch(it -> it.startsWith("23505"));
        assertThat(database.sql(AT_REST))
                .contains("it's", "events_late", "twice", "unused")
                .isEqualTo(before);
        assertThat(database.sql("SELECT count(*) > 0 FROM pg_stats WHERE tablename = 'events_late'"))
                .as("statistics")
                .isEqualTo("t");
    }

    @Override
    public void close() {
        stopped = true;
        Waits.eventually().until(() -> !client.isAlive());
    }

    private void awaitBookings() {
        int enough = acknowledged.size() + 20;
        Waits.eventually()
                .untilAsserted(() -> assertThat(acknowledged.size())
                        .as("after %s", Set.copyOf(errors))
                        .isGreaterThan(enough));
    }

    private void trade(Database... ways) {
        for (int round = 0; !stopped; round++) {
            try (Connection connection = ways[round % ways.length].connect()) {
                while (!stopped) {
                    book(connection);
                    LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
                }
            } catch (SQLException e) {
                errors.add(e.getSQLState() + " " + e.getMessage());
                LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
            }
        }
    }

    private void book(Connection connection) throws SQLException {
        int amount = ThreadLocalRandom.current().nextInt(1, 1000);
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("""
                        WITH changed AS (UPDATE accounts SET balance = balance + %d WHERE id = %d RETURNING id)
                        INSERT INTO bookings (account, amount) SELECT id, %1$d FROM changed RETURNING id""".formatted(amount, amount % 100))) {
            row.next();
            if (acknowledged.put(row.getLong(1), amount) != null) {
                errors.add("23505 the id " + row.getLong(1) + " was given twice");
            }
        }
    }
}
