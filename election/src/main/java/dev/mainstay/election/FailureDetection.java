package dev.mainstay.election;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Step 1: when a standby starts an election. No promise rests on this, only how soon writes resume. */
final class FailureDetection {
    /** A primary whose agent answers may be starting, which for so long is no cause for alarm. */
    private static final long SLOW_START = 30_000;

    private FailureDetection() {}

    static Decision decide(View view, ElectionRecord record) {
        String primary = record.primary().instance();
        Status answer = view.responsive(record.primary(), record.term());
        if (answer != null && answer.resignation() != null && mayFollow(view, answer.resignation())) {
            return view.raiseTerm(record, answer.resignation());
        }
        if (!suspects(view, record)) {
            return Decision.WAIT;
        }
        if (!view.settings().automatic()) {
            return Decision.blocked(
                    "The primary " + primary + " has failed, and the Failover policy is not Automatic.");
        }
        var agreeing = new ArrayList<Identity>();
        var others = new ArrayList<Identity>();
        for (Identity voter : record.quorum().voters()) {
            (agrees(view, record, voter) ? agreeing : others).add(voter);
        }
        int needed = Asynchronous.applies(view, record) ? 1 : record.quorum().reportsNeeded();
        if (agreeing.size() < needed || !view.belongsTo(record)) {
            if (answer != null && view.ages().silence() < SLOW_START) {
                return Decision.WAIT;
            }
            return Decision.blocked("The primary " + primary + " has failed. " + Election.missing(record, others));
        }
        String cause = lostItsData(view, record)
                ? primary + " lost its data."
                : primary + " gave " + witnesses(view, agreeing) + " no healthy answer for "
                        + view.settings().failoverAfter() + " ms.";
        return view.raiseTerm(record, view.ballot(Ballot.Kind.Failover, cause, null, null));
    }

    static boolean suspects(View view, ElectionRecord record) {
        return !record.electing()
                && !view.leads(record)
                && (view.ages().silence() >= view.settings().failoverAfter() || lostItsData(view, record));
    }

    private static boolean mayFollow(View view, Ballot resignation) {
        return resignation.kind() == Ballot.Kind.Switchover || view.settings().automatic();
    }

    private static boolean lostItsData(View view, ElectionRecord record) {
        if (record.primary().instance().equals(view.name())) {
            return !view.is(record.primary());
        }
        Status answer = view.responsive(record.primary().instance());
        return answer != null
                && answer.term() == record.term()
                && !record.primary().equals(answer.identity());
    }

    private static boolean agrees(View view, ElectionRecord record, Identity voter) {
        Status answer = view.responsive(voter, record.term());
        return view.is(voter) || (answer != null && answer.suspects());
    }

    private static String witnesses(View view, List<Identity> agreeing) {
        return agreeing.isEmpty()
                ? view.name()
                : agreeing.stream().map(Identity::instance).collect(Collectors.joining(" and "));
    }
}
