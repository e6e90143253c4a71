package dev.mainstay.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.mainstay.e2e.ClusterTest;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Result;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.Waits;
import dev.mainstay.e2e.backup.S3Server;
import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Encrypted backups in a real S3 store, and what happens when it or they go wrong. Each step builds on the last. */
@ClusterTest
@Order(0)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class BucketIT {
    private static final String NOTES = "SELECT string_agg(note, ',' ORDER BY note) FROM notes";

    private static S3Server store;
    private static Sandbox home;
    private static Cluster db;
    private static String manifest;

    @BeforeAll
    static void startStore(Lab lab, Sandbox shared) throws IOException {
        store = S3Server.start(lab, shared);
        home = lab.sandbox("bucket-home");
        manifest = spec("backups");
    }

    @AfterAll
    static void leaveHome() {
        home.close();
    }

    @Test
    @Order(1)
    void makesNoDatabaseUntilItHasSeenTheBucket() {
        store.grant(home, "wrong", "first-key");
        db = Cluster.apply(home, "db", spec("absent"));
        db.awaitStalled("the store refuses the credentials");
        store.grant(home, "right", "first-key");
        db.awaitStalled("the bucket does not exist");
        assertThat(db.children("Pod")).isEmpty();

        Cluster.apply(home, "db", manifest).awaitCondition("BackupReady", "True");
        db.write("CREATE TABLE notes AS SELECT 'a' AS note");
    }

    @Test
    @Order(2)
    void servesWhileTheStoreIsDownAndCountsNoBackupThatWasCutShort(Lab lab) {
        lab.faults().signal(store.sandbox(), "store", "weed", "STOP");
        String backup =
                home.mainstay("backup", "db", "--full", "--no-wait").orThrow().split(" ", 3)[1];
        db.write("INSERT INTO notes VALUES ('b')");
        assertThat(db.awaitCondition("Archiving", "False")).contains("No WAL is dropped", "% full");
        home.kubectl("delete", "pod", db.primary(), "--wait=false").orThrow();
        lab.faults().signal(store.sandbox(), "store", "weed", "CONT");

        JsonNode ended = home.await(
                "Operation", backup, "ended", it -> it.at("/status/finishedAt").isTextual());
        assertThat(db.status().at("/backup/backups"))
                .hasSize(ended.at("/status/phase").asText().equals("Succeeded") ? 2 : 1);
        db.write("INSERT INTO notes VALUES ('c')");
        db.awaitCondition("Archiving", "True");
        db.patch("policy: {RestoreDrill: Automatic}");
        assertThat(db.awaitCondition("DrillPassed", "True")).contains("passed its checks");
    }

    @Test
    @Order(3)
    void comesBackFromTheBucketAloneAndNeverEmpty(Lab lab) {
        db.write("CREATE TABLE just_before_the_stop AS SELECT 1 AS id");
        db.patch("stopped: true");
        db.awaitReason("Stopped");
        lab.kubectl("delete", "namespace", home.name()).orThrow();
        home = lab.sandbox("bucket-home");
        store.grant(home, "right", "another-key");

        db = Cluster.apply(home, "db", manifest);
        assertThat(db.awaitReason("BackupsExist")).contains("restore: {}");
        assertThat(db.children("Pod")).isEmpty();

        db.patch("restore: {targetTime: '2001-01-01T00:00:00Z'}");
        db.awaitStalled("the encryption key is wrong");
        store.grant(home, "right", "first-key");
        db.awaitStalled("can be restored from");
        db.change("restore: {targetTime: null}");
        db.expect(NOTES, "a,b,c");
        db.expect("SELECT id FROM just_before_the_stop", "1");
    }

    @Test
    @Order(4)
    void aMissingSegmentAndADamagedFileEachFailTheDrill() {
        db.awaitCondition("BackupReady", "True");
        String archive = "shop/db/" + db.status().at("/backup/archive").asText();
        int segments = store.files(archive + "/archive").size();
        home.mainstay("psql", "db", "--", "-c", "INSERT INTO notes VALUES ('d')", "-c", "SELECT pg_switch_wal()")
                .orThrow();
        Waits.eventually().until(() -> store.files(archive + "/archive").size() > segments);
        store.remove(store.files(archive + "/archive").stream()
                .filter(it -> it.matches(".*/[0-9A-F]{24}-.*"))
                .toList()
                .getLast());

        db.patch("policy: {RestoreDrill: Automatic, Backup: Never}");
        assertThat(db.awaitCondition("DrillPassed", "False")).containsPattern("WAL segment [0-9A-F]{24} is missing");

        db.patch("policy: {Backup: null}");
        home.mainstay("backup", "db", "--full").orThrow();
        store.files(archive + "/backup").stream()
                .filter(it -> it.contains("/bundle/"))
                .forEach(store::overwrite);
        Result drill = home.mainstay("drill", "db");
        assertThat(drill.exitCode()).isOne();
        assertThat(drill.out()).contains("The drill failed");
        Waits.eventually()
                .untilAsserted(() -> assertThat(home.kubectl("get", "events", "--field-selector=type=Warning")
                                .orThrow())
                        .contains("RestoreDrillFailed"));
    }

    private static String spec(String bucket) {
        return "version: '17', replicas: 1, policy: {RestoreDrill: Never}, backupSchedule: '@yearly', backup: {drillQuery: 'SELECT count(*) >= 3 FROM notes', "
                + store.backupSpec(bucket, "shop/db") + "}";
    }
}
