package dev.mainstay.postgres.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.api.operation.Operation;
import dev.mainstay.api.operation.OperationType;
import dev.mainstay.api.operation.Phase;
import dev.mainstay.api.operation.Policy;
import dev.mainstay.election.Generation;
import dev.mainstay.election.Promotion;
import dev.mainstay.election.Side;
import dev.mainstay.postgres.Scene;
import dev.mainstay.postgres.model.LinkedState;
import dev.mainstay.postgres.status.Diagnosis;
import dev.mainstay.wire.AgentCommand;
import dev.mainstay.wire.LinkReport;
import dev.mainstay.wire.LinkReport.Problem;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReplicaProceduresTest {
    private static final Map<String, String> FORCE = Map.of("force", "true");

    private final Scene scene =
            Scene.withSpec("replicas: 3\nreplicaOf: {linkSecret: link}\npolicy: {Promote: Automatic}");

    ReplicaProceduresTest() {
        role(Side.Role.Replica);
        source(null, true);
    }

    @Test
    void aForcedPromotionAlwaysWaitsForApprovalAndShowsWhatItMayLose() {
        source(Problem.SourceUnreachable, false);

        assertThat(rules().policy(Player.operation("Promote", Map.of()))).isEqualTo(Policy.Automatic);
        assertThat(rules().policy(Player.operation("Promote", FORCE))).isEqualTo(Policy.Approve);
        assertThat(rules().risk(Player.operation("Promote", FORCE)).orElseThrow())
                .contains("2026-12-31T23:59:57Z", "up to 4 MiB");
    }

    @ParameterizedTest
    @CsvSource({"false, true, Promote", "true, false, ForcePromote", "true, true,", "false, false,"})
    void forceIsForASourceThatIsLostAndForNoOther(boolean force, boolean answers, AgentCommand.Type sent) {
        source(answers ? null : Problem.SourceUnreachable, answers);
        Operation operation = Player.operation("Promote", force ? FORCE : Map.of());
        Player.save(operation, Promote.next(operation, scene.view()).progress());

        Step step = Promote.next(operation, scene.viewAt(Scene.NOW.plusSeconds(10)));

        assertThat(step.action().map(it -> ((Step.Send) it).command().type()).orElse(null))
                .isEqualTo(sent);
        assertThat(step.progress().phase()).isEqualTo(sent == null ? Phase.Failed : Phase.Running);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReplicaThatSortsDifferentlyIsNotPromotedWhileItsSourceAnswers(boolean force) {
        source(Problem.CollationMismatch, true);
        Operation operation = Player.operation("Promote", force ? FORCE : Map.of());
        Player.save(operation, Promote.next(operation, scene.view()).progress());

        Step step = Promote.next(operation, scene.viewAt(Scene.NOW.plusSeconds(10)));

        assertThat(step.action()).isEmpty();
        assertThat(step.progress().phase()).isEqualTo(Phase.Failed);
        assertThat(step.progress().message()).contains("why").doesNotContain("--force");
    }

    @Test
    void aPromotionSucceedsOnlyOnceTheServerHasLeftRecovery() {
        Operation operation = Player.operation("Promote", Map.of());
        operation.getMetadata().setUid("uid");
        var ended = new Promotion("uid", Promotion.Kind.Planned, false);
        scene.side = scene.side.with(ended);
        assertThat(Promote.next(operation, scene.view()).progress().phase())
                .as("it lapsed")
                .isEqualTo(Phase.Failed);

        role(Side.Role.Primary);
        scene.side = scene.side.with(ended);
        assertThat(Promote.next(operation, scene.view()).progress().phase()).isEqualTo(Phase.Running);
        scene.link = new LinkReport(false, null, "", null, false, null, 0, "");
        assertThat(Promote.next(operation, scene.view()).progress().phase()).isEqualTo(Phase.Succeeded);
    }

    @ParameterizedTest
    @CsvSource({
        "TooFarBehind, Automatic",
        "Diverged, Automatic",
        "SourceReplaced, Approve",
        "LinkRefused,",
        "ForeignSource,",
        "VersionMismatch,",
        "SourceUnreachable,",
        "NotStreaming,"
    })
    void aNewCopyIsAutomaticOnlyWhereNoCommitIsLeftBehind(Problem problem, Policy policy) {
        source(problem, true);

        assertThat(Rejoin.needed(scene.view())
                        .map(_ -> rules().policy(Player.operation("Rejoin", Map.of())))
                        .orElse(null))
                .isEqualTo(policy);
        assertThat(new Diagnosis(scene.view(), List.of()).health().reason()).isEqualTo(problem.name());
    }

    @Test
    void aFencedClusterRejoinsOnlyByApprovalAndNotWhileTheSourceIsAway() {
        role(Side.Role.Fenced);
        scene.link =
                new LinkReport(true, Problem.Diverged, "", null, true, new LinkReport.Loss("here", 800, 7L), 0, "");
        Operation rejoin = Player.operation("Rejoin", Map.of());
        assertThat(rules().policy(rejoin)).isEqualTo(Policy.Approve);
        assertThat(Rejoin.needed(scene.view()).orElseThrow().reason()).contains("7 commits");
        Player.save(rejoin, Rejoin.next(rejoin, scene.view()).progress());

        var next = ((Step.ReplaceInstances)
                        Rejoin.next(rejoin, scene.view()).action().orElseThrow())
                .next();
        assertThat(next.awaitsCopy()).isTrue();
        assertThat(next.side().orElseThrow().role()).isEqualTo(Side.Role.Replica);
        source(Problem.SourceUnreachable, false);
        assertThat(Rejoin.next(rejoin, scene.view()).action()).isEmpty();
    }

    @Test
    void aReplicaWhoseSpecForgetsItsSourceStaysOne() {
        scene.spec = Scene.spec("replicas: 3");

        assertThat(new Diagnosis(scene.view(), List.of()).health().reason()).isEqualTo("SourceRemoved");
        assertThat(scene.view().writingPrimary()).isEmpty();
    }

    @Test
    void aDrillIsDueByItsSchedule() {
        assertThat(DisasterDrill.needed(scene.view(), List.of())).isEmpty();
        assertThat(DisasterDrill.needed(scene.viewAt(Scene.NOW.plus(Duration.ofDays(7))), List.of())
                        .orElseThrow()
                        .type())
                .isEqualTo(OperationType.DisasterDrill);
    }

    private ClusterRules rules() {
        return new ClusterRules(scene.view(), Map.of());
    }

    private void role(Side.Role role) {
        scene.side = new Side(
                "west", Side.Origin.Replica, role, new Generation("east", 1, "east"), "east", List.of(), null, 0);
        scene.saved = it -> it.linkedAs(LinkedState.begin(scene.side, Scene.NOW, null));
    }

    private void source(Problem problem, boolean writable) {
        var lag = new LinkReport.Lag(Scene.NOW.minusSeconds(3).toEpochMilli(), 3_000, 3 << 20, 3 << 20);
        scene.link = new LinkReport(true, problem, "why", lag, writable, null, 0, "");
    }
}
