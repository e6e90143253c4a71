package dev.mainstay.election;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps how long things have been as they are. */
final class Timers {
    /** Steps come several times a second. A longer gap means that this agent stood still, not the primary. */
    private static final long LONGEST_STEP = 1_000;

    private static final long VOTER_DEAD_AFTER = 15_000;
    private static final Phase NO_RECORD = new Phase(-1, false, false);

    /**
     * How long ago each thing happened.
     *
     * @param phase an election began or ended, or the cluster began or ceased to be writable
     * @param silence the primary gave a healthy answer, not counting the time that this agent was not listening
     * @param health the primary was last silent for more than a moment
     * @param server the server started, stopped, changed its upstream, or began or ceased to stream
     */
    record Ages(long phase, long silence, long health, long server) {}

    private final Since phase = new Since();
    private final Since server = new Since();
    private final Map<Identity, Long> voterSeenAt = new HashMap<>();
    private long healthyAt;
    private long healthySince;
    private long steppedAt;

    Timers(long now) {
        healthyAt = now;
        healthySince = now;
        steppedAt = now;
    }

    void primaryWasHealthy(long now) {
        if (now - healthyAt > LONGEST_STEP) {
            healthySince = now;
        }
        healthyAt = now;
    }

    Ages step(long now, @Nullable ElectionRecord record, Local local) {
        if (now - steppedAt > LONGEST_STEP) {
            healthyAt = Math.min(now, healthyAt + now - steppedAt);
        }
        steppedAt = now;
        long phaseAge = phase.age(
                record == null ? NO_RECORD : new Phase(record.term(), record.electing(), record.writable()), now);
        long serverAge = server.age(new Activity(local.server(), local.upstream(), local.streaming()), now);
        return new Ages(phaseAge, Math.min(phaseAge, now - healthyAt), now - healthySince, serverAge);
    }

    /** The voters that this primary has missed for long, while it was fit to see them. */
    Set<Identity> deadVoters(long now, @Nullable ElectionRecord record, Local.@Nullable Leading leading) {
        if (record == null || leading == null) {
            voterSeenAt.clear();
            return Set.of();
        }
        List<Identity> voters = record.quorum().voters();
        voterSeenAt.keySet().retainAll(voters);
        var dead = new HashSet<Identity>();
        for (Identity voter : voters) {
            if (leading.replayed().containsKey(voter)) {
                voterSeenAt.put(voter, now);
            } else if (now - voterSeenAt.computeIfAbsent(voter, _ -> now) > VOTER_DEAD_AFTER) {
                dead.add(voter);
            }
        }
        return dead;
    }

    private record Phase(long term, boolean electing, boolean writable) {}

    private record Activity(Local.Server server, Local.@Nullable Upstream upstream, boolean streaming) {}

    private static final class Since {
        private @Nullable Object value;
        private long changedAt;

        long age(Object current, long now) {
            if (!Objects.equals(value, current)) {
                value = current;
                changedAt = now;
            }
            return now - changedAt;
        }
    }
}
