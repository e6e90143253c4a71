package dev.mainstay.election;

import java.util.Comparator;
import java.util.Locale;

/** A place in the write-ahead log. A later timeline is further, whatever its LSN. */
public record Position(int timeline, long lsn) implements Comparable<Position> {
    private static final Comparator<Position> ORDER =
            Comparator.comparingInt(Position::timeline).thenComparingLong(Position::lsn);

    @Override
    public int compareTo(Position other) {
        return ORDER.compare(this, other);
    }

    boolean beyond(Position other) {
        return compareTo(other) > 0;
    }

    Position max(Position other) {
        return beyond(other) ? this : other;
    }

    @Override
    public String toString() {
        String halves = Long.toHexString(lsn >>> 32) + "/" + Long.toHexString(lsn & 0xFFFFFFFFL);
        return "timeline " + timeline + ", LSN " + halves.toUpperCase(Locale.ROOT);
    }
}
