package dev.mainstay.migration.database;

import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.api.migration.SqlSource;
import dev.mainstay.kit.objects.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Failures, and files that control transactions themselves, with the real Flyway and a real PostgreSQL. */
class MigratorTest {
    private static final String FAILING = "insert into missing values (1);";
    private static LocalPostgres server;

    @TempDir
    private static Path home;

    @TempDir
    private Path files;

    @BeforeAll
    static void startPostgres() throws Exception {
        server = LocalPostgres.create(home);
        server.start();
    }

    @AfterAll
    static void stopPostgres() throws Exception {
        if (server != null) {
            server.stop();
        }
    }

    @BeforeEach
    void emptyTheSchema() throws SQLException {
        execute("drop schema public cascade; create schema public");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "BEGIN; create table a (); COMMIT;",
                "\uFEFF-- saved on Windows\r\nstart transaction;\r\ncreate table a ();\r\n/* a /* nested */ comment */ end work\r\n-- done\r\n",
                "create table a (); commit and chain; create function f() returns int begin atomic select 1; end;",
                "begin; create table a (); set role pg_monitor; commit;"
            })
    void aFileThatCommitsIsInTheHistoryWhenALaterOneFails(String first) throws Exception {
        write("V1__first.sql", first);
        write("V2__second.sql", "create table b (); " + FAILING);

        MigrationReport failed = apply(false);

        assertThat(failed.failure().file()).isEqualTo("V2__second.sql");
        assertThat(failed).extracting("version", "changed", "halfApplied").containsExactly("1", true, false);
        assertThat(tables()).containsExactly("a");

        write("V2__second.sql", "create table b ();");
        assertThat(apply(false)).extracting("version", "failure").containsExactly("2", null);
    }

    @Test
    void aFailureBeforeTheCommitLeavesNothing() throws Exception {
        write("V1__first.sql", "create table a ();");
        write("V2__second.sql", "begin; create table b (); " + FAILING + " commit;");

        assertThat(apply(false)).extracting("version", "changed", "halfApplied").containsExactly(null, false, false);
        assertThat(tables()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"V1__steps.sql", "R__steps.sql"})
    void aFailureAfterTheCommitBlocksEveryRunUntilItIsRepaired(String name) throws Exception {
        write(name, "begin; create table a (); commit; " + FAILING);
        assertThat(apply(false)).extracting("changed", "halfApplied").containsExactly(true, true);

        write(name, "begin; create table if not exists a (); commit; create table b ();");
        assertThat(apply(false).failure().message()).contains("half applied", "--repair");
        assertThat(tables()).containsExactly("a");

        assertThat(apply(true).failure()).isNull();
        assertThat(tables()).containsExactly("a", "b");
    }

    @Test
    void aRepeatableFileThatCommitsIsInTheHistoryWhenALaterOneFails() throws Exception {
        write("R__first.sql", "begin; create table a (); commit;");
        write("R__second.sql", FAILING);
        assertThat(apply(false)).extracting("changed", "halfApplied").containsExactly(true, false);

        write("R__second.sql", "create table b ();");
        assertThat(apply(false).failure()).isNull();
    }

    @Test
    void whatAFileCommitsCanBeUsedAtOnce() throws Exception {
        write(
                "V1__type.sql",
                "create type mood as enum ('sad'); commit; alter type mood add value 'glad'; commit; select 'glad'::mood;");

        assertThat(apply(false)).extracting("version", "failure").containsExactly("1", null);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ROLLBACK", "abort work", "rollback and chain", "prepare /* it */ transaction 'later'"})
    void aFileThatDiscardsTheTransactionIsRefusedBeforeAnythingRuns(String statement) throws Exception {
        write("V1__first.sql", "create table a (); commit;");
        write("V2__second.sql", "begin; create table b ();\n" + statement + ";");

        assertThat(apply(false).failure().toString()).startsWith("V2__second.sql: line 2 ends the transaction");
        assertThat(tables()).isEmpty();
    }

    @Test
    void savepointsAndWordsInTextDoNotSplitTheTransaction() throws Exception {
        write("V1__first.sql", """
                -- commit;
                create table a (note text default '; commit;');
                savepoint s; rollback work to s; rollback to savepoint s;
                do $$ begin perform 1; end; $$;
                create function f() returns int begin atomic select case when true then 1 end; end;
                """);
        write("V2__second.sql", FAILING);

        assertThat(apply(false)).extracting("failure.file", "changed").containsExactly("V2__second.sql", false);
        assertThat(tables()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "reader, off, 42501, permission denied for schema public, false",
        "frozen, on, 25006, read-only transaction, true"
    })
    void aFailureToCreateTheHistoryIsToldInPostgresOwnWords(
            String role, String readOnly, String state, String words, boolean retried) throws Exception {
        execute("create role " + role + " login; grant usage on schema public to " + role);
        execute("alter role " + role + " set default_transaction_read_only = " + readOnly);
        write("V1__first.sql", "create table a ();");

        MigrationReport failed = apply(role, false);

        assertThat(failed.failure()).extracting("file", "line", "sqlState").containsExactly(null, null, state);
        assertThat(failed.failure().message()).contains(words);
        assertThat(failed.changed()).isFalse();
        assertThat(failed.worthRetrying()).isEqualTo(retried);
    }

    @Test
    void aReadOnlyDatabaseWithNothingPendingIsUpToDate() throws Exception {
        write("V1__first.sql", "create table a ();");
        apply(false);
        execute("create role quiet superuser login; alter role quiet set default_transaction_read_only = on");

        assertThat(apply("quiet", false)).isEqualTo(new MigrationReport("1", null, "", false, false, null));
    }

    private static void execute(String sql) throws SQLException {
        try (var connection = server.as("postgres").getConnection();
                var statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private MigrationReport apply(boolean repair) throws SQLException {
        return apply("postgres", repair);
    }

    private MigrationReport apply(String role, boolean repair) throws SQLException {
        return new Migrator(server.as(role), Json.convert(Map.of("configMap", "sql"), SqlSource.class), files, repair)
                .apply();
    }

    private void write(String name, String sql) throws IOException {
        Files.writeString(files.resolve(name), sql);
    }

    private static List<String> tables() throws SQLException {
        var names = new ArrayList<String>();
        try (var connection = server.as("postgres").getConnection();
                var statement = connection.createStatement();
                var rows = statement.executeQuery(
                        "select tablename from pg_tables where tablename in ('a', 'b') order by 1")) {
            while (rows.next()) {
                names.add(rows.getString(1));
            }
        }
        return names;
    }
}
