package dev.mainstay.election;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;

/**
 * A Lease that has lost its record. The primary serves on, as without the API server. Once every instance has seen the
 * loss and told what it remembers, the newest record goes back with an election in which all must report.
 */
final class MissingLease {
    /** A write may have landed unseen just before the loss, so the term after the newest known may be taken. */
    private static final int TERMS_SKIPPED = 2;

    /** A server that was rewound a moment ago cannot answer until it has had WAL from a primary. */
    private static final long AWAIT_REPORT = 30_000;

    private MissingLease() {}

    static Decision decide(View view, ElectionRecord record) {
        List<String> unaware = unaware(view);
        if (!unaware.isEmpty()) {
            return Decision.blocked(waitingFor(unaware));
        }
        List<String> lost = withoutData(view, record);
        if (!lost.isEmpty() && !canSpare(view, record, lost)) {
            // They may have held an election, and acknowledged commits, of which no trace is left.
            return Decision.blocked(
                    "The Lease was lost, and no data is left of " + String.join(" and ", lost)
                            + ", so nothing shows that the others hold every commit. A forced Failover would accept that risk.");
        }
        String primary = record.primary().instance();
        return rewrite(view, record, view.ballot(Ballot.Kind.Recovery, "The Lease was lost.", primary, null));
    }

    static Decision rewrite(View view, ElectionRecord record, Ballot ballot) {
        return view.write(record.withBallot(record.term() + TERMS_SKIPPED, ballot));
    }

    /** The members that have not told this one that they see the same empty Lease. */
    static List<String> unaware(View view) {
        var unaware = new ArrayList<>(view.otherMembers());
        unaware.removeIf(member -> {
            Status answer = view.responsive(member);
            return answer != null
                    && Objects.equals(answer.emptyLease(), view.lease().version());
        });
        return unaware;
    }

    /** The members whose report the election waits for. One may do without, if it is fenced but has none to give. */
    static List<String> awaited(View view, ElectionRecord record, List<Election.Report> reports) {
        var awaited = new ArrayList<>(view.otherMembers());
        reports.forEach(report -> awaited.remove(report.identity().instance()));
        Status only = awaited.size() == 1 ? view.responsive(awaited.getFirst()) : null;
        boolean excused = only != null
                && only.term() == record.term()
                && (only.identity() == null || view.ages().phase() >= AWAIT_REPORT);
        return excused ? List.of() : awaited;
    }

    /** The members that are empty, and the instances of the record that have been removed since. */
    private static List<String> withoutData(View view, ElectionRecord record) {
        List<String> members = view.settings().members();
        var known = new LinkedHashSet<>(members);
        known.add(record.primary().instance());
        record.quorum().voters().forEach(voter -> known.add(voter.instance()));
        known.removeIf(instance -> members.contains(instance) && !view.isEmpty(instance));
        return List.copyOf(known);
    }

    /**
     * One instance may have lost its data if no election can have ended without the knowledge of the others: it would have
     * needed the primary's report, or those of more voters than that one. The settings prove nothing, as they may be stale.
     */
    private static boolean canSpare(View view, ElectionRecord record, List<String> lost) {
        if (lost.size() > 1) {
            return false;
        }
        long lostVoters = record.quorum().voters().stream()
                .filter(voter -> lost.contains(voter.instance()))
                .count();
        return Asynchronous.applies(view, record)
                || (!record.electing()
                        && !lost.contains(record.primary().instance())
                        && lostVoters < record.quorum().reportsNeeded());
    }

    static String waitingFor(List<String> members) {
        return "The Lease was lost, and is rebuilt only once every instance has answered with its data. Waiting for "
                + String.join(" and ", members) + ". A forced Failover would go ahead without.";
    }
}
