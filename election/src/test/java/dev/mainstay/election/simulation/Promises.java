package dev.mainstay.election.simulation;

import dev.mainstay.election.Identity;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Sees every acknowledgement and every promotion as it happens, and throws at the first that breaks a promise. */
final class Promises {
    /** An acknowledged commit is missing from a primary. */
    static final class LostCommit extends AssertionError {
        LostCommit(String message) {
            super(message);
        }
    }

    /** Of each term, the last promised commit; the earlier ones lie before it in any log. */
    private final TreeMap<Long, SimulatedWal.Entry> promised = new TreeMap<>();
    /** What the primary of each term began with. */
    private final TreeMap<Long, SimulatedWal> inherited = new TreeMap<>();

    private final Map<Long, Identity> primaries = new HashMap<>();
    private long acknowledged;
    private long staleAcknowledgements;

    void acknowledge(long term, SimulatedWal.Entry commit, boolean isPromised) {
        acknowledged++;
        if (inherited.lastKey() > term) {
            staleAcknowledgements++;
        }
        if (isPromised) {
            promised.merge(term, commit, (old, next) -> old.index() > next.index() ? old : next);
            inherited.tailMap(term, false).forEach((later, log) -> {
                if (!log.holds(commit)) {
                    throw new LostCommit("the primary of term " + term + " acknowledged " + commit
                            + ", which that of term " + later + " lacks");
                }
            });
        }
    }

    void beginWrites(long term, Identity primary, SimulatedWal log) {
        if (!primaries.computeIfAbsent(term, _ -> primary).equals(primary)) {
            throw new AssertionError("term " + term + " has two primaries");
        }
        inherited.putIfAbsent(term, log.copy());
        promised.headMap(term, true).forEach((earlier, commit) -> {
            if (!log.holds(commit)) {
                throw new LostCommit(primary + " leads term " + term + " without " + commit + " of term " + earlier);
            }
        });
    }

    void initialize() {
        if (!inherited.isEmpty()) {
            throw new AssertionError("initdb ran in a cluster that has held data");
        }
    }

    /** A person has accepted the loss of what was promised so far. */
    void release() {
        promised.clear();
    }

    /** A term that has left no trace in the Lease or on any disk may be forced a second time. */
    void forgetPrimariesExcept(List<Identity> existing) {
        primaries.values().retainAll(existing);
    }

    long acknowledged() {
        return acknowledged;
    }

    /** Those given after a successor began to accept writes. */
    long staleAcknowledgements() {
        return staleAcknowledgements;
    }
}
