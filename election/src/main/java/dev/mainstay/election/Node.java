package dev.mainstay.election;

import static java.util.stream.Collectors.joining;

import dev.mainstay.election.Local.Server;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One instance's part in the protocol. It does no I/O and reads no clock: its driver tells it what was heard, calls
 * {@link #step} several times a second and after any news, and carries out the answer. It is not thread-safe.
 */
public final class Node {
    private static final long REQUEST_LAPSES_AFTER = 30_000;
    /** How long an election is pursued at full speed. */
    private static final long URGENT_FOR = 3_000;
    /** How long a promotion counts as good health. */
    private static final long PROMOTION_LIMIT = 30_000;

    private static final long DEMOTION_LIMIT = 10_000;

    /** How long the shutdown of a primary that steps down counts as good health. Its agent cuts it short before that. */
    private static final long SHUTDOWN_LIMIT = 2_500;

    /**
     * The result of a step.
     *
     * @param record the driver must have this on disk before it carries out the decision or shows the status
     * @param leads whether the record makes this instance the primary, at which the -rw Service should point
     * @param grace if no step follows within this time, the watchdog must end the server
     * @param toPartners what linked clusters are to be told
     */
    public record Step(
            @Nullable ElectionRecord record,
            Decision decision,
            Status status,
            PollInterval pace,
            boolean leads,
            long grace,
            @Nullable SideStatus toPartners) {}

    private final String name;
    private final LeaseTracker lease;
    private final Timers timers;
    private final Map<String, View.Peer> peers = new TreeMap<>();
    private final Partners partners = new Partners();
    private long term;
    private @Nullable ElectionRequest request;
    private long requestedAt;
    private @Nullable Ballot resignation;
    private long resignedAt = View.LONG_AGO;
    private long ledAt = View.LONG_AGO;
    private long terminatingSince = Long.MAX_VALUE;
    private @Nullable View last;

    public Node(String name, @Nullable ElectionRecord remembered, long now) {
        this.name = name;
        lease = new LeaseTracker(remembered, now);
        timers = new Timers(now);
    }

    /** The answer to a consistent read of the Lease. */
    public void leaseRead(LeaseSnapshot snapshot, long askedAt, long now) {
        lease.read(snapshot, askedAt, now);
    }

    public void leaseWatched(LeaseSnapshot snapshot, long now) {
        lease.watched(snapshot, now);
    }

    public void leaseWritten(LeaseSnapshot result, long askedAt, long now) {
        lease.written(result, askedAt, now);
    }

    /** The write was refused, or had no answer and may still land. */
    public void leaseWriteFailed(long now) {
        lease.writeFailed(now);
    }

    public void peerAnswered(Status status, long askedAt, long now) {
        if (status.lease() != null) {
            lease.heard(status.lease(), now);
        }
        peers.put(status.instance(), new View.Peer(status, askedAt, now));
        ElectionRecord record = lease.record();
        if (record != null && status.healthy() && status.term() == record.term()) {
            timers.primaryWasHealthy(now);
        }
    }

    /** Takes the request up, or says why not. */
    public Optional<String> request(ElectionRequest wanted, long now) {
        Optional<String> refusal =
                last == null ? Optional.of("The agent is starting.") : ElectionRequests.refusal(last, wanted);
        if (refusal.isEmpty()) {
            request = wanted;
            requestedAt = now;
        }
        return refusal;
    }

    /** What a linked cluster has said. */
    public void partnerAnswered(SideStatus status, long now) {
        partners.heard(status, now);
    }

    /** Takes the request up, or says why not. */
    public Optional<String> promote(Promotion wanted) {
        return last == null ? Optional.of("The agent is starting.") : partners.request(last, wanted);
    }

    /** The pod is being deleted. */
    public void terminate(long now) {
        terminatingSince = Math.min(terminatingSince, now);
    }

    public Step step(ElectionSettings settings, Local local, long now, long wallClock) {
        ElectionRecord record = lease.record();
        forget(settings, record, local, now);
        ledAt = local.leading() == null ? ledAt : now;
        View view = view(settings, local, now, wallClock);
        if (record != null && view.leads(record) && resignation == null && now - resignedAt > 2 * StepDown.PATIENCE) {
            resignation = StepDown.reason(view, record);
            if (resignation != null) {
                resignedAt = now;
                request = null;
                view = view(settings, local, now, wallClock);
            }
        }
        last = view;
        Decision decision = Protocol.decide(view).and(partners.decide(view));
        if (decision.write() != null) {
            lease.beginWrite();
        }
        boolean leads = record != null && view.leads(record);

        return new Step(record, decision, status(view), pace(view), leads, Fencing.grace(view), partners.status(view));
    }

    private void forget(ElectionSettings settings, @Nullable ElectionRecord record, Local local, long now) {
        peers.keySet().retainAll(settings.members());
        if (record == null && last != null && !last.settings().staying().equals(settings.staying())) {
            lease.membersChanged(now);
        }
        if (record != null && record.term() != term) {
            term = record.term();
            resignation = null;
            resignedAt = View.LONG_AGO;
        }
        if (request != null && (request.term() != term || now - requestedAt > REQUEST_LAPSES_AFTER)) {
            request = null;
        }
        if (resignation != null && local.server() != Server.Stopped) {
            resignedAt = now;
        } else if (now - resignedAt > StepDown.PATIENCE) {
            resignation = null;
        }
    }

    private View view(ElectionSettings settings, Local local, long now, long wallClock) {
        ElectionRecord record = lease.record();
        boolean fenced =
                record != null && record.electing() && local.server() != Server.Primary && local.upstream() == null;
        // A standby that is busy may be about to follow a primary, and its log to grow.
        boolean reports = fenced
                && !(local.server() == Server.Standby && local.busy())
                && record != null
                && local.identity() != null
                && local.system().equals(record.system());
        return new View(
                name,
                now,
                wallClock,
                settings,
                local,
                lease.state(now),
                peers,
                timers.step(now, record, local),
                timers.deadVoters(now, record, local.leading()),
                reports ? local.wal() : null,
                request,
                resignation,
                partners.holdsWrites(settings.link(), record, now),
                now >= terminatingSince ? now - terminatingSince : -1);
    }

    private Status status(View view) {
        Local local = view.local();
        LeaseTracker.State state = view.lease();
        ElectionRecord record = state.record();
        Status.Source source = null;
        boolean changingRole = false;
        if (record != null
                && Fencing.mayServe(view, record)
                && local.reign() != null
                && local.reign().term() == term) {
            changingRole = local.task() == Local.Task.Promoting && view.ages().phase() < PROMOTION_LIMIT;
            // One that has handed over restarts as a standby, which no election would hasten.
            changingRole |= !record.writable() && view.ages().phase() < DEMOTION_LIMIT;
            // An election for its failure would forget whom the switchover was meant for.
            changingRole |=
                    resignation != null && local.server() == Server.Primary && view.now() - ledAt < SHUTDOWN_LIMIT;
            Local.Leading leading = local.leading();
            if (leading != null && local.wal() != null) {
                source = new Status.Source(
                        local.wal(),
                        leading.oldestLsn(),
                        Voters.holders(record.quorum(), leading, record.floor()) > 0,
                        local.server() != Server.Primary);
            }
        }
        return new Status(
                name,
                local.identity(),
                term,
                record == null ? null : new LeaseSnapshot(state.empty() ? null : state.version(), record, false),
                state.empty() ? state.version() : null,
                source != null || changingRole,
                source,
                record != null && FailureDetection.suspects(view, record),
                local.server() == Server.Stopped ? resignation : null,
                view.report(),
                record != null && record.electing() && view.belongsTo(record) ? local.received() : null,
                view.willing(),
                state.api());
    }

    private PollInterval pace(View view) {
        ElectionRecord record = view.lease().record();
        if (record == null || view.lease().empty()) {
            return PollInterval.Alert;
        }
        Local local = view.local();
        if (record.electing()) {
            return view.ages().phase() < URGENT_FOR ? PollInterval.Urgent : PollInterval.Alert;
        }
        if (view.leads(record)) {
            boolean settled = local.leading() != null
                    && view.lease().api() != Status.Api.Lost
                    && view.willing()
                    && !Fencing.restsOnLease(view, record);
            return settled && !lease.inDoubt() && request == null ? PollInterval.Calm : PollInterval.Alert;
        }
        long overdue = view.ages().silence() - view.settings().failoverAfter();
        boolean joining = local.wal() != null && view.ages().phase() < URGENT_FOR;
        if (joining || (overdue > -300 && overdue < URGENT_FOR)) {
            return PollInterval.Urgent;
        }
        Status primary = view.responsive(record.primary(), record.term());
        boolean well = primary != null
                && primary.healthy()
                && primary.emptyLease() == null
                && primary.api() != Status.Api.Lost
                && view.ages().silence() < 1_000;
        boolean needsLease =
                lease.inDoubt() || (local.identity() == null && !view.lease().everConfirmed());
        return well && request == null && !needsLease ? PollInterval.Calm : PollInterval.Alert;
    }
}
