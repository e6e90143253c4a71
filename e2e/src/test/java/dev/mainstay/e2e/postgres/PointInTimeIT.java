package dev.mainstay.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.mainstay.e2e.ClusterTest;
import dev.mainstay.e2e.Database;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Result;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.Waits;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Restores to a moment, from a repository volume. What was committed by then is known from the commits' own times. */
@ClusterTest
@Order(0)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PointInTimeIT {
    private static final String ROWS = "SELECT count(*) || ' ' || md5(string_agg(id::text, ',' ORDER BY id)) FROM rows";

    private static Sandbox sandbox;
    private static Cluster db;
    private static String beforeTheDrop;

    @BeforeAll
    static void create(Sandbox shared) {
        sandbox = shared;
        db = Cluster.apply(
                sandbox,
                "db",
                "version: '17', replicas: 3, backupSchedule: '@yearly', policy: {RestoreDrill: Never}, parameters: {track_commit_timestamp: 'on', max_connections: '200'}");
        db.awaitCondition("BackupReady", "True");
        db.write("CREATE TABLE rows (id serial PRIMARY KEY); CREATE TABLE precious AS SELECT 1 AS id");
    }

    @Test
    @Order(1)
    void hasExactlyTheRowsCommittedByThenEvenIfThePrimaryDiedWithItsWal() throws Exception {
        var writing = new AtomicBoolean(true);
        Thread writer = Thread.ofVirtual().start(() -> write(writing));
        String oldPrimary = db.primary();

        // The primary fills segments that it cannot archive, and then loses its volume.
        db.signalRepository("STOP");
        switchSegments();
        String beforeTheFailover = db.now();
        switchSegments();
        Lab.get().faults().emptyVolume(sandbox, oldPrimary.replaceFirst("-0$", ""));
        Waits.eventually().until(() -> !Set.of("", oldPrimary).contains(db.primary()));
        db.signalRepository("CONT");

        db.write("INSERT INTO rows DEFAULT VALUES");
        beforeTheDrop = db.now();
        db.sql("DROP TABLE precious");
        writing.set(false);
        writer.join();
        db.awaitReady();
        String idle = db.now();

        Map<String, Cluster> copies = Map.of(
                beforeTheFailover,
                restore("early", beforeTheFailover),
                beforeTheDrop,
                restore("late", beforeTheDrop),
                idle,
                restore("idle", idle));
        copies.forEach((time, copy) -> {
            copy.awaitReady();
            copy.expect(ROWS, committedBy(time));
            assertThat(copy.sql("SELECT (to_regclass('precious') IS NULL)::text"))
                    .isEqualTo(String.valueOf(time.equals(idle)));
            sandbox.delete(Cluster.KIND, copy.name());
        });
    }

    @Test
    @Order(2)
    void rewindsInPlaceOnceApprovedAndKeepsTheOldVolumes() {
        db.change("replicas: 2");
        String expected = committedBy(beforeTheDrop);
        List<String> volumes =
                db.instances().stream().map(pod -> pod.replaceFirst("-0$", "")).toList();
        String archive = db.status().at("/backup/archive").asText();

        assertThat(sandbox.mainstay("restore", "db", "--to-time", "2001-01-01T00:00:00Z")
                        .out())
                .contains("Nothing was stopped", "no backup that ended before", "can be restored from");
        Result asked = sandbox.mainstay("restore", "db", "--to-time", beforeTheDrop);
        assertThat(asked.exitCode()).as(asked.toString()).isEqualTo(3);
        sandbox.mainstay("approve", asked.out().split(" ", 3)[1]).orThrow();

        db.awaitReady();
        db.expect(ROWS, expected);
        db.write("INSERT INTO precious VALUES (2)");
        assertThat(db.status().path("keptVolumes").valueStream().map(JsonNode::asText))
                .containsExactlyElementsOf(volumes);
        assertThat(db.status().at("/backup/archive").asText()).isNotEqualTo(archive);
        db.awaitCondition("BackupReady", "True");
        assertThat(sandbox.mainstay("backups", "db").orThrow()).containsSubsequence("EARLIER ARCHIVE", archive);
    }

    @Test
    @Order(3)
    void aRestoreThatCannotWorkStopsNothingAndOneThatFailsReturnsToTheOldVolumes() {
        List<String> instances = db.instances();
        String started = db.sql("SELECT pg_postmaster_start_time()");
        Result refused = sandbox.mainstay("restore", "db", "--approve", "--backup", "20010101-000000F");
        assertThat(refused.out()).contains("Nothing was stopped", "there is no backup 20010101-000000F");
        db.expect("SELECT pg_postmaster_start_time()", started);

        // The instances that run reject this and go on. The server that replays the WAL cannot start with it.
        db.patch("parameters: {maintenance_work_mem: 'plenty'}");
        db.awaitReason("RejectedByPostgres");
        Result failed = sandbox.mainstay("restore", "db", "--approve");
        assertThat(failed.out()).contains("maintenance_work_mem", "back on its old volumes");
        db.patch("parameters: {maintenance_work_mem: null}");
        db.awaitReady();
        assertThat(db.instances()).isEqualTo(instances);
        db.expect("SELECT max(id) FROM precious", "2");
    }

    @Test
    @Order(4)
    void aReplacedRepositoryStartsAgainWithAFullBackup() {
        sandbox.mainstay("rebuild", "db", "repository", "--approve").orThrow();

        Waits.eventually()
                .until(() -> db.status().at("/backup/repository").asText().equals("volume db-repo-2")
                        && db.status().at("/backup/backups").size() == 1);
        assertThat(db.status().path("keptVolumes").toString()).contains("db-repo-1");
        db.awaitCondition("Archiving", "True");
    }

    private static Cluster restore(String name, String time) {
        return Cluster.apply(
                sandbox, name, "version: '17', replicas: 1, restore: {cluster: db, targetTime: '" + time + "'}");
    }

    private static String committedBy(String time) {
        return db.sql(ROWS + " WHERE pg_xact_commit_timestamp(xmin) <= '" + time + "'");
    }

    private static void switchSegments() {
        sandbox.mainstay("psql", "db", "--", "-c", "INSERT INTO rows DEFAULT VALUES", "-c", "SELECT pg_switch_wal()")
                .orThrow();
    }

    private static void write(AtomicBoolean writing) {
        Database database = sandbox.database("db");
        Waits.eventually().until(() -> insertUntilStopped(database, writing));
    }

    private static boolean insertUntilStopped(Database database, AtomicBoolean writing) throws SQLException {
        try (Connection connection = database.connect();
                var insert = connection.prepareStatement(
                        "INSERT INTO rows SELECT nextval('rows_id_seq') FROM pg_sleep(0.01)")) {
            while (writing.get()) {
                insert.execute();
            }
        }
        return true;
    }
}
