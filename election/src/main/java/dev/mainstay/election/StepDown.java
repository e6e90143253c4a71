package dev.mainstay.election;

import dev.mainstay.election.Ballot.Kind;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * When a primary steps down, and for whom. It stops before the term rises, while its standbys still listen, so they get
 * all of its WAL, and the election that follows is an ordinary one with a favourite.
 */
final class StepDown {
    /** How long a primary stays down for an election that does not begin, or a terminating one waits for its end. */
    static final long PATIENCE = 5_000;

    /** A terminating primary serves on for up to this long, to learn whether its standbys are being stopped too. */
    static final long LAST_ROUND = 2_000;
    /** Pods that are deleted together get their signals within about this time. */
    private static final long TOGETHER = 500;

    private StepDown() {}

    /** The election that this primary should step down for now, if any. */
    static @Nullable Ballot reason(View view, ElectionRecord record) {
        if (view.lease().empty() || view.local().busy()) {
            return null;
        }
        if (view.local().server() == Local.Server.Stopped) {
            // One that is terminating has stopped on purpose, perhaps with all of its standbys.
            boolean worthIt = !view.terminating()
                    && !view.local().recoversQuickly()
                    && view.settings().automatic()
                    && electable(view, record);
            return worthIt
                    ? view.ballot(
                            Kind.Failover,
                            "PostgreSQL crashed on " + view.name() + " with much WAL to replay.",
                            null,
                            null)
                    : null;
        }
        ElectionRequest request = view.request();
        if (request != null && request.kind() == Kind.Switchover) {
            return successors(view, record)
                            .anyMatch(successor -> successor.instance().equals(request.target()))
                    ? view.ballot(
                            Kind.Switchover,
                            "A switchover to " + request.target() + " was requested.",
                            request.target(),
                            request.operation())
                    : null;
        }
        boolean automatic = view.settings().automatic();
        if (view.lease().api() == Status.Api.Lost) {
            Stream<Status> connected =
                    successors(view, record).filter(successor -> automatic && successor.api() == Status.Api.Steady);
            return handOver(view, connected, " cannot reach the API server, and its standbys can.");
        }
        if (view.terminating()) {
            return handOver(
                    view,
                    successors(view, record).filter(successor -> automatic && outlives(view, successor)),
                    " is shutting down.");
        }
        return view.settings().leaving().contains(view.name())
                ? handOver(view, successors(view, record), " is being removed.")
                : null;
    }

    /** The voters that could take over now, the furthest first. */
    static Stream<Status> successors(View view, ElectionRecord record) {
        Local.Leading leading = view.local().leading();
        if (leading == null) {
            return Stream.empty();
        }
        return record.quorum().voters().stream()
                .filter(leading.replayed()::containsKey)
                .sorted(Comparator.comparingLong(voter -> -leading.replayed().getOrDefault(voter, 0L)))
                .flatMap(voter -> Optional.ofNullable(view.responsive(voter, record.term())).stream())
                .filter(Status::willing);
    }

    private static boolean outlives(View view, Status successor) {
        View.Peer peer = view.peers().get(successor.instance());
        return peer != null && peer.askedAt() >= view.now() - view.terminatingFor() + TOGETHER;
    }

    private static @Nullable Ballot handOver(View view, Stream<Status> successors, String because) {
        return successors
                .findFirst()
                .map(successor -> view.ballot(Kind.Switchover, view.name() + because, successor.instance(), null))
                .orElse(null);
    }

    private static boolean electable(View view, ElectionRecord record) {
        long answering = record.quorum().voters().stream()
                .filter(voter -> view.responsive(voter, record.term()) != null)
                .count();
        return answering
                        >= Math.max(
                                record.quorum().reportsNeeded(), record.quorum().acks() + 1)
                && view.lease().api() != Status.Api.Lost;
    }
}
