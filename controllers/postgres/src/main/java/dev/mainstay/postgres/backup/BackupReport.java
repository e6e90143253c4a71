package dev.mainstay.postgres.backup;

import static java.util.Objects.requireNonNullElse;

import dev.mainstay.api.operation.Operation;
import dev.mainstay.api.operation.OperationType;
import dev.mainstay.api.operation.Phase;
import dev.mainstay.api.postgres.BackupStatus;
import dev.mainstay.api.postgres.RepositorySpec;
import dev.mainstay.api.postgres.RestoreStatus;
import dev.mainstay.kit.status.Conditions;
import dev.mainstay.kit.time.Times;
import dev.mainstay.postgres.model.BackupState;
import dev.mainstay.postgres.model.BackupView;
import dev.mainstay.postgres.model.ClusterView;
import dev.mainstay.wire.backup.ArchiveReport;
import dev.mainstay.wire.backup.RepositoryReport;
import dev.mainstay.wire.backup.RepositoryRole;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** What status says about backups. While the repository is out of reach, it keeps what was last known. */
public record BackupReport(ClusterView view, List<Operation> operations) {
    public static final String BACKUP_READY = "BackupReady";
    public static final String ARCHIVING = "Archiving";
    public static final String DRILL_PASSED = "DrillPassed";

    /** The note by which a drill's Operation tells how long the restore took. */
    public static final String RESTORE_SECONDS = "restoreSeconds";

    private static final int BACKUPS_LISTED = 100;
    private static final long MINUTE = 60;

    public Optional<BackupStatus> status() {
        BackupState saved = view.saved().backups();
        if (saved == null || RepositoryViews.settings(view).isEmpty() || view.isReplica()) {
            return Optional.empty();
        }
        BackupView seen = view.backups();
        Optional<BackupStatus> before = seen.before().filter(it -> it.archive().equals(saved.archive()));
        Optional<RepositoryReport> repository = seen.usable();
        List<BackupStatus.Backup> backups = repository
                .map(BackupReport::listed)
                .or(() -> before.map(BackupStatus::backups))
                .orElse(List.of());
        return Optional.of(new BackupStatus(
                Repositories.describe(
                        view.names(), RepositoryViews.settings(view).orElseThrow(), saved),
                saved.archive(),
                backups.isEmpty() ? null : backups.getLast().finishedAt(),
                repository.isPresent()
                        ? seen.continuous().stream()
                                .findFirst()
                                .map(RepositoryReport.Backup::finishedAt)
                                .orElse(null)
                        : before.map(BackupStatus::recoverableFrom).orElse(null),
                recoverableTo(before).orElse(null),
                lagSeconds(),
                seen.silentSince(view.now())
                        .filter(_ -> !view.spec().stopped())
                        .map(Times::format)
                        .orElse(null),
                lastDrill().orElse(null),
                backups,
                repository
                        .map(BackupReport::earlier)
                        .or(() -> seen.before().map(BackupStatus::earlierArchives))
                        .orElse(List.of())));
    }

    public Optional<RestoreStatus> restore() {
        return view.backups()
                .restore()
                .map(it -> new RestoreStatus(
                        it.stage().name(), it.message(), it.backup(), it.seconds(), it.evidence(), it.warnings()));
    }

    public BackupReport secondary() {
        return new BackupReport(RepositoryViews.of(RepositoryRole.SECONDARY, view), operations);
    }

    /** Those of both repositories. */
    public Conditions conditions(Conditions conditions) {
        return secondary().ownConditions(ownConditions(conditions));
    }

    private String named(String condition) {
        return view.backups().role() == RepositoryRole.FIRST ? condition : "Secondary" + condition;
    }

    private Conditions ownConditions(Conditions conditions) {
        if (RepositoryViews.settings(view).isEmpty() || view.isReplica()) {
            return conditions
                    .without(named(BACKUP_READY))
                    .without(named(ARCHIVING))
                    .without(named(DRILL_PASSED));
        }
        Conditions both = archiving(ready(conditions));
        return lastDrill()
                .map(it -> both.with(
                        named(DRILL_PASSED),
                        it.passed(),
                        it.passed() ? "Passed" : "Failed",
                        it.operation() + ": " + it.message()))
                .orElse(both);
    }

