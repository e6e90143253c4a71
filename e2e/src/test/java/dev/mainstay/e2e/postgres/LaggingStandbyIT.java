package dev.mainstay.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.e2e.ClusterTest;
import dev.mainstay.e2e.Database;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.Waits;
import dev.mainstay.wire.PodLayout;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A backup from a standby that has replayed the start of the backup's checkpoint, but not yet its end. */
@ClusterTest
class LaggingStandbyIT {
    /** A standby replays nothing past this lock while one of its own sessions reads the table. */
    private static final String LOCK_DURING_THE_CHECKPOINT = """
            SET statement_timeout = '2min';
            DO $$ BEGIN
              WHILE NOT EXISTS (
                  SELECT FROM pg_stat_activity WHERE backend_type = 'checkpointer' AND wait_event LIKE 'DataFile%')
              LOOP
                PERFORM pg_stat_clear_snapshot();
              END LOOP;
              LOCK TABLE contended;
            END $$""";

    private static final String BACKUPS_WAITING = """
            SELECT count(*) FROM pg_stat_activity
            WHERE application_name LIKE 'pgBackRest%' AND query LIKE '%pg_control_checkpoint%'""";

    @Test
    void theBackupGoesOnOnceTheStandbyHasCaughtUp(Sandbox sandbox) throws SQLException {
        Cluster db = Cluster.apply(sandbox, "db", """
                version: '17', replicas: 2, backupSchedule: '@yearly', policy: {RestoreDrill: Never},
                parameters: {track_activities: 'off'}""");
        db.awaitReady();
        db.awaitCondition("BackupReady", "True");
        String standby = db.standbys().getFirst();
        Database readOnly = sandbox.database("db-ro", "db-app");
        db.write("""
                CREATE TABLE unwritten (filler text);
                INSERT INTO unwritten SELECT repeat('x', 1000) FROM generate_series(1, 60000)""");
        db.sql("CREATE TABLE contended ()");
        Waits.eventually().until(() -> readOnly.sql("SELECT count(*) FROM contended"), "0"::equals);

        String backup;
        try (Connection reader = readOnly.connect();
                Statement statement = reader.createStatement()) {
            statement.execute("BEGIN; SELECT FROM contended");
            String primary = db.primary();
            var locked = CompletableFuture.supplyAsync(
                    () -> sandbox.exec(
                            primary, PodLayout.PSQL_COMMAND, "-d", readOnly.name(), "-c", LOCK_DURING_THE_CHECKPOINT),
                    Thread::startVirtualThread);
            backup = sandbox.mainstay("backup", "db", "--no-wait").orThrow().split(" ", 3)[1];
            locked.join().orThrow();
            Waits.eventually()
                    .untilAsserted(() ->
                            assertThat(sandbox.psql(standby, BACKUPS_WAITING)).isEqualToIgnoringWhitespace("1"));
        }

        assertThat(db.awaitEnd(backup).path("message").asText()).contains("Took the backup");
    }
}
