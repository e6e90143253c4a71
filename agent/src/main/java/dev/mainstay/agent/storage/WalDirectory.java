package dev.mainstay.agent.storage;

import dev.mainstay.agent.system.Disk;
import dev.mainstay.election.Position;
import dev.mainstay.election.Wal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The segments and timeline history files in pg_wal. */
public record WalDirectory(Path path) {
    private static final Pattern SEGMENT = Pattern.compile("[0-9A-F]{24}");
    private static final Pattern HISTORY = Pattern.compile("[0-9A-F]{8}\\.history");
    public static final long SEGMENT_SIZE = 16 << 20;

    public static String format(long lsn) {
        return "%X/%X".formatted(lsn >>> 32, lsn & 0xFFFFFFFFL);
    }

    public static long parse(String lsn) {
        int slash = lsn.indexOf('/');
        return Long.parseLong(lsn, 0, slash, 16) << 32 | Long.parseLong(lsn, slash + 1, lsn.length(), 16);
    }

    public Wal upTo(Position end) throws IOException {
        return new Wal(forks(end.timeline()), end, newestTimeline());
    }

    public int newestTimeline() throws IOException {
        return timelines(HISTORY).max().orElse(1);
    }

    public long oldestLsn() throws IOException {
        return names(SEGMENT).mapToLong(WalDirectory::start).min().orElse(0);
    }

    /**
     * Makes a promotion choose this timeline: PostgreSQL takes the first number that has no history file. Standbys ask
     * for every file below it too, so those of ancestors, which a copy lacks, get their true content.
     */
    public void reserveBelow(int timeline, List<Position> forks) throws IOException {
        for (int skipped = 2; skipped < timeline; skipped++) {
            int number = skipped;
            if (!Files.exists(history(number))) {
                boolean ancestor = forks.stream().anyMatch(fork -> fork.timeline() == number);
                Disk.store(
                        history(number),
                        forks.stream()
                                .filter(fork -> ancestor && fork.timeline() < number)
                                .map(fork -> fork.timeline() + "\t" + format(fork.lsn())
                                        + "\tno recovery target specified\n")
                                .collect(Collectors.joining()));
            }
        }
    }

    /**
     * Before a promotion, marks as done the segments that this log does not hold to their end. A standby lists each
     * timeline's last one as ready, with whatever its recycled file held after the last record. Archived, it would clash
     * with another instance's copy, as would the .partial file that this prevents. The next timeline repeats its records.
     */
    public void exemptUnfinishedFromArchiving(Wal wal) throws IOException {
        for (String name : names(SEGMENT).toList()) {
            if (wal.contains(new Position(Integer.parseInt(name, 0, 8, 16), start(name) + SEGMENT_SIZE))) {
                continue;
            }
            Path ready = path.resolve("archive_status/" + name + ".ready");
            Path done = ready.resolveSibling(name + ".done");
            boolean preallocated = start(name) >= wal.end().lsn();
            if (Files.exists(ready)) {
                Disk.rename(ready, done);
            } else if (!preallocated && !Files.exists(done)) {
                Disk.store(done, "");
            }
        }
    }

    /** A standby aims for the newest history file, and fails to start if that is empty or of a line that it has left. */
    public void forgetTimelinesWithoutWal() throws IOException {
        int highest = timelines(SEGMENT).max().orElse(Integer.MAX_VALUE);
        for (int timeline :
                timelines(HISTORY).filter(number -> number > highest).toArray()) {
            Disk.delete(history(timeline));
        }
    }

    private List<Position> forks(int timeline) throws IOException {
        return Disk.read(history(timeline))
                .orElse("")
                .lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .map(line -> line.split("[\\s/]+", 4))
                .map(fields -> new Position(
                        Integer.parseInt(fields[0]),
                        Long.parseLong(fields[1], 16) << 32 | Long.parseLong(fields[2], 16)))
                .toList();
    }

    private static long start(String segment) {
        return (Long.parseLong(segment, 8, 16, 16) << 32) + Long.parseLong(segment, 16, 24, 16) * SEGMENT_SIZE;
    }

    private Path history(int timeline) {
        return path.resolve("%08X.history".formatted(timeline));
    }

    private IntStream timelines(Pattern kind) throws IOException {
        return names(kind).mapToInt(name -> Integer.parseInt(name, 0, 8, 16));
    }

    private Stream<String> names(Pattern kind) throws IOException {
        return Disk.names(path).stream().filter(kind.asMatchPredicate());
    }
}
