package dev.mainstay.migration;

import static java.util.Objects.requireNonNull;

import dev.mainstay.api.ObservedStatus;
import dev.mainstay.api.migration.MigrationFailure;
import dev.mainstay.api.migration.SchemaMigration;
import dev.mainstay.api.operation.Operation;
import dev.mainstay.api.postgres.PostgresCluster;
import dev.mainstay.api.postgres.PostgresClusterStatus;
import dev.mainstay.kit.objects.Json;
import dev.mainstay.kit.operation.Progress;
import dev.mainstay.migration.RunState.Stage;
import dev.mainstay.migration.database.MigrationReport;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Decides the next step of a run that has begun. Each stage is one Job, and the run moves on when that has ended. */
record MigrationRun(
        RunState notes,
        Optional<MigrationPlan> work,
        Optional<String> obstacle,
        JobState job,
        Optional<PostgresCluster> copy) {
    static final int ATTEMPTS = 3;

    /** What to create besides saving the progress. What a run no longer needs is removed without its asking. */
    enum Action {
        NONE,
        CREATE_COPY,
        CREATE_JOB
    }

    record Step(Progress progress, Action action) {
        Step(Progress progress) {
            this(progress, Action.NONE);
        }
    }

    /** The first step, which pins what the run is for. */
    static Progress begin(Operation operation, MigrationPlan work, int number) {
        if (operation
                .parameter(SchemaMigration.REVISION_PARAMETER)
                .filter(it -> !it.equals(work.revision()))
                .isPresent()) {
            return Progress.cancelled("The migration has changed since this was asked for");
        }
        return Progress.running("Looking at what the database has")
                .noting(RunState.OWNER, work.migration().getMetadata().getUid())
                .noting(RunState.NUMBER, String.valueOf(number))
                .noting(RunState.REVISION, work.revision())
                .noting(RunState.SECRET, work.secret())
                .noting(RunState.JOB_VERSION, work.version())
                .noting(RunState.STAGE, Stage.Inspect.name())
                .noting(RunState.SERIAL, "1");
    }

    Step next() {
        if (job instanceof JobState.Ended ended) {
            return new Step(judge(ended));
        }
        boolean started = job instanceof JobState.Running || (job instanceof JobState.Absent && notes.jobCreated());
        boolean changing = started && notes.stage() == Stage.Apply;
        if (notes.operation().getSpec().cancel()) {
            return new Step(changed(
                    Progress.cancelled(
                            changing || notes.changed()
                                    ? "Cancelled, after it had begun to change the database"
                                    : "Cancelled. The database is as it was."),
                    changing));
        }
        if (superseded() && !changing && notes.stage() != Stage.Record) {
            // Whatever comes next must run, even if it is a return to this revision.
            return new Step(Progress.cancelled("The migration changed before this run was applied")
                    .noting(RunState.REVISION, "superseded"));
        }
        return switch (job) {
            case JobState.Absent _
            when notes.jobCreated() -> new Step(judge(new JobState.Ended(false, "was deleted", "")));
            case JobState.Absent _ -> start();
            case JobState.Pending(var trouble)
            when !trouble.isEmpty() ->
                new Step(created(Progress.running("Job " + notes.jobName() + " cannot start: " + trouble)));
            default -> new Step(created(Progress.running(activity())));
        };
    }

    private Step start() {
        Optional<String> wait = obstacle.or(this::awaitedBackup);
        if (wait.isPresent()) {
            Progress waiting = Progress.running(wait.get());
            return new Step(notes.stage() == Stage.Apply && !notes.changed() ? enter(Stage.Mark, waiting) : waiting);
        }
        if (notes.stage() == Stage.Rehearse) {
            if (copy.isEmpty()) {
                return new Step(Progress.running("Restoring a copy into " + notes.copyName()), Action.CREATE_COPY);
            }
            Optional<PostgresClusterStatus> status = copy.map(PostgresCluster::getStatus);
            if (status.filter(it -> it.holds(ObservedStatus.READY)).isEmpty()) {
                return new Step(Progress.running("Restoring a copy into " + notes.copyName()
                        + status.flatMap(it -> it.condition(ObservedStatus.STALLED))
                                .map(it -> it.getMessage())
                                .filter(it -> !it.isEmpty())
                                .map(": "::concat)
                                .orElse("")));
            }
        }
        return new Step(created(Progress.running(activity())), Action.CREATE_JOB);
    }

    private Optional<String> awaitedBackup() {
        return work.filter(it -> it.recoverableFrom().isEmpty())
                .filter(it -> switch (notes.stage()) {
                    case Inspect, Record -> false;
                    case Rehearse -> copy.isEmpty();
                    case Mark, Apply -> it.needsRestorePoint();
                })
                .map(it -> "Waiting until " + it.cluster().getMetadata().getName()
                        + " can be restored: it needs a backup, and archiving that keeps up");
    }

    private Progress judge(JobState.Ended ended) {
        if (notes.ofUsersJob() && (notes.stage() == Stage.Rehearse || notes.stage() == Stage.Apply)) {
            // Nothing is known of what it did, so it is never run again unasked.
            String output = ended.message().strip();
            String tail = output.isEmpty() ? "" : ": " + output.substring(Math.max(0, output.length() - 500));
            return ended.succeeded()
                    ? passed(new MigrationReport(null, null, notes.text(RunState.WORK), true, false, null))
                    : failed(MigrationReport.failed(
                            MigrationFailure.of("Job " + notes.jobName() + " " + ended.cause() + tail), true));
        }
        Optional<MigrationReport> told = MigrationReport.parse(ended.message());
        MigrationReport report = told.orElseGet(() -> MigrationReport.failed(
                MigrationFailure.of(
                        "Job " + notes.jobName() + " " + (ended.succeeded() ? "left no report" : ended.cause())),
                true));
        if (report.failure() == null) {
            return passed(report);
        }
        int failures = notes.count(RunState.FAILURES) + 1;
        // Giving up on the record would let the user's job run a second time.
        boolean again =
                notes.stage() == Stage.Record || ((told.isEmpty() || report.worthRetrying()) && failures < ATTEMPTS);
        if (report.halfApplied() || (obstacle.isEmpty() && !again)) {
            return failed(report);
        }
        Progress retry =
                enter(notes.stage(), learned(report, Progress.running("Trying again after: " + report.failure())));
        return obstacle.isPresent() ? retry : retry.noting(RunState.FAILURES, String.valueOf(failures));
    }

    private Progress passed(MigrationReport report) {
        return learned(
                report,
                switch (notes.stage()) {
                    case Inspect, Mark ->
                        report.work().isEmpty()
                                ? Progress.succeeded("Nothing is left to apply" + versionIn(report))
                                : planned(report);
                    case Rehearse ->
                        enter(Stage.Mark, Progress.running("The rehearsal passed"))
                                .showing(List.of("Rehearsed on a restored copy: " + notes.text(RunState.WORK)));
                    case Apply ->
                        notes.ofUsersJob()
                                ? enter(Stage.Record, Progress.running("The job has succeeded"))
                                : applied(report);
                    case Record -> applied(report);
                });
    }

    private Progress planned(MigrationReport report) {
        Progress progress = Progress.running("To apply: " + report.work()).noting(RunState.WORK, report.work());
        if (notes.stage() == Stage.Inspect
                && work.filter(it -> it.migration().getSpec().rehearse()).isPresent()) {
            return enter(Stage.Rehearse, progress);
        }
        if (report.time() == null
                || work.filter(MigrationPlan::needsRestorePoint).isEmpty()) {
            return enter(Stage.Apply, progress);
        }
        // The backup that makes a moment restorable must have ended before it.
        return work.get().recoverableAt(Instant.parse(report.time()))
                ? enter(Stage.Apply, progress)
                        .noting(RunState.RESTORE_POINT, report.time())
                        .showing(List.of("Restore point: " + report.time()))
                : enter(Stage.Mark, progress);
    }

    private Progress applied(MigrationReport report) {
        return Progress.succeeded("Applied " + notes.text(RunState.WORK) + versionIn(report));
    }

    private Progress failed(MigrationReport report) {
        MigrationFailure failure = requireNonNull(report.failure());
        boolean changed = notes.changed() || (notes.stage() == Stage.Apply && report.changed());
        String message = (notes.stage() == Stage.Rehearse ? "The rehearsal failed. " : "")
                + failure.toString().replaceFirst("\\.$", "")
                + (changed ? ". Part of it may have been applied." : ". The database is as it was.")
                + (changed && report.halfApplied() ? " Undo that, and run mainstay migrate with --repair." : "");
        return learned(report, Progress.failed(message).noting(RunState.FAILURE, Json.text(failure)));
    }

    /** What happened on the copy says nothing of the real database. */
    private Progress learned(MigrationReport report, Progress progress) {
        if (notes.stage() == Stage.Rehearse) {
            return progress;
        }
        return changed(
                report.version() == null ? progress : progress.noting(RunState.VERSION, report.version()),
                notes.stage() == Stage.Apply && report.changed());
    }

    private boolean superseded() {
        return work.filter(it -> it.revision().equals(notes.text(RunState.REVISION)))
                .isEmpty();
    }

    private String activity() {
        return switch (notes.stage()) {
            case Inspect -> "Looking at what the database has";
            case Rehearse -> "Rehearsing in Job " + notes.jobName();
            case Mark -> "Taking the restore point";
            case Apply -> "Applying " + notes.text(RunState.WORK) + " in Job " + notes.jobName();
            case Record -> "Recording the version in the database";
        };
    }

    private Progress enter(Stage stage, Progress progress) {
        return progress.noting(RunState.STAGE, stage.name())
                .noting(RunState.SERIAL, String.valueOf(notes.count(RunState.SERIAL) + 1));
    }

    private Progress created(Progress progress) {
        return progress.noting(RunState.CREATED, notes.text(RunState.SERIAL));
    }

    private static Progress changed(Progress progress, boolean changed) {
        return changed ? progress.noting(RunState.CHANGED, "true") : progress;
    }

    private static String versionIn(MigrationReport report) {
        return report.version() == null ? "" : ". The schema is at version " + report.version();
    }
}
