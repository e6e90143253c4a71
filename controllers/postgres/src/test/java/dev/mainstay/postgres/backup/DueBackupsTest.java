package dev.mainstay.postgres.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.api.postgres.BackupStatus;
import dev.mainstay.api.postgres.RestoreSpec;
import dev.mainstay.kit.objects.Json;
import dev.mainstay.kit.operation.OperationRequest;
import dev.mainstay.kit.status.Conditions;
import dev.mainstay.postgres.Scene;
import dev.mainstay.postgres.model.BackupState;
import dev.mainstay.postgres.model.BackupView;
import dev.mainstay.postgres.model.ClusterState;
import dev.mainstay.postgres.model.InstanceList;
import dev.mainstay.wire.backup.ArchiveReport;
import dev.mainstay.wire.backup.RepositoryReport;
import dev.mainstay.wire.backup.RepositoryRole;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DueBackupsTest {
    private final Scene scene = new Scene(3);

    DueBackupsTest() {
        scene.spec = Scene.spec(
                "replicas: 3\nbackupSchedule: '0 1 * * *'\nbackup: {timeZone: Europe/Berlin}\npolicy: {RestoreDrill: Never}");
    }

    @Test
    void theFirstBackupWaitsOnlyForTheStandbys() {
        repository(null);
        assertThat(reasons()).containsExactly("There is no backup yet");

        scene.voters.remove(3);
        assertThat(reasons()).isEmpty();
    }

    @Test
    void theScheduleIsInItsZoneAndMissedRunsAreOne() {
        repository(null, backup("2027-01-01T00:00:00Z", true));
        assertThat(reasons()).isEmpty();

        repository(null, backup("2026-12-20T00:00:05Z", true));
        assertThat(reasons()).containsExactly("Scheduled for 2026-12-21T00:00:00Z");
    }

    @Test
    void aGapCallsForABackupAndEndsTheWindow() {
        repository("000000010000000000000009", backup("2027-01-01T00:00:00Z", false));

        assertThat(reasons()).containsExactly("WAL segment 000000010000000000000009 is missing from the archive");
        assertThat(new BackupReport(scene.view(), List.of())
                        .status()
                        .orElseThrow()
                        .recoverableFrom())
                .isNull();
    }

    @Test
    void theFirstBackupIsDrilledAtOnce() {
        scene.spec = Scene.spec("replicas: 3\nbackupSchedule: '@yearly'");
        repository(null, backup("2027-01-01T00:00:00Z", true));

        assertThat(reasons()).containsExactly("No backup has been drilled yet");
    }

    @Test
    void warnsBeforeTheVolumeFills() {
        archiving(new ArchiveReport("2026-12-31T23:00:00Z", 3599, 83, "the bucket does not exist", null));
        var report = new BackupReport(scene.view(), List.of());

        assertThat(report.conditions(new Conditions(List.of(), 1, Scene.NOW))
                        .list()
                        .getLast())
                .satisfies(it -> {
                    assertThat(it.getReason()).isEqualTo("VolumeFilling");
                    assertThat(it.getMessage()).contains("over 80% full", "the bucket does not exist");
                });
        assertThat(report.status().orElseThrow())
                .extracting(BackupStatus::recoverableTo, BackupStatus::archiveLagSeconds)
                .containsExactly("2026-12-31T23:00:00Z", 3540L);
    }

    @Test
    void theWindowDoesNotReachThePresentWhileArchivingIsBehind() {
        repository(null, backup("2026-12-31T00:00:00Z", true));
        assertThat(backupReady()).startsWith("It can be restored to any time since 2026-12-31T00:00:00Z. ");

        archiving(new ArchiveReport("2026-12-31T23:00:00Z", 3599, 10, null, null));
        assertThat(backupReady()).contains("2026-12-31T00:00:00Z, but only as far as its WAL is archived");
    }

    @Test
    void anotherPgBackRestWaitsForThePrimary() {
        BackupState saved = scene.view().saved().backups();
        var newer = new BackupState.Tools("newer", "3");

        assertThat(saved.offered(newer, false)).isEqualTo(saved);
        assertThat(saved.offered(newer, true).tools()).isEqualTo(newer);
        assertThat(saved.offered(new BackupState.Tools("newer", "2"), false)
                        .tools()
                        .image())
                .isEqualTo("newer");
    }

    @Test
    void anAbandonedRewindReturnsToTheOldVolumesAndReusesNoSerial() {
        ClusterState before = scene.view().saved();
        ClusterState during = before.restoringInPlace("op", RestoreSpec.inPlace(false, null, null, null), "next");
        ClusterState after = Json.convert(Json.tree(during), ClusterState.class).restoreAbandoned();

        assertThat(IntStream.rangeClosed(1, 6).filter(during::setAside)).containsExactly(1, 2, 3);
        assertThat(during.pendingRestore(scene.spec)).isPresent();
        assertThat(after.roster()).isEqualTo(new InstanceList(before.roster().members(), 6));
        assertThat(after)
                .extracting(ClusterState::backups, ClusterState::initialized, ClusterState::epoch)
                .containsExactly(before.backups(), true, 2);
    }

    private List<String> reasons() {
        return new DueBackups(scene.view(), List.of())
                .requests().stream().map(OperationRequest::reason).toList();
    }

    private String backupReady() {
        return new BackupReport(scene.view(), List.of())
                .conditions(new Conditions(List.of(), 1, Scene.NOW))
                .list()
                .getFirst()
                .getMessage();
    }

    private void archiving(ArchiveReport report) {
        scene.backups = new BackupView(
                RepositoryRole.FIRST,
                Optional.empty(),
                scene.backups.repository(),
                Optional.of(report),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
    }

    private void repository(String gap, RepositoryReport.Backup... backups) {
        var report =
                new RepositoryReport("archive", null, List.of(backups), gap, List.of(), null, List.of(), List.of());
        scene.backups = new BackupView(
                RepositoryRole.FIRST,
                Optional.empty(),
                Optional.of(report),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
    }

    private static RepositoryReport.Backup backup(String time, boolean continuous) {
        return new RepositoryReport.Backup("b", true, time, time, 0, 0, null, continuous, false);
    }
}
