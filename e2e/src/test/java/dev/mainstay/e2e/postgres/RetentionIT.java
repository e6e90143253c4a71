package dev.mainstay.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.e2e.ClusterTest;
import dev.mainstay.e2e.Lengthy;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.Waits;
import org.junit.jupiter.api.Test;

/** Incremental backups, and what expires. */
@ClusterTest
class RetentionIT {
    @Test
    @Lengthy
    void expiryWaitsUntilANewerBackupHasPassedADrill(Sandbox sandbox) {
        Cluster db = Cluster.apply(
                sandbox, "db", "version: '17', replicas: 1, backupSchedule: '@yearly', backup: {retention: 1ms}");
        db.awaitCondition("DrillPassed", "True");

        sandbox.mainstay("backup", "db").orThrow();
        sandbox.mainstay("backup", "db", "--full").orThrow();
        expect(db, "Full drilled", "Incremental", "Full");

        sandbox.mainstay("backup", "db").orThrow();
        sandbox.mainstay("drill", "db").orThrow();
        sandbox.mainstay("backup", "db", "--full").orThrow();
        expect(db, "Full", "Incremental drilled", "Full");
    }

    private static void expect(Cluster db, String... backups) {
        Waits.eventually()
                .untilAsserted(() -> assertThat(
                                db.status().at("/backup/backups").valueStream())
                        .map(it ->
                                it.path("type").asText() + (it.path("drilled").asBoolean() ? " drilled" : ""))
                        .containsExactly(backups));
    }
}
