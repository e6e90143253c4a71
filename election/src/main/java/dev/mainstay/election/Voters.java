package dev.mainstay.election;

import dev.mainstay.election.Local.Leadership;
import dev.mainstay.election.Local.Leading;
import java.util.ArrayList;
import java.util.Collections;

/**
 * How the primary changes the quorum. Elections go by the record, so the server's quorum must be at least as strict as
 * that of any record that is in the Lease or may yet land there. It is therefore loosened in the record first, and
 * tightened on the server first; the record follows with a floor that covers what the looser rule acknowledged.
 */
final class Voters {
    private Voters() {}

    static Decision decide(View view, ElectionRecord record, Leadership reign, Leading leading) {
        if (!view.lease().writable() || view.lease().empty() || view.lease().api() == Status.Api.Lost) {
            return Decision.WAIT;
        }
        Quorum recorded = record.quorum();
        Quorum wanted = wanted(view, record, leading);
        Quorum permitted = view.lease().ownWrite() ? recorded : reign.quorum().strictest(recorded);
        Quorum enforced = permitted.strictest(wanted);
        if (!enforced.equals(reign.quorum())) {
            return Decision.act(new Action.Enforce(new Leadership(reign.term(), enforced, record.writable())));
        }
        if (!enforced.equals(wanted)) {
            // Written even if it is no change, since a successful write shuts out any earlier one that is still on its
            // way.
            return view.write(record.withQuorum(recorded.loosest(wanted), record.floor()));
        }
        Position barrier = leading.barrier();
        if (recorded.equals(wanted) || barrier == null || holders(wanted, leading, barrier) < wanted.acks()) {
            return Decision.WAIT;
        }
        return view.write(record.withQuorum(
                wanted, wanted.acks() == 0 ? record.floor() : record.floor().max(barrier)));
    }

    static long holders(Quorum quorum, Leading leading, Position position) {
        long holders = 0;
        for (Identity voter : quorum.voters()) {
            holders += holds(leading, voter, position) ? 1 : 0;
        }
        return holders;
    }

    /** A standby that streams is on the primary's history, so its LSN alone tells. */
    private static boolean holds(Leading leading, Identity standby, Position position) {
        return leading.replayed().getOrDefault(standby, -1L) >= position.lsn();
    }

    private static Quorum wanted(View view, ElectionRecord record, Leading leading) {
        Quorum recorded = record.quorum();
        var voters = new ArrayList<>(recorded.voters());
        voters.removeIf(voter -> !keeps(view, voter));
        int kept = voters.size();
        for (Identity standby : leading.replayed().keySet()) {
            if (!voters.contains(standby) && mayJoin(view, record, leading, standby)) {
                voters.add(standby);
            }
        }

        if (!view.settings().wantsAcks()) {
            return new Quorum(voters, 0);
        }
        if (recorded.acks() > 0
                && Collections.disjoint(voters, leading.replayed().keySet())) {
            // With nobody to take their place, the voters that might return are all that writes can hope for.
            return recorded;
        }
        // Half of the voters balances the losses that writes survive against those that an election survives.
        return new Quorum(voters, kept == 0 ? Math.min(recorded.acks(), 1) : Math.max(1, kept / 2));
    }

    private static boolean mayJoin(View view, ElectionRecord record, Leading leading, Identity standby) {
        return view.settings().stays(standby.instance())
                && holds(leading, standby, record.floor())
                && view.responsive(standby, record.term()) != null;
    }

    private static boolean keeps(View view, Identity voter) {
        Status answer = view.responsive(voter.instance());
        boolean replaced = answer != null && !voter.equals(answer.identity());
        return view.settings().stays(voter.instance())
                && !replaced
                && !view.deadVoters().contains(voter);
    }
}
