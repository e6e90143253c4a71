package dev.mainstay.postgres.operations;

import dev.mainstay.api.operation.Operation;
import dev.mainstay.api.operation.OperationSpec;
import dev.mainstay.api.operation.OperationStatus;
import dev.mainstay.api.operation.OperationType;
import dev.mainstay.api.operation.Origin;
import dev.mainstay.api.operation.TargetRef;
import dev.mainstay.kit.operation.Progress;
import dev.mainstay.postgres.Scene;
import dev.mainstay.postgres.model.InstanceList;
import dev.mainstay.wire.InstanceReport.State;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;

/** Plays Operations through on a {@link Scene}. */
final class Player {
    private static final int STEP_LIMIT = 400;

    private Player() {}

    static String first(String type, Map<String, String> parameters, Scene scene) {
        return Procedure.ALL
                .get(OperationType.valueOf(type))
                .next(operation(type, parameters), scene.view())
                .progress()
                .message();
    }

    /** Runs it against agents that take their time, under an operator that often dies before it records a step. */
    static Progress play(Scene scene, Operation operation, Random random, Consumer<Step.Action> check) {
        Progress progress = null;
        for (int i = 0; i < STEP_LIMIT && !operation.finished(); i++) {
            Step step = Procedure.ALL.get(operation.knownType()).next(operation, scene.view());
            step.action().ifPresent(check.andThen(action -> perform(action, scene)));
            progress = step.progress();
            if (random.nextInt(3) > 0) {
                save(operation, progress);
            }
            if (random.nextBoolean()) {
                letAgentsWork(scene);
            }
        }
        return progress;
    }

    private static void perform(Step.Action action, Scene scene) {
        switch (action) {
            case Step.SaveState(var saved) -> scene.roster = saved.roster();
            case Step.Send(var _, var command) ->
                promote(
                        scene,
                        scene.view().instance(command.instance()).orElseThrow().serial());
            case Step.Delete(var pod) -> {
                int serial = scene.view()
                        .instance(pod.getMetadata().getName())
                        .orElseThrow()
                        .serial();
                scene.restarts.merge(serial, 1, Integer::sum);
                scene.states.remove(serial);
                scene.start(serial);
            }
            default -> throw new AssertionError(action);
        }
    }

    private static void promote(Scene scene, int serial) {
        scene.states.put(scene.primary, State.Fenced);
        scene.handOverLimit(serial);
        scene.states.put(serial, State.Primary);
        scene.voters.remove(serial);
        scene.primary = serial;
        scene.term++;
    }

    private static void letAgentsWork(Scene scene) {
        for (InstanceList.Member member : scene.roster.members()) {
            int serial = member.serial();
            if (member.leaving() && serial == scene.primary) {
                promote(scene, Collections.min(scene.voters));
            } else if (member.leaving()) {
                scene.voters.remove(serial);
            } else if (serial != scene.primary && !scene.obstacles.containsKey(serial)) {
                scene.stream(serial);
            }
        }
    }

    static Operation operation(String type, Map<String, String> parameters) {
        return operation(type, parameters, Origin.Request);
    }

    static Operation operation(String type, Map<String, String> parameters, Origin origin) {
        var operation = new Operation();
        operation.setMetadata(new ObjectMetaBuilder().withName("op").build());
        operation.setSpec(new OperationSpec(
                new TargetRef("PostgresCluster", "db"), type, parameters, origin, null, List.of(), null, false));
        save(operation, Progress.running("Started"));
        return operation;
    }

    static void cancel(Operation operation) {
        OperationSpec spec = operation.getSpec();
        operation.setSpec(new OperationSpec(
                spec.targetRef(), spec.type(), spec.parameters(), spec.origin(), null, List.of(), null, true));
    }

    static void save(Operation operation, Progress progress) {
        var state = new HashMap<>(
                operation.getStatus() == null ? Map.of() : operation.getStatus().state());
        state.putAll(progress.state());
        String now = Scene.NOW.toString();
        operation.setStatus(new OperationStatus(
                1L,
                List.of(),
                progress.phase(),
                progress.message(),
                now,
                null,
                List.of(),
                List.of(new OperationStatus.Step(now, progress.message())),
                state));
    }
}
