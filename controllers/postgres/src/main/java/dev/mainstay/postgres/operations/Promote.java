package dev.mainstay.postgres.operations;

import dev.mainstay.api.operation.Operation;
import dev.mainstay.api.operation.OperationParameters;
import dev.mainstay.election.Promotion;
import dev.mainstay.election.Side;
import dev.mainstay.kit.operation.Progress;
import dev.mainstay.postgres.model.ClusterView;
import dev.mainstay.postgres.model.Instance;
import dev.mainstay.postgres.replica.ReplicaReport;
import dev.mainstay.wire.AgentCommand;
import dev.mainstay.wire.LeaseSummary;
import dev.mainstay.wire.LinkReport.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Makes a replica cluster take writes. It only asks: the agents carry the handover through, with or without the operator. */
final class Promote {
    private static final String BEGAN = "began";
    private static final String RECORDED = "recorded";
    /** A source that has just died still counts as heard of for a moment. */
    private static final Duration SILENCE_SHOWS_WITHIN = Duration.ofSeconds(6);

    private Promote() {}

    /** Why it cannot work, whoever approves. */
    static Optional<Step> refusal(Operation operation, ClusterView view) {
        boolean detach = detaches(operation);
        if (!view.isReplica()) {
            return Optional.of(Step.failed("This cluster is no replica: it takes writes already"));
        }
        if (detach && Failover.forced(operation)) {
            return Optional.of(Step.failed("The parameters force and detach exclude each other"));
        }
        if (!view.saved().initialized()) {
            return Optional.of(Step.failed("This replica holds no data yet"));
        }
        return view.link()
                .filter(it -> detach && it.subscriptions() > 0)
                .map(
                        _ -> Step.failed(
                                "The data has enabled subscriptions, which in a detached copy would take changes away from the original. Make the copy by spec.restore, which disables them"));
    }

    static Step next(Operation operation, ClusterView view) {
        Optional<Promotion> recorded = view.lease()
                .map(LeaseSummary::side)
                .map(Side::promotion)
                .filter(it -> it.operation().equals(operation.getMetadata().getUid()));
        if (recorded.isPresent()) {
            return follow(operation, recorded.get(), view);
        }
        if (operation.state(RECORDED).isPresent()) {
            return Step.failed("Another promotion, or a Rejoin, has taken its place");
        }
        if (operation.getSpec().cancel()) {
            return Step.of(Progress.cancelled("Cancelled; a handover that has begun goes on"));
        }
        if (operation.state(BEGAN).isEmpty()) {
            return refusal(operation, view)
                    .orElseGet(() -> Step.of(Progress.running("Looking at the source")
                            .noting(BEGAN, view.now().toString())));
        }
        return refusal(operation, view).or(() -> objection(operation, view)).orElseGet(() -> ask(operation, view));
    }

    /** The source may have come back, or gone, while the approval was awaited. */
    private static Optional<Step> objection(Operation operation, ClusterView view) {
        var replica = new ReplicaReport(view, List.of());
        if (view.healthyPrimary().isEmpty() || view.link().isEmpty()) {
            return Optional.of(Step.waiting("Waiting for this cluster to have a leader"));
        }
        boolean reached = view.link().orElseThrow().sourceWritable()
                && !replica.isFenced()
                && replica.problem().filter(Promote::breaksLink).isEmpty();
        boolean missorted = reached && replica.problem().equals(Optional.of(Problem.CollationMismatch));
        if (detaches(operation) || (!missorted && reached != Failover.forced(operation))) {
            return Optional.empty();
        }
        if (!Messages.runningFor(SILENCE_SHOWS_WITHIN, operation, view.now())) {
            return Optional.of(Step.waiting("Looking at the source"));
        }
        if (missorted) {
            return Optional.of(Step.failed(replica.message() + ". Nothing was changed, and the source takes writes"));
        }
        String why = replica.isFenced()
                ? "This cluster is fenced"
                : replica.message().isEmpty() ? "No link leads to a source that takes writes" : replica.message();
        return Optional.of(Step.failed(
                reached
                        ? "The source answers and takes writes, so nothing is forced. Without force, no commit is lost"
                        : why + ". Nothing was changed. If the source is lost: mainstay promote "
                                + view.names().cluster() + " --force"));
    }

    /** Whether no handover could succeed, even though the source answers. */
    private static boolean breaksLink(Problem problem) {
        return switch (problem) {
            case NotStreaming, CollationMismatch -> false;
            case SourceUnreachable,
                    LinkRefused,
                    VersionMismatch,
                    ForeignSource,
                    TooFarBehind,
                    Diverged,
                    SourceReplaced -> true;
        };
    }

    private static Step ask(Operation operation, ClusterView view) {
        Instance leader = view.healthyPrimary().orElseThrow();
        AgentCommand.Type type = detaches(operation)
                ? AgentCommand.Type.Detach
                : Failover.forced(operation) ? AgentCommand.Type.ForcePromote : AgentCommand.Type.Promote;
        return new Step(
                Progress.running("Asking " + leader.name() + " to take writes")
                        .showing(
                                Failover.forced(operation)
                                        ? List.of(new ReplicaReport(view, List.of()).possibleLoss())
                                        : List.of()),
                Optional.of(new Step.Send(
                        leader,
                        new AgentCommand(
                                type,
                                leader.name(),
                                view.term(),
                                operation.getMetadata().getUid()))));
    }

    private static Step follow(Operation operation, Promotion promotion, ClusterView view) {
        if (view.isReplica() && !promotion.pending()) {
            return Step.failed(
                    "The source did not hand over within a minute, and takes writes as before. It does so only to a replica that streams,"
                            + " has caught up and has its standbys, and not during its own restore, upgrade or revert window, or before its pods have the operator's version");
        }
        if (view.writingPrimary().isEmpty()) {
            boolean granted = view.side().filter(Side::owns).isPresent();
            String message = promotion.kind() != Promotion.Kind.Planned || !view.isReplica()
                    ? "Replaying the last WAL"
                    : granted
                            ? "The source has stopped writes. Waiting for its last WAL"
                            : "Asking the source to hand over";
            return Step.of(Progress.running(message).noting(RECORDED, "true"));
        }
        Duration took =
                Duration.between(operation.state(BEGAN).map(Instant::parse).orElse(view.now()), view.now());
        String outcome = switch (promotion.kind()) {
            case Planned -> "with every commit of the source, which becomes a replica";
            case Forced -> "and the source is not fenced until it hears of that. Its status then says what was lost";
            case Detach -> "and has nothing more to do with its source";
        };
        return Step.of(Progress.succeeded("The cluster takes writes, " + outcome)
                .noting(ReplicaReport.SECONDS, String.valueOf(Math.ceilDiv(took.toMillis(), 1000))));
    }

    private static boolean detaches(Operation operation) {
        return operation.flag(OperationParameters.DETACH);
    }
}
