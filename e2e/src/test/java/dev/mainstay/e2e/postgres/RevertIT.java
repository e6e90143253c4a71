package dev.mainstay.e2e.postgres;

import static dev.mainstay.e2e.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.mainstay.e2e.ClusterTest;
import dev.mainstay.e2e.Database;
import dev.mainstay.e2e.Ledger;
import dev.mainstay.e2e.Lengthy;
import dev.mainstay.e2e.Sandbox;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** From 15 to 17, and back within the revert window. */
@ClusterTest
@Order(0)
class RevertIT {
    @Test
    @Lengthy
    void goesBackWithEveryCommitAndNoErrorThroughThePooler(Sandbox sandbox) {
        Cluster db = Cluster.apply(sandbox, "db", """
                version: '15', replicas: 2, durability: Synchronous, backupSchedule: '@yearly', policy: {RestoreDrill: Never},
                pooler: {replicas: 1}, upgrade: {revertWindow: 1h}""");
        db.awaitReady();
        db.write("SELECT");
        Database direct = sandbox.database("db");
        Shop.create(direct);
        eventually().untilAsserted(() -> db.pooler().sql("SELECT"));

        try (var shop = new Shop(db.pooler());
                Ledger ledger = Ledger.startGently(direct)) {
            moveTo("17", db);
            db.awaitRevertible();
            // It waits until the standby has a copy of the window's slot.
            eventually().until(() -> !db.status().at("/logicalSlots/names").isEmpty());
            sandbox.mainstay("switchover", "db", "--no-wait").orThrow();
            db.awaitOperation("Switchover", "Succeeded");

            assertThat(moveTo("15", db).path("evidence").toString()).contains("row counts and checksums");

            ledger.awaitWriting();
            assertThat(ledger.stop().lost()).isZero();
            shop.audit(direct);
            assertThat(shop.errors()).as("errors through the pooler").isEmpty();
        }

        db.awaitReady();
        assertThat(direct.sql("ALTER TABLE accounts ADD late int; SHOW server_version"))
                .startsWith("15.");
        eventually().untilAsserted(() -> {
            assertThat(db.status().has("revertWindow")).isFalse();
            assertThat(db.status().path("keptVolumes").toString()).isEqualTo("[\"db-3\",\"db-4\"]");
        });
        db.awaitCondition("BackupReady", "True");
    }

    @Test
    @Lengthy
    void ddlEndsTheWindowAndLeavesNothingBehind(Sandbox sandbox) {
        Cluster db = Cluster.apply(sandbox, "db", "version: '15', replicas: 1, upgrade: {revertWindow: 1h}");
        db.awaitReady();
        db.write("CREATE TABLE notes (id int PRIMARY KEY)");
        moveTo("17", db);
        db.awaitRevertible();

        db.write("ALTER TABLE notes ADD late int");

        eventually().untilAsserted(() -> {
            assertThat(sandbox.kubectl("get", "events", "--field-selector=reason=RevertWindowEnded")
                            .orThrow())
                    .contains("schema has changed");
            assertThat(db.namesOf("StatefulSet")).containsExactly("db-2");
            assertThat(db.status().path("keptVolumes").toString()).isEqualTo("[\"db-1\"]");
            assertThat(db.sql("SELECT count(*), to_regnamespace('mainstay_upgrade') IS NULL FROM pg_replication_slots"))
                    .isEqualTo("0|t");
        });
        assertThat(sandbox.tryApply(Cluster.manifest("db", "version: '15', replicas: 1"))
                        .err())
                .contains("cannot be below the running version");
    }

    /** Returns the status of the Operation. */
    private static JsonNode moveTo(String version, Cluster db) {
        db.patch("version: '" + version + "'");
        String name = db.awaitOperation("MajorUpgrade", "AwaitingApproval");
        db.sandbox().mainstay("approve", name, "--no-wait").orThrow();
        return db.awaitEnd(name);
    }
}