    private Conditions ready(Conditions conditions) {
        BackupView seen = view.backups();
        if (seen.usable().isEmpty()) {
            return conditions.with(
                    named(BACKUP_READY),
                    false,
                    seen.repository().isPresent() ? "RepositoryFailing" : "RepositoryUnreachable",
                    "No backup can be taken: " + seen.trouble());
        }
        Optional<Operation> failed = last(OperationType.Backup)
                .filter(it -> it.getStatus().phase() == Phase.Failed)
                .filter(it -> seen.latest()
                        .filter(backup -> Instant.parse(backup.finishedAt()).isAfter(DueBackups.finishedAt(it)))
                        .isEmpty());
        String gap = seen.usable().orElseThrow().gap();
        if (failed.isPresent()) {
            return conditions.with(
                    named(BACKUP_READY),
                    false,
                    "BackupFailed",
                    failed.get().name() + ": " + failed.get().getStatus().message());
        }
        if (seen.latest().isEmpty()) {
            return gap == null
                    ? conditions.with(
                            named(BACKUP_READY),
                            false,
                            "NoBackupYet",
                            "The first backup is taken as soon as the cluster is ready")
                    : conditions.with(
                            named(BACKUP_READY),
                            false,
                            "WalMissing",
                            "WAL segment " + gap
                                    + " is missing, so nothing after it can be restored until a new backup is taken");
        }
        String window = "It can be restored to any time since "
                + seen.continuous().getFirst().finishedAt()
                + (lagSeconds() == 0 ? "" : ", but only as far as its WAL is archived, and archiving is behind")
                + (gap == null ? "" : "; before that, WAL segment " + gap + " is missing");
        return RepositoryViews.settings(view).orElseThrow().repository() instanceof RepositorySpec.OnVolume
                ? conditions.with(
                        named(BACKUP_READY),
                        true,
                        "OnVolume",
                        window
                                + ". The repository is a volume in this Kubernetes cluster, and shares its fate: set backup.s3, azure or gcs to keep backups elsewhere.")
                : conditions.with(named(BACKUP_READY), true, "InBucket", window);
    }

    private Conditions archiving(Conditions conditions) {
        Optional<ArchiveReport> report =
                view.backups().archiving().filter(_ -> view.healthyPrimary().isPresent());
        if (report.isEmpty()) {
            return conditions.with(named(ARCHIVING), false, "NoPrimary", "No primary is known to archive");
        }
        if (report.get().failure() == null && lagSeconds() == 0) {
            return conditions.with(named(ARCHIVING), true, "KeepingUp", "Commits reach the repository within a minute");
        }
        int used = report.get().volumeUsedPercent() / 5 * 5;
        return conditions.with(
                named(ARCHIVING),
                false,
                used >= 75 ? "VolumeFilling" : "Behind",
                "No WAL is dropped, so it piles up on every instance, and the primary's volume is over " + used
                        + "% full: " + requireNonNullElse(report.get().failure(), "the repository is slow"));
    }

    private long lagSeconds() {
        return view.backups()
                .archiving()
                .map(it -> it.lagSeconds() / MINUTE * MINUTE)
                .orElse(0L);
    }

    private Optional<String> recoverableTo(Optional<BackupStatus> before) {
        Optional<ArchiveReport> report =
                view.backups().archiving().filter(_ -> view.healthyPrimary().isPresent());
        if (report.isPresent() && lagSeconds() == 0) {
            return Optional.empty();
        }
        return report.map(ArchiveReport::archivedThrough)
                .map(time -> Times.format(Instant.parse(time)))
                .or(() -> before.map(it -> requireNonNullElse(
                        it.recoverableTo(), Times.format(view.now().minusSeconds(MINUTE)))));
    }

    private Optional<BackupStatus.Drill> lastDrill() {
        return last(OperationType.RestoreDrill)
                .map(it -> new BackupStatus.Drill(
                        it.name(),
                        Times.format(DueBackups.finishedAt(it)),
                        it.getStatus().phase() == Phase.Succeeded,
                        it.getStatus().message(),
                        it.state(RESTORE_SECONDS).map(Long::valueOf).orElse(null)))
                .or(() -> view.backups().before().map(BackupStatus::lastDrill));
    }

    /** The last one that ran to an end. */
    private Optional<Operation> last(OperationType type) {
        return RepositoryViews.operations(view, operations).stream()
                .filter(it -> it.is(type)
                        && it.finished()
                        && it.getStatus().startedAt() != null
                        && it.getStatus().phase() != Phase.Cancelled)
                .max(Comparator.comparing(DueBackups::finishedAt));
    }

    private static List<BackupStatus.Archive> earlier(RepositoryReport report) {
        return report.earlier().stream()
                .map(it -> new BackupStatus.Archive(
                        it.name(),
                        it.major() == 0 ? null : String.valueOf(it.major()),
                        it.recoverableFrom(),
                        it.recoverableTo(),
                        it.lastBackup(),
                        it.problem()))
                .toList();
    }

    private static List<BackupStatus.Backup> listed(RepositoryReport report) {
        return report.backups().stream()
                .skip(Math.max(0, report.backups().size() - BACKUPS_LISTED))
                .map(it -> new BackupStatus.Backup(
                        it.name(),
                        it.full() ? "Full" : "Incremental",
                        it.startedAt(),
                        it.finishedAt(),
                        it.databaseBytes(),
                        it.storedBytes(),
                        it.proved()))
                .toList();
    }
}
