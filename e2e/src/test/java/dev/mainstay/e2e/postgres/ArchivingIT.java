package dev.mainstay.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.e2e.ClusterTest;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.Waits;
import dev.mainstay.wire.PodLayout;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** One archive, written by instances whose copies of a WAL segment differ after its last record. */
@ClusterTest
@Order(0)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ArchivingIT {
    private static final String WAL = PodLayout.VOLUME + "/data/pg_wal/";
    private static final String STATUS = WAL + "archive_status/";
    private static final String REPOSITORY = "db-repo-1-0";

    private static Sandbox sandbox;
    private static Cluster db;

    @BeforeAll
    static void create(Sandbox shared) {
        sandbox = shared;
        db = Cluster.apply(
                sandbox, "db", "version: '17', replicas: 3, backupSchedule: '@yearly', policy: {RestoreDrill: Never}");
        db.awaitCondition("BackupReady", "True");
        db.write("CREATE TABLE rows (id serial PRIMARY KEY)");
    }

    @Test
    @Order(1)
    void goesOnWhenTwoStandbysThatHoldATimelinesLastSegmentArePromotedInTurn() {
        String first = db.primary();
        List<String> others = db.standbys();

        // Standbys keep what waits, for as long as the repository lacks it.
        db.signalRepository("STOP");
        switchOverTo(others.get(0));
        String unfinished = db.asSuperuser("SELECT '00000001' || substr(pg_walfile_name(split_part("
                        + "pg_read_file('pg_wal/00000002.history'), E'\\t', 2)::pg_lsn), 9)")
                .strip();
        for (String holder : List.of(first, others.get(1))) {
            awaitFile(holder, STATUS + unfinished + ".ready");
            leaveOldBytes(holder, unfinished);
        }
        Lab.get().faults().signal(sandbox, first, "archive", "STOP");
        switchOverTo(others.get(1));
        db.signalRepository("CONT");
        awaitArchived(finishSegment());

        switchOverTo(first);
        Lab.get().faults().signal(sandbox, first, "archive", "CONT");

        awaitArchived(finishSegment());
        assertThat(archive()).doesNotContain(unfinished, ".partial");
    }

    /** A standby that loses its primary after a switch record never gets the zeros behind it, nor marks the segment. */
    @Test
    @Order(2)
    void aPromotedStandbyArchivesSegmentsWhoseEndItNeverReceived() {
        String standby = db.standbys().getFirst();
        String archived = finishSegment();
        awaitFile(standby, STATUS + archived + ".done");
        db.signalRepository("STOP");
        finishSegment();
        String lacking = finishSegment();
        awaitFile(standby, STATUS + lacking + ".ready");
        leaveOldBytes(standby, archived);
        leaveOldBytes(standby, lacking);
        sandbox.exec(standby, "rm", STATUS + archived + ".done", STATUS + lacking + ".ready")
                .orThrow();

        switchOverTo(standby);
        db.signalRepository("CONT");

        awaitArchived(finishSegment());
        awaitArchived(archived);
        assertThat(archive()).contains(lacking);
        db.awaitCondition("Archiving", "True");
    }

    @Test
    @Order(3)
    void theFirstBackupStillRollsForwardToTheLastRow() {
        String rows = db.sql("SELECT count(*) FROM rows");
        assertThat(db.status().at("/backup/backups")).hasSize(1);

        Cluster copy = Cluster.apply(sandbox, "copy", "version: '17', replicas: 1, restore: {cluster: db}");

        copy.awaitReady();
        copy.expect("SELECT count(*) FROM rows", rows);
    }

    private static void switchOverTo(String pod) {
        db.awaitReady();
        sandbox.mainstay("switchover", "db", "--to", pod).orThrow();
        Waits.eventually().until(db::primary, pod::equals);
        db.awaitReady();
    }

    private static String finishSegment() {
        db.write("INSERT INTO rows DEFAULT VALUES");
        return db.asSuperuser("SELECT pg_walfile_name(pg_switch_wal())").strip();
    }

    /** PostgreSQL recycles its files, so a part that it has not written holds what was there before. */
    private static void leaveOldBytes(String pod, String segment) {
        sandbox.exec(pod, "dd", "if=/dev/urandom", "of=" + WAL + segment, "bs=8k", "seek=2047", "count=1")
                .orThrow();
    }

    /** PostgreSQL archives in order, so it has got past all before. */
    private static void awaitArchived(String segment) {
        Waits.eventually()
                .untilAsserted(() -> assertThat(
                                sandbox.exec(db.primary(), "ls", STATUS).orThrow())
                        .as("%s", db.status().path("conditions"))
                        .contains(segment + ".done"));
    }

    private static void awaitFile(String pod, String path) {
        Waits.eventually().until(() -> sandbox.exec(pod, "test", "-e", path).exitCode() == 0);
    }

    private static String archive() {
        return sandbox.exec(REPOSITORY, "find", PodLayout.VOLUME, "-name", "0000*")
                .orThrow();
    }
}
