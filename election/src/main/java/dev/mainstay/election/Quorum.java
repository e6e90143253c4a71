package dev.mainstay.election;

import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;

/** A commit is acknowledged once {@code acks} of the voters have flushed it. With fewer voters than that, none is. */
public record Quorum(List<Identity> voters, int acks) {
    private static final Comparator<Identity> BY_NAME =
            Comparator.comparing(Identity::instance).thenComparing(Identity::mark);

    public static final Quorum NONE = new Quorum(List.of(), 0);

    public Quorum {
        var distinct = new TreeSet<>(BY_NAME);
        distinct.addAll(voters);
        voters = List.copyOf(distinct);
    }

    /** The rule under which a commit satisfies both. */
    Quorum strictest(Quorum other) {
        return equals(other)
                ? this
                : new Quorum(voters.stream().filter(other.voters::contains).toList(), Math.max(acks, other.acks));
    }

    /** The rule that every commit of either satisfies. */
    Quorum loosest(Quorum other) {
        return new Quorum(Stream.concat(voters.stream(), other.voters.stream()).toList(), Math.min(acks, other.acks));
    }

    Quorum without(Identity voter) {
        return new Quorum(voters.stream().filter(other -> !other.equals(voter)).toList(), acks);
    }

    /** So many voters include a holder of every commit, and leave too few to acknowledge another. */
    int reportsNeeded() {
        return voters.size() - acks + 1;
    }
}
