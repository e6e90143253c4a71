package dev.mainstay.postgres.operations;

import static dev.mainstay.postgres.operations.Player.first;
import static dev.mainstay.postgres.operations.Player.operation;
import static dev.mainstay.postgres.operations.Player.play;
import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.api.operation.Operation;
import dev.mainstay.api.operation.Phase;
import dev.mainstay.api.operation.Policy;
import dev.mainstay.kit.operation.OperationRequest;
import dev.mainstay.kit.operation.Progress;
import dev.mainstay.kit.status.Health;
import dev.mainstay.postgres.Scene;
import dev.mainstay.wire.InstanceReport.State;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProceduresTest {
    @Test
    void aSlowPollDelaysNoBackupAndNoRenewal() {
        assertThat(DueOperations.untilScheduled(
                        Scene.withSpec("backupSchedule: '5 0 * * *'").view()))
                .hasMinutes(5);
        assertThat(DueOperations.untilScheduled(
                        Scene.withSpec("backupSchedule: '0 9 * * *'\ntls: {certificateLifetime: 1h}")
                                .view()))
                .hasMinutes(10);
    }

    @Property(tries = 300, seed = "1")
    void aRestartNeverTakesTwoDownNorThePrimary(@ForAll @IntRange(min = 2, max = 5) int size, @ForAll long seed) {
        var scene = new Scene(size);
        Progress end = play(scene, operation("Restart", Map.of()), new Random(seed), action -> {
            if (action instanceof Step.Delete(var pod)) {
                assertThat(pod.getMetadata().getName()).isNotEqualTo(Scene.NAMES.pod(scene.primary));
                assertThat(scene.states).hasSize(size);
            }
        });

        assertThat(end.phase()).isEqualTo(Phase.Succeeded);
        assertThat(scene.restarts)
                .hasSize(size)
                .allSatisfy((_, count) -> assertThat(count).isOne());
    }

    @Property(tries = 300, seed = "1")
    void aRebuildErasesOnlyWhatNothingDependsOn(@ForAll @IntRange(min = 1, max = 3) int victim, @ForAll long seed) {
        var scene = new Scene(3);
        Progress end = play(
                scene, operation("Rebuild", Map.of("instance", Scene.NAMES.pod(victim))), new Random(seed), action -> {
                    if (action instanceof Step.SaveState(var saved)
                            && !saved.roster().has(victim)) {
                        assertThat(scene.voters).contains(4).doesNotContain(victim);
                        assertThat(scene.primary).isNotEqualTo(victim);
                    }
                });

        assertThat(end.message()).isEqualTo("db-4-0 has replaced " + Scene.NAMES.pod(victim));
        assertThat(scene.roster.members()).hasSize(3);
    }

    @ParameterizedTest
    @CsvSource({"Switchover, db-2-0", "Restart, db-1-0", "Rebuild, db-1-0"})
    void whatMovesThePrimarySucceedsOnlyOnceTheServiceHasFollowed(String type, String instance) {
        var scene = new Scene(3);
        scene.leaveOn("db-rw", "db-1-0");
        Operation operation = operation(type, Map.of("instance", instance));

        assertThat(play(scene, operation, new Random(1), _ -> {}))
                .isEqualTo(Progress.running("db-2-0 serves, but the EndpointSlices of db-rw still list db-1-0"));

        scene.endpoints.clear();
        assertThat(play(scene, operation, new Random(1), _ -> {}).phase()).isEqualTo(Phase.Succeeded);
        assertThat(scene.term).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"Switchover, db-2-0, Succeeded", "Restart, db-1-0, Cancelled", "Rebuild, db-1-0, Succeeded"})
    void cancellingEndsTheWaitForTheService(String type, String instance, Phase end) {
        var scene = new Scene(3);
        scene.leaveOn("db-rw", "db-1-0");
        Operation operation = operation(type, Map.of("instance", instance));
        assertThat(play(scene, operation, new Random(1), _ -> {}).message()).contains("EndpointSlices");

        Player.cancel(operation);

        assertThat(play(scene, operation, new Random(1), _ -> {}).phase()).isEqualTo(end);
    }

    @Test
    void nothingIsErasedWithoutAHealthyPrimary() {
        var scene = new Scene(3);
        scene.spec = Scene.spec("replicas: 2");
        scene.states.remove(1);
        scene.voters.remove(3);
        scene.roster = scene.roster.withLeaving(3, true);

        for (Operation operation :
                List.of(operation("Rebuild", Map.of("instance", "db-3-0")), operation("ScaleDown", Map.of()))) {
            assertThat(play(
                                    scene,
                                    operation,
                                    new Random(1),
                                    action -> assertThat(action).isNull())
                            .message())
                    .contains("without a healthy primary");
        }
    }

    @Test
    void scalingDownSparesThePrimaryAndTakesTheUselessFirst() {
        var scene = new Scene(4);
        scene.spec = Scene.spec("replicas: 3");
        scene.stream(1);
        scene.primary = 4;
        scene.voters.remove(4);
        scene.states.put(4, State.Primary);
        assertThat(first("ScaleDown", Map.of(), scene))
                .as("it shares a node with the primary")
                .isEqualTo("Chose db-1-0");

        scene.states.put(2, State.Broken);
        assertThat(first("ScaleDown", Map.of(), scene)).isEqualTo("Chose db-2-0");
    }

    @Test
    void aRestartStopsAtThePodThatDoesNotComeBack() {
        var scene = new Scene(3);
        Progress end = play(
                scene,
                operation("Restart", Map.of()),
                new Random(1),
                _ -> scene.obstacles.put(2, Health.stalled("ImagePullFailed", "no image")));

        assertThat(end.message()).contains("Stopped", "no image");
        assertThat(scene.restarts).containsOnlyKeys(2);
    }

    @Test
    void refusesWhatIsStaleMisspeltOrUnsafe() {
        var scene = new Scene(3);
        scene.states.put(3, State.Disconnected);

        assertThat(first("Switchover", Map.of("instance", "db-3-0"), scene)).contains("Only a standby that streams");
        assertThat(first("Switchover", Map.of("instance", "db-9-0"), scene)).contains("no instance \"db-9-0\"");
        assertThat(first("Restart", Map.of("instanse", "db-2-0"), scene)).contains("no parameter \"instanse\"");
        assertThat(first("Failover", Map.of("force", "true", "instance", "db-2-0"), scene))
                .contains("needs the parameter term");
        assertThat(first("Failover", Map.of("force", "true", "instance", "db-2-0", "term", "0"), scene))
                .contains("asked for in term 0");
        assertThat(first("Failover", Map.of("term", "1"), scene)).contains("The primary is healthy");
    }

    @Test
    void aRebuildIsAskedForOnlyWhereItWouldHelp() {
        var scene = new Scene(3);
        scene.states.remove(3);
        assertThat(DueOperations.of(scene.view(), List.of()))
                .as("the agents still reach it")
                .isEmpty();

        scene.voters.remove(3);
        assertThat(DueOperations.of(scene.view(), List.of()))
                .map(OperationRequest::reason)
                .singleElement()
                .asString()
                .contains("db-3-0 has been silent");

        scene.obstacles.put(3, Health.stalled("ImagePullFailed", ""));
        assertThat(DueOperations.of(scene.view(), List.of()))
                .as("a new one would have the same image")
                .isEmpty();
    }

    @Test
    void aForcedElectionIsNotBegunAgainWhileItIsUnderWay() {
        var scene = new Scene(3);
        Operation force = operation("Failover", Map.of("force", "true", "instance", "db-2-0", "term", "1"));

        Player.save(force, Failover.next(force, scene.view()).progress());
        assertThat(Failover.next(force, scene.view()).action()).isPresent();

        scene.term++;
        scene.electing = true;
        assertThat(Failover.next(force, scene.view()).action()).isEmpty();
    }

    @Test
    void forcingNeedsApprovalWhateverThePolicy() {
        var rules =
                new ClusterRules(Scene.withSpec("policy: {Failover: Automatic}").view(), Map.of());

        assertThat(rules.policy(operation("Failover", Map.of("force", "true")))).isEqualTo(Policy.Approve);
        assertThat(rules.policy(operation("Failover", Map.of()))).isEqualTo(Policy.Automatic);
        assertThat(rules.policy(operation("Rebuild", Map.of()))).isEqualTo(Policy.Approve);
    }
}
