package dev.mainstay.postgres.operations;

import dev.mainstay.api.operation.Operation;
import dev.mainstay.api.operation.OperationParameters;
import dev.mainstay.kit.operation.Progress;
import dev.mainstay.postgres.model.ClusterView;
import dev.mainstay.postgres.model.Instance;
import dev.mainstay.wire.AgentCommand;
import java.time.Duration;
import java.util.Optional;

/** An election that a person allows, where the policy is not Automatic, or forces, where no safe one is possible. */
final class Failover {
    private static final String FROM_TERM = "fromTerm";

    /** The Lease's own term, which is ahead of the settled one while an election is stuck. */
    private static final String ASKED_IN_TERM = "askedInTerm";

    private static final Duration TO_FINISH = Duration.ofMinutes(5);

    private Failover() {}

    static boolean forced(Operation operation) {
        return operation.flag(OperationParameters.FORCE);
    }

    static Step next(Operation operation, ClusterView view) {
        Optional<Long> fromTerm = operation.state(FROM_TERM).map(Long::valueOf);
        if (fromTerm.isEmpty()) {
            return plan(operation, view);
        }
        boolean elected = view.settledTerm() > fromTerm.get();
        Optional<Instance> primary = view.healthyPrimary();
        if (elected && primary.isPresent()) {
            String name = primary.get().name();
            boolean asAsked = !forced(operation)
                    || operation
                            .parameter(OperationParameters.INSTANCE)
                            .orElseThrow()
                            .equals(name);
            Progress outcome = asAsked
                    ? Progress.succeeded(name + " is the primary")
                    : Progress.failed(name + " became the primary first, so nothing was forced");
            return Step.of(outcome.showing(Messages.ofLastElection(view)));
        }
        if (Messages.runningFor(TO_FINISH, operation, view.now())) {
            return Step.failed(
                    "No new primary serves. Last: " + operation.getStatus().message());
        }
        if (elected) {
            return Step.waiting("Waiting for the winner to serve");
        }
        if (operation.getSpec().cancel()) {
            return Step.of(Progress.cancelled("Cancelled; an election that has begun goes on"));
        }
        // Asking again in the term that the request has opened would begin the election anew, each time.
        if (view.term() > Long.parseLong(operation.state(ASKED_IN_TERM).orElseThrow())) {
            return Step.waiting("Waiting for the election");
        }
        return forced(operation) ? force(operation, view) : elect(operation, view);
    }

    private static Step plan(Operation operation, ClusterView view) {
        Optional<String> term = operation.parameter(OperationParameters.TERM);
        Optional<String> instance = operation.parameter(OperationParameters.INSTANCE);
        if (term.isEmpty()) {
            return Step.failed(
                    "A Failover needs the parameter term, from the cluster's status.term, so that it cannot be replayed");
        }
        if (!term.get().equals(String.valueOf(view.settledTerm()))) {
            return Step.failed(Messages.termHasPassed(term.get(), view));
        }
        if (forced(operation) != instance.isPresent()) {
            return Step.failed("The parameters instance and force go together: a safe election chooses its own winner");
        }
        if (instance.isPresent() && view.instance(instance.get()).isEmpty()) {
            return Step.failed(Messages.noSuchInstance(instance.get(), view));
        }
        if (!forced(operation) && view.healthyPrimary().isPresent()) {
            return Step.failed("The primary is healthy. To move it, use a Switchover.");
        }
        return Step.of(Progress.running(
                        forced(operation) ? "Accepting that commits may be lost" : "The primary does not serve")
                .noting(FROM_TERM, term.get())
                .noting(ASKED_IN_TERM, String.valueOf(view.term()))
                .showing(Messages.ofInstances(view)));
    }

    private static Step force(Operation operation, ClusterView view) {
        String name = operation.parameter(OperationParameters.INSTANCE).orElseThrow();
        return view.instance(name)
                .map(it -> Step.doing(
                        "Forcing " + name + " to be the primary",
                        new Step.Send(
                                it, new AgentCommand(AgentCommand.Type.Force, name, view.term(), operation.name()))))
                .orElseGet(() -> Step.failed(Messages.noSuchInstance(name, view)));
    }

    private static Step elect(Operation operation, ClusterView view) {
        if (view.healthyPrimary().isPresent()) {
            return Step.of(Progress.cancelled("The primary serves again"));
        }
        return view.standbys().stream()
                .filter(it -> it.report().isPresent() && view.isVoter(it))
                .findFirst()
                .map(it -> Step.doing(
                        "Asking " + it.name() + " for an election",
                        new Step.Send(
                                it, new AgentCommand(AgentCommand.Type.Elect, "", view.term(), operation.name()))))
                .orElseGet(() -> Step.waiting("Waiting for a voter that answers"));
    }
}
