package dev.mainstay.election;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Everything that one decision rests on.
 *
 * @param now this agent's monotonic clock, which is never compared with another's
 * @param wallClock for evidence only
 * @param peers in the order of their names
 * @param report this instance's report in the election under way
 * @param resignation the election that this primary is stepping down for
 * @param writesHeld another cluster has superseded this one, or may have and is yet to be asked
 * @param terminatingFor how long ago the pod's deletion began; negative if it has not
 */
record View(
        String name,
        long now,
        long wallClock,
        ElectionSettings settings,
        Local local,
        LeaseTracker.State lease,
        Map<String, Peer> peers,
        Timers.Ages ages,
        Set<Identity> deadVoters,
        @Nullable Wal report,
        @Nullable ElectionRequest request,
        @Nullable Ballot resignation,
        boolean writesHeld,
        long terminatingFor) {
    static final long LONG_AGO = Long.MIN_VALUE / 2;

    private static final long RESPONSIVE_FOR = 2_500;

    /** A peer's last answer, which was true at some time between the question and its arrival. */
    record Peer(Status status, long askedAt, long answeredAt) {}

    List<String> otherMembers() {
        var others = new ArrayList<>(settings.members());
        others.remove(name);
        return others;
    }

    boolean alone() {
        return settings.members().size() == (settings.members().contains(name) ? 1 : 0);
    }

    /** The instance's last answer, if that is recent. */
    @Nullable
    Status responsive(String instance) {
        Peer peer = peers.get(instance);
        return peer != null && now - peer.answeredAt <= RESPONSIVE_FOR ? peer.status : null;
    }

    /** Likewise, provided that the instance has that identity still, and is in the term. */
    @Nullable
    Status responsive(Identity identity, long term) {
        Status status = responsive(identity.instance());
        return status != null && status.term() == term && identity.equals(status.identity()) ? status : null;
    }

    /** Whether the member is known to have no data. */
    boolean isEmpty(String member) {
        if (member.equals(name)) {
            return local.identity() == null;
        }
        Status answer = responsive(member);
        return answer != null && answer.identity() == null;
    }

    boolean is(Identity identity) {
        return identity.equals(local.identity());
    }

    boolean leads(ElectionRecord record) {
        return !record.electing() && is(record.primary());
    }

    /** Whether this instance holds data of that cluster, as opposed to none or another's. */
    boolean belongsTo(ElectionRecord record) {
        return local.identity() != null && local.system().equals(record.system());
    }

    boolean terminating() {
        return terminatingFor >= 0;
    }

    boolean willing() {
        return !terminating() && settings.stays(name);
    }

    Ballot ballot(Ballot.Kind kind, String cause, @Nullable String target, @Nullable String operation) {
        return new Ballot(kind, cause, target, operation, name, wallClock);
    }

    Decision write(ElectionRecord record) {
        return lease.writable()
                ? new Decision(null, new LeaseSnapshot(lease.version(), record, false), null)
                : Decision.WAIT;
    }

    Decision raiseTerm(ElectionRecord record, Ballot ballot) {
        return lease.empty() ? Decision.WAIT : write(record.withBallot(record.term() + 1, ballot));
    }
}
