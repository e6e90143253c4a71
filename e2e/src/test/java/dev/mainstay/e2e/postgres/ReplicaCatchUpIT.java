package dev.mainstay.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.e2e.ClusterTest;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Lengthy;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.Waits;
import dev.mainstay.e2e.backup.S3Server;
import dev.mainstay.wire.PodLayout;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Replicas that cannot simply stream: they read an archive in a real S3 store, or need a new copy. */
@ClusterTest
class ReplicaCatchUpIT {
    private static final String NOTES = "SELECT string_agg(note, ',' ORDER BY note) FROM notes";

    @Test
    @Lengthy
    void oneThatHasNoLinkCatchesUpAndCanBePromoted(Lab lab, Sandbox home) throws IOException {
        S3Server store = S3Server.start(lab, home);
        store.grant(home, "right", "secret");
        Cluster source = Cluster.apply(
                home,
                "source",
                "version: '17', replicas: 2, policy: {RestoreDrill: Never}, backup: {"
                        + store.backupSpec("backups", "east") + "}");
        source.awaitCondition("BackupReady", "True");
        archive(source, "CREATE TABLE notes AS SELECT 'a' AS note");

        Cluster replica = Cluster.apply(
                home,
                "replica",
                "version: '17', replicas: 2, replicaOf: {" + store.backupSpec("backups", "east")
                        + "}, policy: {RestoreDrill: Never}, backup: {" + store.backupSpec("backups", "west") + "}");
        replica.awaitReady();
        expect(replica, "a");
        home.mainstay("switchover", "source").orThrow();
        archive(source, "INSERT INTO notes VALUES ('b')");
        expect(replica, "a,b");
        assertThat(home.mainstay("promote", "replica", "--approve").out()).contains("No link leads to a source");

        home.apply(home.mainstay("link", "source").orThrow());
        Cluster both = Cluster.apply(
                home,
                "both",
                "version: '17', replicas: 1, replicaOf: {linkSecret: source-link, "
                        + store.backupSpec("backups", "east") + "}");
        both.awaitReady();
        assertThat(home.kubectl("logs", both.primary()).orThrow())
                .contains("restoring the source's backup", "started streaming")
                .doesNotContain("copying the");
        source.write("INSERT INTO notes VALUES ('c')");
        both.expect(NOTES, "a,b,c");
        source.patch("stopped: true");
        source.awaitReason("Stopped");
        home.mainstay("promote", "replica", "--force", "--approve").orThrow();
        replica.expect(NOTES, "a,b,c");
        replica.write("INSERT INTO notes VALUES ('d')");
        replica.awaitCondition("BackupReady", "True");
        replica.awaitReady();
    }

    @Test
    @Lengthy
    void oneThatWasAwayTooLongTakesANewCopyAndOneWhoseSourceWasRestoredWaits(Lab lab, Sandbox home) {
        Site source = Site.source(
                lab,
                home,
                "version: '17', replicas: 1, parameters: {max_slot_wal_keep_size: 32MB, wal_keep_size: '0', max_wal_size: 64MB, min_wal_size: 32MB}, policy: {RestoreDrill: Never}, backupSchedule: '@daily'");
        // A backup switches WAL segments, which under so low a cap would cost the first copy its slot.
        source.db().awaitCondition("BackupReady", "True");
        try (Sandbox away = lab.sandbox("replica-away")) {
            Site replica = source.replica(lab, away, "", "version: '17', replicas: 1");
            replica.awaitRole("Replica");
            replica.db().patch("stopped: true");
            replica.db().awaitReason("Stopped");
            source.db().write("CREATE TABLE notes AS SELECT 'a' AS note");
            String kept = source.db().asSuperuser("SELECT pg_walfile_name(pg_current_wal_lsn())");
            Waits.eventually().until(() -> {
                source.db().asSuperuser("SELECT pg_logical_emit_message(true, 'x', 'x'), pg_switch_wal(); CHECKPOINT");
                return source.db()
                        .asSuperuser("SELECT count(*) FROM pg_ls_waldir() WHERE name = '" + kept + "'")
                        .equals("0");
            });

            replica.db().patch("stopped: false");
            replica.db().awaitOperation("Rejoin", "Succeeded");
            replica.expect(NOTES, "a");

            String before = source.db().now();
            source.db().write("INSERT INTO notes VALUES ('mistake')");
            replica.expect(NOTES, "a,mistake");
            source.mainstay("restore", "--to-time", before, "--approve").orThrow();
            replica.db().awaitReason("SourceReplaced");
            replica.expect(NOTES, "a,mistake");
            away.mainstay("approve", replica.db().awaitOperation("Rejoin", "AwaitingApproval"))
                    .orThrow();
            replica.expect(NOTES, "a");
            assertThat(replica.db().status().path("keptVolumes")).hasSize(2);
        }
    }

    @Test
    @Lengthy
    void oneWhoseSourceWasUpgradedWaitsForTheSameVersion(Lab lab, Sandbox home) {
        Site source = Site.source(lab, home, "version: '15', replicas: 1");
        try (Sandbox away = lab.sandbox("replica-away")) {
            Site replica = source.replica(lab, away, "", "version: '15', replicas: 2");
            replica.awaitRole("Replica");
            source.db().write("CREATE TABLE notes (note text PRIMARY KEY); INSERT INTO notes VALUES ('a')");
            replica.expect(NOTES, "a");

            source.db().patch("version: '17'");
            home.mainstay("approve", source.db().awaitOperation("MajorUpgrade", "AwaitingApproval"))
                    .orThrow();
            source.db().write("INSERT INTO notes VALUES ('b')");
            replica.db().awaitReason("VersionMismatch");

            replica.db().patch("version: '17'");
            away.mainstay("approve", replica.db().awaitOperation("Rejoin", "AwaitingApproval"))
                    .orThrow();
            replica.expect(NOTES, "a,b");
            replica.takeOver(source);
        }
    }

    private static void archive(Cluster source, String statement) {
        source.write(statement);
        source.asSuperuser("SELECT pg_switch_wal()");
    }

    /** Without a link, its Secret has another password than the data. */
    private static void expect(Cluster replica, String notes) {
        Waits.eventually()
                .untilAsserted(() -> assertThat(replica.sandbox()
                                .exec(replica.primary(), PodLayout.PSQL_COMMAND, "-d", "app", "-qAtc", NOTES)
                                .orThrow())
                        .isEqualTo(notes));
    }
}
