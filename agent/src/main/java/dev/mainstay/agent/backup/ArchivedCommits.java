package dev.mainstay.agent.backup;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Works out up to what time every commit is archived, from samples of a primary's transactions and WAL position.
 *
 * <p>The position alone would not do: an idle server still writes WAL, which never fills its segment.
 */
final class ArchivedCommits {
    /** A commit gets its time a moment before its place in the WAL. */
    static final Duration MARGIN = Duration.ofSeconds(1);

    private static final int MOST_STATES = 1000;

    /** A stretch of time in which no transaction ended. All that ended before it lie below the position. */
    private record State(String snapshot, long position, Instant from, Instant to) {}

    private final Deque<State> unarchived = new ArrayDeque<>();
    private @Nullable State archived;

    void sample(String snapshot, long position, Instant now) {
        State last = unarchived.isEmpty() ? archived : unarchived.getLast();
        if (last == null || !last.snapshot().equals(snapshot)) {
            if (unarchived.size() == MOST_STATES) {
                unarchived.removeLast();
            }
            unarchived.add(new State(snapshot, position, now, now));
        } else if (unarchived.isEmpty()) {
            archived = new State(snapshot, last.position(), last.from(), now);
        } else {
            unarchived.removeLast();
            unarchived.add(new State(snapshot, last.position(), last.from(), now));
        }
    }

    void archivedUpTo(long position) {
        while (!unarchived.isEmpty() && unarchived.getFirst().position() <= position) {
            archived = unarchived.removeFirst();
        }
    }

    Optional<Instant> through() {
        return Optional.ofNullable(archived).map(state -> state.to().minus(MARGIN));
    }

    Duration lag(Instant now) {
        return unarchived.isEmpty()
                ? Duration.ZERO
                : Duration.between(unarchived.getFirst().from(), now);
    }

    /** Whether a commit has been in the open segment, which begins here, for this long. */
    boolean waitsInOpenSegment(long segmentStart, Duration longest, Instant now) {
        return unarchived.stream()
                .anyMatch(state -> state.position() > segmentStart
                        && !state.from().plus(longest).isAfter(now));
    }
}
