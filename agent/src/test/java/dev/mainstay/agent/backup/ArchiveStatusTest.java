package dev.mainstay.agent.backup;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArchiveStatusTest {
    @Test
    void marksTheFinishedSegmentsOfThisHistoryThatHaveNoStatus(@TempDir Path wal) throws IOException {
        Files.createDirectory(wal.resolve("archive_status"));
        Files.writeString(wal.resolve("00000003.history"), "1\t0/40000A0\tno recovery target specified\n");
        for (String name : List.of(
                "000000010000000000000002",
                "archive_status/000000010000000000000002.done",
                "000000010000000000000003",
                "000000010000000000000004",
                "000000020000000000000004",
                "000000030000000000000004",
                "000000030000000000000005",
                "000000030000000000000006")) {
            Files.createFile(wal.resolve(name));
        }

        ArchiveStatus.markOverlooked(wal, new WalSegment(3, 5));

        assertThat(ArchiveStatus.waitingFiles(wal))
                .containsExactly("000000010000000000000003", "000000030000000000000004");
    }
}
