package dev.mainstay.election;

import java.util.List;
import java.util.Objects;

/** A cluster of which nobody knows a record. */
final class Bootstrap {
    private Bootstrap() {}

    static Decision decide(View view) {
        if (!view.lease().empty() || view.local().busy()) {
            return Decision.WAIT;
        }
        if (!view.lease().bootstrap()) {
            return Decision.blocked(
                    "The Lease has no record and no instance remembers one, yet the cluster has held data."
                            + " Nothing is initialized, so that a lost database is not mistaken for an empty one.");
        }
        if (!MissingLease.unaware(view).isEmpty()) {
            return Decision.WAIT;
        }
        Identity me = view.local().identity();
        if (me != null) {
            return view.write(firstRecord(view, me));
        }
        // One that has only just become the first may have missed that its predecessor began the cluster.
        boolean first = view.settings().staying().indexOf(view.name()) == 0
                && view.lease().markCurrent();
        boolean allBlank = view.settings().members().stream().allMatch(view::isEmpty);
        return first && allBlank ? Decision.act(new Action.Initialize()) : Decision.WAIT;
    }

    /** With acks but no voter yet, a synchronous cluster acknowledges nothing until its first standby streams. */
    static ElectionRecord firstRecord(View view, Identity primary) {
        var quorum = new Quorum(List.of(), view.settings().wantsAcks() ? 1 : 0);
        // Data that was restored from a backup begins on a later timeline.
        Position origin = Objects.requireNonNull(view.local().origin());
        Side seed = view.settings().link().seed();
        Side side = seed != null && seed.writable() ? seed.beginningAt(origin.timeline()) : seed;
        return new ElectionRecord(
                1, 1, view.local().system(), primary, null, quorum, origin, origin.timeline(), List.of(), side);
    }
}
