package dev.mainstay.election;

import dev.mainstay.election.Local.Server;
import dev.mainstay.election.Local.Upstream;
import org.jspecify.annotations.Nullable;

/** Steps 2 and 6: what every instance but the serving primary does with its server and its data. */
final class Standby {
    /** A fresh copy may need the primary's WAL before it answers at all. */
    private static final long RECOVERING_ALONE = 2_000;
    /** A standby that cannot stream from a healthy primary starts over, which finds out why. */
    private static final long STALLED_AFTER = 20_000;
    /** How long a stray waits for a voter to hold the floor, which would allow a rewind in place of a whole copy. */
    private static final long AWAIT_FLOOR = 10_000;

    private Standby() {}

    /** Step 2. The report comes only once the log can no longer grow. */
    static Decision fence(View view) {
        Local local = view.local();
        if (local.busy() || local.identity() == null) {
            return Decision.WAIT;
        }
        if (local.server() == Server.Stopped) {
            // A primary that stopped cleanly knows its log. Starting now would take the processor from its successor.
            boolean later = view.report() != null && view.ages().phase() < Election.PATIENCE / 2;
            return later ? Decision.WAIT : Decision.act(new Action.StartStandby());
        }
        return local.server() == Server.Standby && !local.isolated()
                ? Decision.act(new Action.Isolate())
                : Decision.WAIT;
    }

    static Decision follow(View view, ElectionRecord record) {
        Local local = view.local();
        if (local.busy()) {
            return Decision.WAIT;
        }
        Status.Source source = source(view, record);
        var named = new Upstream(record.term(), record.primary().instance(), true);
        if (local.identity() == null) {
            // With its data it has lost its memory. A copy of a deposed primary would hide that, should the Lease be
            // lost too.
            return source != null && view.lease().everConfirmed()
                    ? Decision.act(new Action.Copy(named, false))
                    : Decision.WAIT;
        }
        if (local.server() == Server.Stopped) {
            return Decision.act(new Action.StartStandby());
        }
        if (local.server() == Server.Recovering) {
            return source == null ? Decision.WAIT : recover(view, source, named);
        }
        if (named.equals(local.upstream())) {
            boolean stalled = source != null
                    && !local.streaming()
                    && Math.min(view.ages().server(), view.ages().health()) >= STALLED_AFTER;
            return stalled ? Decision.act(new Action.Stop()) : Decision.WAIT;
        }
        if (local.wal() == null || !local.isolated()) {
            return Decision.act(new Action.Isolate());
        }
        return source == null ? Decision.WAIT : join(view, record, local.wal(), source, named);
    }

    private static Decision recover(View view, Status.Source source, Upstream named) {
        // Without its name: nobody knows yet whether its log has strayed, so it must not acknowledge.
        var nameless = new Upstream(named.term(), named.instance(), false);
        if (!nameless.equals(view.local().upstream())) {
            return view.ages().server() >= RECOVERING_ALONE ? Decision.act(new Action.Follow(nameless)) : Decision.WAIT;
        }
        // It was rewound to a primary that was deposed before it had caught up.
        Position origin = view.local().origin();
        boolean hopeless = origin != null
                && source.wal().lacksForEver(origin)
                && view.ages().server() >= STALLED_AFTER;
        return hopeless ? Decision.act(new Action.Copy(named, !source.floorHeld())) : Decision.WAIT;
    }

    private static Decision join(View view, ElectionRecord record, Wal wal, Status.Source source, Upstream upstream) {
        // A relay may yet receive what this one has. Until then it could be promoted short of it, and be acknowledged.
        if (!record.writable() && wal.end().beyond(source.wal().end())) {
            return claimHandover(view, record, wal);
        }
        boolean strayed = source.wal().lacksForEver(wal.end());
        if (!strayed && wal.end().lsn() >= source.oldestLsn()) {
            return Decision.act(new Action.Follow(upstream));
        }
        if (source.floorHeld() || record.quorum().acks() == 0) {
            return Decision.act(strayed ? new Action.Rewind(upstream) : new Action.Copy(upstream, false));
        }
        // This may be the only other disk with every commit, so it stays whole until the copy is.
        boolean hopeful = view.ages().phase() < AWAIT_FLOOR
                && record.quorum().voters().stream().anyMatch(voter -> !view.is(voter));
        return hopeful ? Decision.WAIT : Decision.act(new Action.Copy(upstream, true));
    }

    /** A leader that is handing over receives no more WAL, and the other cluster may have followed this longer log. */
    private static Decision claimHandover(View view, ElectionRecord record, Wal wal) {
        Side side = record.side();
        if (side == null
                || side.role() != Side.Role.Yielding
                || !wal.contains(record.floor())
                || !view.settings().automatic()) {
            return Decision.WAIT;
        }
        String cause = view.name() + " has more of the WAL that is being handed over.";
        return view.raiseTerm(record, view.ballot(Ballot.Kind.Failover, cause, view.name(), null));
    }

    private static Status.@Nullable Source source(View view, ElectionRecord record) {
        Status primary = view.responsive(record.primary(), record.term());
        Status.Source source = primary == null ? null : primary.source();
        // It may be an answer from before the leader was promoted.
        return source != null && source.relays() && record.writable() ? null : source;
    }
}
