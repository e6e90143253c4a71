package dev.mainstay.election;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;

/**
 * Steps 3 and 4: whether this instance has won.
 *
 * <p>Every acknowledged commit is at or below the floor, or on {@code acks} voters. So an instance has them all if it
 * contains the floor and is at least as far as the last primary, or as R voters where R + acks exceeds their number.
 * A voter that is still replaying counts by how far it has received, so only the winner has to finish.
 * Nothing else is needed for safety. Giving way to a better candidate is a courtesy with a time limit, so that one who
 * reports and then dies holds nobody up.
 */
final class Election {
    static final long PATIENCE = 2_000;

    /** One fenced instance's log. */
    record Report(Identity identity, Wal wal) {
        @Override
        public String toString() {
            return identity.instance() + ": " + wal.end();
        }
    }

    private Election() {}

    static Decision decide(View view, ElectionRecord record, Ballot ballot) {
        Identity me = view.local().identity();
        Wal mine = view.report();
        if (view.terminating() || view.lease().empty()) {
            return Decision.WAIT;
        }
        List<Report> reports = othersReports(view, record);
        if (me == null || mine == null) {
            return reports.isEmpty() ? explain(view, record, reports) : Decision.WAIT;
        }
        var own = new Report(me, mine);
        reports.addFirst(own);
        if (ballot.kind() == Ballot.Kind.Force && view.name().equals(ballot.target())) {
            return Force.decide(view, record, ballot, own, reports);
        }
        if (ballot.kind() == Ballot.Kind.Recovery) {
            List<String> awaited = MissingLease.awaited(view, record, reports);
            if (!awaited.isEmpty()) {
                return Decision.blocked(MissingLease.waitingFor(awaited));
            }
        }
        if (Asynchronous.applies(view, record)) {
            return Asynchronous.decide(view, record, ballot, own, reports);
        }
        if (!proves(record, own, reports, replaying(view, record))) {
            return explain(view, record, reports);
        }
        if (givesWay(view, record, ballot, own, reports, view.ages().phase())) {
            return Decision.WAIT;
        }
        return win(view, record, ballot, own, reports, record.quorum().without(me), newFloor(record, own, reports));
    }

    static Decision win(
            View view,
            ElectionRecord record,
            Ballot ballot,
            Report own,
            List<Report> reports,
            Quorum quorum,
            Position floor) {
        int highest =
                reports.stream().mapToInt(report -> report.wal.newestTimeline()).reduce(record.timeline(), Math::max);
        var outcome = new ElectionResult(
                record.term(),
                ballot,
                view.wallClock(),
                record.primary().instance(),
                view.name(),
                reports.stream().map(Report::toString).toList());
        // A winner that only relays begins no timeline.
        int timeline = record.writable() ? highest + 1 : highest;
        return view.write(record.withWinner(own.identity, quorum, floor, timeline, outcome));
    }

    /** Whether to let another go first, after having been able to win for so long. */
    static boolean givesWay(
            View view, ElectionRecord record, Ballot ballot, Report own, List<Report> reports, long waited) {
        if (waited >= (ballot.kind() == Ballot.Kind.Force ? Force.PATIENCE : PATIENCE)) {
            return false;
        }
        if (ballot.target() != null) {
            return !ballot.target().equals(view.name());
        }
        boolean bettered = reports.stream().anyMatch(report -> {
            Status answer = view.responsive(report.identity, record.term());
            return answer != null && answer.willing() && report.wal.end().beyond(own.wal.end());
        });
        boolean lastResort = !view.willing() || view.is(record.primary());
        return bettered || (lastResort && !view.alone());
    }

    /** Says what would allow an election, given the voters that have not been heard. */
    static String missing(ElectionRecord record, List<Identity> silent) {
        String primary = record.primary().instance();
        String needed = silent.isEmpty() || record.quorum().acks() == 0 ? primary : primary + " or " + names(silent);
        return "No standby can be shown to hold every acknowledged commit, so none is promoted until " + needed
                + " returns with its data. A forced Failover would accept the risk of losing commits.";
    }

    private static List<Report> othersReports(View view, ElectionRecord record) {
        var reports = new ArrayList<Report>();
        for (View.Peer peer : view.peers().values()) {
            Status status = peer.status();
            if (status.term() == record.term() && status.identity() != null && status.report() != null) {
                reports.add(new Report(status.identity(), status.report()));
            }
        }
        return reports;
    }

    /** How far each instance has received that is fenced, and has yet to report. */
    private static Map<Identity, Position> replaying(View view, ElectionRecord record) {
        var received = new HashMap<Identity, Position>();
        for (View.Peer peer : view.peers().values()) {
            Status status = peer.status();
            if (status.term() == record.term() && status.identity() != null && status.received() != null) {
                received.put(status.identity(), status.received());
            }
        }
        return received;
    }

    private static boolean proves(
            ElectionRecord record, Report candidate, List<Report> reports, Map<Identity, Position> replaying) {
        if (!candidate.wal.contains(record.floor())) {
            return false;
        }
        var covered = new ArrayList<Identity>();
        for (Report report : reports) {
            // A log without the floor is short of it, or strayed before it, so it has no commit that the floor lacks.
            if (!report.wal.end().beyond(candidate.wal.end()) || !report.wal.contains(record.floor())) {
                covered.add(report.identity);
            }
        }
        // Only a voter's own position becomes the floor, and so covers the commits of those who gave no report.
        boolean isVoter = record.quorum().voters().contains(candidate.identity);
        int voters = 0;
        for (Identity voter : record.quorum().voters()) {
            Position received = replaying.get(voter);
            if (covered.contains(voter) || (isVoter && received != null && !received.beyond(candidate.wal.end()))) {
                voters++;
            }
        }
        return covered.contains(record.primary()) || voters >= record.quorum().reportsNeeded();
    }

    /**
     * A winner that was a voter takes its commits out of the voters' hands, so the floor must cover them. Any other's
     * own position may be on no second disk, and as a floor would make it irreplaceable for nothing.
     */
    private static Position newFloor(ElectionRecord record, Report own, List<Report> reports) {
        boolean wasVoter = record.quorum().voters().contains(own.identity);
        return reports.stream()
                .filter(report -> wasVoter || !report.identity.equals(own.identity))
                .map(report -> report.wal.end())
                .filter(own.wal::contains)
                .reduce(record.floor(), Position::max);
    }

    static Decision explain(View view, ElectionRecord record, List<Report> reports) {
        // Replay ends by itself, so a forced Failover must not be offered in its place.
        if (view.ages().phase() < PATIENCE || view.local().received() != null) {
            return Decision.WAIT;
        }
        Map<Identity, Position> replaying = replaying(view, record);
        for (Identity replayer : replaying.keySet()) {
            if (view.responsive(replayer, record.term()) != null) {
                return Decision.WAIT;
            }
        }
        for (Report report : reports) {
            if (proves(record, report, reports, replaying)) {
                return Decision.WAIT;
            }
        }
        return Decision.blocked(obstacle(record, reports));
    }

    private static String obstacle(ElectionRecord record, List<Report> reports) {
        var silent = new ArrayList<>(record.quorum().voters());
        boolean floorHeld = false;
        for (Report report : reports) {
            silent.remove(report.identity);
            floorHeld |= report.wal.contains(record.floor());
        }
        String missing = missing(record, silent);
        return floorHeld ? missing : "No instance that answers has the WAL up to " + record.floor() + ". " + missing;
    }

    private static String names(List<Identity> identities) {
        var names = new LinkedHashSet<String>();
        identities.forEach(identity -> names.add(identity.instance()));
        return String.join(" or ", names);
    }
}
