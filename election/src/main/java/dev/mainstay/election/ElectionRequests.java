package dev.mainstay.election;

import java.util.Optional;

/** Which requests an agent takes up. */
final class ElectionRequests {
    private ElectionRequests() {}

    static Optional<String> refusal(View view, ElectionRequest request) {
        ElectionRecord record = view.lease().record();
        long term = record == null ? 0 : record.term();
        if (request.term() != term) {
            return Optional.of("The request expects term " + request.term() + ", but the term is " + term + ".");
        }
        if (view.terminating()) {
            return Optional.of(view.name() + " is shutting down.");
        }
        if (request.kind() == Ballot.Kind.Force) {
            if (!request.target().equals(view.name())) {
                return Optional.of("Only " + request.target() + " itself can be forced to be primary.");
            }
            boolean hasData = record == null ? view.local().identity() != null : view.belongsTo(record);
            return hasData ? Optional.empty() : Optional.of(view.name() + " holds none of the cluster's data.");
        }
        if (record == null || view.lease().empty()) {
            return Optional.of("The Lease has no record.");
        }
        return request.kind() == Ballot.Kind.Switchover
                ? switchoverRefusal(view, record, request.target())
                : Optional.empty();
    }

    private static Optional<String> switchoverRefusal(View view, ElectionRecord record, String target) {
        if (!view.leads(record)) {
            return Optional.of(view.name() + " is not the primary.");
        }
        if (view.resignation() != null) {
            return target.equals(view.resignation().target())
                    ? Optional.empty()
                    : Optional.of(view.name() + " is handing over to another instance.");
        }
        if (view.lease().api() == Status.Api.Lost) {
            return Optional.of(view.name() + " cannot reach the API server.");
        }
        return StepDown.successors(view, record)
                        .anyMatch(successor -> successor.instance().equals(target))
                ? Optional.empty()
                : Optional.of(target + " is not a streaming voter, or is about to stop.");
    }
}
