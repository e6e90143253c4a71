package dev.mainstay.postgres.operations;

import dev.mainstay.api.operation.Operation;
import dev.mainstay.api.operation.OperationType;
import dev.mainstay.api.operation.Phase;
import dev.mainstay.postgres.model.ClusterView;
import java.util.Map;
import java.util.Optional;

/** One type of Operation, as a pure function from what is seen to the next step. */
@FunctionalInterface
public interface Procedure {
    Map<OperationType, Procedure> ALL = Map.ofEntries(
            checked(OperationType.Switchover, Switchover::next),
            checked(OperationType.Failover, Failover::next),
            checked(OperationType.Restart, Restart::next),
            checked(OperationType.Rebuild, Rebuild::next),
            checked(OperationType.ScaleDown, ScaleDown::next),
            checked(OperationType.Backup, Backup::next),
            checked(OperationType.Restore, Restore::next),
            checked(OperationType.RestoreDrill, RestoreDrill::next),
            checked(OperationType.ReplaceRepository, ReplaceRepository::next),
            checked(OperationType.MajorUpgrade, MajorUpgrade::next),
            checked(OperationType.Cutover, Cutover::next),
            checked(OperationType.RestartPooler, RestartPooler::next),
            checked(OperationType.DropRole, DropRole::next),
            checked(OperationType.RotateCA, RotateCa::next),
            checked(OperationType.Promote, Promote::next),
            checked(OperationType.Rejoin, Rejoin::next),
            checked(OperationType.DisasterDrill, DisasterDrill::next));

    Step next(Operation operation, ClusterView view);

    /** What comes before the request for approval, if anything does. */
    static Optional<Step> preflight(Operation operation, ClusterView view) {
        if (operation.is(OperationType.Promote)) {
            return unknownParameter(OperationType.Promote, operation).or(() -> Promote.refusal(operation, view));
        }
        if (view.isReplica() && needsWrites(operation.knownType())) {
            return Optional.of(Step.failed(
                    "A replica cluster takes no " + operation.type() + ". Ask the cluster that takes writes"));
        }
        return operation.is(OperationType.Restore)
                ? unknownParameter(OperationType.Restore, operation)
                        .or(() -> RestorePreflight.beforeApproval(operation, view))
                : Optional.empty();
    }

    private static boolean needsWrites(OperationType type) {
        return switch (type) {
            case Backup, Restore, RestoreDrill, MajorUpgrade, Cutover, DropRole -> true;
            default -> false;
        };
    }

    /** A misspelt parameter must not turn the restart of one instance into that of all. */
    private static Optional<Step> unknownParameter(OperationType type, Operation operation) {
        return operation.getSpec().parameters().keySet().stream()
                .filter(it -> !type.parameters().contains(it))
                .findFirst()
                .map(it -> Step.failed("A " + type + " has no parameter \"" + it + "\". It has: " + type.parameters()));
    }

    /** Whoever waits for an Operation goes on to write, so it has not succeeded until the -rw Service has followed. */
    private static Step awaitingEndpoints(Step step, Operation operation, ClusterView view) {
        boolean done =
                step.progress().phase() == Phase.Succeeded && step.action().isEmpty();
        return done && operation.disruptive() && !operation.getSpec().cancel()
                ? view.primaryEndpointProblem().map(Step::waiting).orElse(step)
                : step;
    }

    private static Map.Entry<OperationType, Procedure> checked(OperationType type, Procedure procedure) {
        return Map.entry(type, (operation, view) -> {
            Optional<Step> refusal = unknownParameter(type, operation);
            if (refusal.isPresent()) {
                return refusal.get();
            }
            if (!view.spec().stopped()) {
                return awaitingEndpoints(procedure.next(operation, view), operation, view);
            }
            // One that has begun goes on later, since it may have something to undo or to clean up.
            return operation.getStatus().state().isEmpty()
                    ? Step.failed("The cluster is stopped")
                    : Step.waiting("Waiting, since the cluster is stopped");
        });
    }
}
