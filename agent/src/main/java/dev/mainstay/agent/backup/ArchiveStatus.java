package dev.mainstay.agent.backup;

import dev.mainstay.agent.system.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** PostgreSQL's own list of what it has not archived yet. */
final class ArchiveStatus {
    private static final String READY = ".ready";

    private ArchiveStatus() {}

    /** Segments, history files and backup labels, in the order in which they are to be archived. */
    static List<String> waitingFiles(Path walDirectory) throws IOException {
        return Disk.names(directory(walDirectory)).stream()
                .filter(name -> name.endsWith(READY))
                .map(name -> name.substring(0, name.length() - READY.length()))
                .sorted()
                .toList();
    }

    static Stream<WalSegment> waiting(Path walDirectory) throws IOException {
        return waitingFiles(walDirectory).stream().flatMap(name -> WalSegment.of(name).stream());
    }

    /**
     * Marks this history's segments before the open one as ready, if they have no status. One whose last bytes a crash or a
     * lost connection cut off has none. PostgreSQL would notice only when it recycles the file, and leave a gap until then.
     */
    static void markOverlooked(Path walDirectory, WalSegment open) throws IOException {
        String history = Disk.read(walDirectory.resolve("%08X.history".formatted(open.timeline())))
                .orElse("");
        Timelines timelines = Timelines.parse(open.timeline(), history);
        for (String name : Disk.names(walDirectory)) {
            Path ready = directory(walDirectory).resolve(name + READY);
            boolean finished = WalSegment.of(name)
                    .filter(it -> it.number() < open.number() && it.equals(timelines.segment(it.number())))
                    .isPresent();
            // In the order in which the archiver renames them.
            if (finished && !Files.exists(ready) && !Files.exists(ready.resolveSibling(name + ".done"))) {
                Disk.replace(ready, "");
            }
        }
    }

    static boolean waitsSince(Path walDirectory, String name, Instant time) {
        long since = directory(walDirectory).resolve(name + READY).toFile().lastModified();
        return since != 0 && since <= time.toEpochMilli();
    }

    private static Path directory(Path walDirectory) {
        return walDirectory.resolve("archive_status");
    }
}
