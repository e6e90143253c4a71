package dev.mainstay.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.e2e.Database;
import dev.mainstay.e2e.Disruptive;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Lengthy;
import dev.mainstay.e2e.Program;
import dev.mainstay.e2e.Sandbox;
import org.junit.jupiter.api.Test;

/** Deaths in the middle of an online upgrade's cutover. A lock on the copy holds it at the chosen point. */
@Disruptive
class CutoverFaultsIT {
    private static final String COPY = "db-2-0";

    @Test
    @Lengthy
    void theOldVersionServesOnBeforeTheCommitAndTheNewOneAfterIt(Lab lab, Sandbox sandbox) {
        Cluster db = Cluster.apply(sandbox, "db", "version: '15', replicas: 1, policy: {MajorUpgrade: Automatic}");
        db.awaitReady();
        db.write("SELECT");
        Database database = sandbox.database("db");
        Shop.create(database);

        try (var shop = new Shop(database)) {
            db.patch("version: '17'");
            String upgrade = db.awaitOperation("MajorUpgrade", "Running");
            db.patch(Cluster.WINDOW_SHUT);
            lab.operator().kill();
            db.awaitProgress(upgrade, "Ready to cut over");

            var copy = new HeldCopy(sandbox, COPY);
            copy.holdCatchUp();
            long agent = lab.faults().process(sandbox, COPY, "java");
            db.patch("maintenanceWindow: null");
            shop.awaitShutOut();
            db.patch(Cluster.WINDOW_SHUT);
            Program.of("kill", "-s", "KILL", Long.toString(agent)).run().orThrow();
            db.expect("SELECT left(current_setting('server_version'), 3)", "15.");

            copy.awaitFollowing();
            copy.holdVerification();
            db.patch("maintenanceWindow: null");
            copy.awaitCutover();
            lab.operator().scale(0);
            db.patch("version: '15'");
            copy.release();
            db.expect("SELECT left(current_setting('server_version'), 3)", "17.");

            lab.operator().scale(1);
            db.awaitOperation("MajorUpgrade", "Succeeded");
            assertThat(db.awaitReason("VersionMismatch")).contains("PostgreSQL 17 serves");
            shop.audit(database);
        }
    }
}
