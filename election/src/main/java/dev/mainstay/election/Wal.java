package dev.mainstay.election;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The write-ahead log that an instance holds.
 *
 * @param forks where it left each earlier timeline
 * @param newestTimeline the highest timeline that the instance has heard of, which may be beyond its own
 */
public record Wal(List<Position> forks, Position end, int newestTimeline) {

    public boolean contains(Position position) {
        for (Position fork : forks) {
            if (covers(fork, position)) {
                return true;
            }
        }
        return covers(end, position);
    }

    /** The same log, as far as that LSN. */
    Wal upTo(long lsn) {
        List<Position> passed =
                forks.stream().takeWhile(fork -> fork.lsn() < lsn).toList();
        int timeline = passed.size() < forks.size() ? forks.get(passed.size()).timeline() : end.timeline();
        return new Wal(passed, new Position(timeline, Math.min(lsn, end.lsn())), newestTimeline);
    }

    /** The stretches of this log that the other lacks: for each timeline, the LSNs from and to. */
    public List<Stretch> notIn(Wal other) {
        var stretches = new ArrayList<Stretch>();
        long begin = 0;
        for (Position limit : limits()) {
            long shared = other.limits().stream()
                    .filter(theirs -> theirs.timeline() == limit.timeline() && stretches.isEmpty())
                    .mapToLong(Position::lsn)
                    .findFirst()
                    .orElse(begin);
            if (Math.max(begin, shared) < limit.lsn()) {
                stretches.add(new Stretch(limit.timeline(), Math.max(begin, shared), limit.lsn()));
            }
            begin = limit.lsn();
        }
        return stretches;
    }

    /** A part of one timeline. */
    public record Stretch(int timeline, long from, long to) {}

    private List<Position> limits() {
        return Stream.concat(forks.stream(), Stream.of(end)).toList();
    }

    /** Whether a primary's log has left the position aside. On its own timeline it may have grown since. */
    boolean lacksForEver(Position position) {
        return position.timeline() != end.timeline() && !contains(position);
    }

    private static boolean covers(Position limit, Position position) {
        return limit.timeline() == position.timeline() && limit.lsn() >= position.lsn();
    }
}
