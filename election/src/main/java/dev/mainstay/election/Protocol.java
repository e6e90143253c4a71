package dev.mainstay.election;

import dev.mainstay.election.Local.Server;
import dev.mainstay.election.Local.Task;

/** The whole protocol as one function from what an agent knows to what it does next. docs/failover.md explains it. */
final class Protocol {
    private Protocol() {}

    static Decision decide(View view) {
        ElectionRecord record = view.lease().record();
        if (mustHalt(view)) {
            return Decision.act(new Action.Halt());
        }
        if (view.terminating()) {
            return terminate(view);
        }
        if (record == null) {
            return requested(view).and(Bootstrap.decide(view));
        }
        if (view.local().identity() != null && !view.belongsTo(record)) {
            return Decision.WAIT;
        }
        Decision lease = view.lease().empty() ? MissingLease.decide(view, record) : Decision.WAIT;
        return requested(view).and(lease).and(byRole(view, record));
    }

    private static Decision byRole(View view, ElectionRecord record) {
        Ballot ballot = record.ballot();
        if (ballot != null) {
            return Standby.fence(view).and(Election.decide(view, record, ballot));
        }
        return view.leads(record)
                ? Primary.decide(view, record)
                : Standby.follow(view, record).and(FailureDetection.decide(view, record));
    }

    private static boolean mustHalt(View view) {
        Local local = view.local();
        ElectionRecord record = view.lease().record();
        if (local.task() == Task.Seeding) {
            long begunInTerm = local.upstream() == null ? 0 : local.upstream().term();
            return view.terminating() || begunInTerm != (record == null ? 0 : record.term());
        }
        if (local.server() == Server.Primary) {
            return record == null
                    || !Fencing.mayServe(view, record)
                    || local.reign() == null
                    || local.reign().term() != record.term();
        }
        return local.server() != Server.Stopped && local.identity() == null;
    }

    private static Decision requested(View view) {
        ElectionRequest request = view.request();
        ElectionRecord record = view.lease().record();
        if (request == null || request.kind() == Ballot.Kind.Switchover) {
            return Decision.WAIT;
        }
        if (request.kind() == Ballot.Kind.Force) {
            return Force.begin(view, request);
        }
        if (record == null || record.electing()) {
            return Decision.WAIT;
        }
        String target = request.target().isEmpty() ? null : request.target();
        return view.raiseTerm(
                record, view.ballot(Ballot.Kind.Failover, "An election was requested.", target, request.operation()));
    }

    /** A primary that has stepped down stays until the election ends, since its report may be needed. */
    private static Decision terminate(View view) {
        Local local = view.local();
        ElectionRecord record = view.lease().record();
        if (record != null && view.resignation() != null) {
            return Primary.decide(view, record);
        }
        boolean mayHandOver = local.leading() != null && !view.alone();
        if (local.busy() || (mayHandOver && view.terminatingFor() < StepDown.LAST_ROUND)) {
            return Decision.WAIT;
        }
        if (local.server() != Server.Stopped) {
            return Decision.act(new Action.Stop());
        }
        boolean needed = record != null
                && view.report() != null
                && view.is(record.primary())
                && view.ages().phase() < StepDown.PATIENCE;
        return needed ? Decision.WAIT : Decision.act(new Action.Exit());
    }
}
