package dev.mainstay.agent.backup;

import dev.mainstay.agent.storage.WalDirectory;
import dev.mainstay.agent.system.PostgresBinaries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Compares two instances' copies of a WAL segment.
 *
 * <p>A switch record ends a segment early, and the primary sends zeros for the rest. A standby that loses its connection
 * in between goes on with the next segment, and keeps what its recycled file held before. pgBackRest compares checksums, so
 * it would refuse that copy for ever.
 */
record SegmentCopies(PostgresBinaries programs) {
    /** True if they are equal up to the end of the WAL in them. The first must have the segment's name. */
    boolean haveSameRecords(Path segment, Path other) throws IOException, InterruptedException {
        long equalBytes = Files.mismatch(segment, other);
        if (equalBytes < 0) {
            return true;
        }
        long start = WalSegment.of(segment.toString()).orElseThrow().number() << WalSegment.SIZE_BITS;
        String end = "--end=" + WalDirectory.format(start + equalBytes);
        return Files.size(other) == WalDirectory.SEGMENT_SIZE
                && programs.run("pg_waldump", "--stats=record", "--rmgr=XLOG", end, segment.toString())
                        .output()
                        .contains("XLOG/SWITCH");
    }
}
