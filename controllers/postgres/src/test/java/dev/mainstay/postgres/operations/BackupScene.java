package dev.mainstay.postgres.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.api.operation.Operation;
import dev.mainstay.api.operation.Phase;
import dev.mainstay.api.postgres.PostgresCluster;
import dev.mainstay.postgres.Scene;
import dev.mainstay.postgres.model.BackupView;
import dev.mainstay.postgres.model.ClusterState;
import dev.mainstay.postgres.model.ClusterView;
import dev.mainstay.wire.backup.ArchiveReport;
import dev.mainstay.wire.backup.RepositoryReport;
import dev.mainstay.wire.backup.RepositoryReport.RestoreCheck;
import dev.mainstay.wire.backup.RepositoryRole;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A cluster with backups and one Operation on it, which a test advances a step at a time. */
final class BackupScene {
    final Scene scene = new Scene(3);
    final Operation operation;
    final List<RepositoryReport.Backup> backups = new ArrayList<>();
    final List<RestoreCheck> checks = new ArrayList<>();
    boolean repositoryAnswers = true;
    String repositoryFailure;
    RepositoryReport.Run run;
    String archivingFailure;
    ArchiveReport.Restore restore;
    PostgresCluster scratch;
    Instant now = Scene.NOW;

    BackupScene(String type, Map<String, String> parameters) {
        scene.spec = Scene.spec("replicas: 3\nbackupSchedule: '@daily'");
        operation = Player.operation(type, parameters);
        operation.getMetadata().setUid("uid");
    }

    ClusterView view() {
        var report =
                new RepositoryReport("archive", repositoryFailure, backups, null, List.of(), run, List.of(), checks);
        scene.backups = new BackupView(
                RepositoryRole.FIRST,
                Optional.empty(),
                Optional.of(report).filter(_ -> repositoryAnswers),
                Optional.of(new ArchiveReport(null, 0, 0, archivingFailure, restore)),
                Optional.empty(),
                Optional.empty(),
                Optional.ofNullable(scratch),
                Optional.empty());
        return scene.viewAt(now);
    }

    /** Decides the next step and records it. Its action is left to the test. */
    Step step() {
        Step step = Procedure.ALL.get(operation.knownType()).next(operation, view());
        Player.save(operation, step.progress());
        return step;
    }

    <A extends Step.Action> A action(Class<A> expected) {
        Step step = step();
        assertThat(step.action()).as(step.progress().message()).containsInstanceOf(expected);
        return expected.cast(step.action().orElseThrow());
    }

    /** Takes a step that must change nothing, and returns its message. */
    String passive(Phase expected) {
        Step step = step();
        assertThat(step.action()).isEmpty();
        assertThat(step.progress().phase()).as(step.progress().message()).isEqualTo(expected);
        return step.progress().message();
    }

    void save(ClusterState state) {
        scene.saved = _ -> state;
        scene.roster = state.roster();
    }

    void cancel() {
        Player.cancel(operation);
    }

    static RepositoryReport.Backup backup(
            String name, Instant time, String operation, boolean continuous, boolean proved) {
        return new RepositoryReport.Backup(
                name, true, time.toString(), time.toString(), 0, 0, operation, continuous, proved);
    }
}
