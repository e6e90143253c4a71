package dev.mainstay.agent.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.agent.system.Disk;
import dev.mainstay.election.Position;
import dev.mainstay.election.Wal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WalDirectoryTest {
    private static final Position END = new Position(4, 0x1_05000000L);

    @TempDir
    Path path;

    private WalDirectory directory;

    /** As after a copy of a primary that went from timeline 1 through 3 to 4. */
    @BeforeEach
    void fill() throws IOException {
        directory = new WalDirectory(path);
        Files.writeString(
                path.resolve("00000004.history"),
                "1\t0/3000060\tno recovery target specified\n\n3\t1/A0\tat restore point \"a/b\"\n");
        Files.createFile(path.resolve("000000040000000100000004"));
        Files.createFile(path.resolve("000000030000000100000002.partial"));
    }

    @Test
    void aLogContainsItsAncestorsUpToTheirForks() throws IOException {
        Wal wal = directory.upTo(END);
        assertThat(wal.contains(new Position(3, 0x1_000000A0L))).isTrue();
        assertThat(wal.contains(new Position(3, 0x1_000000A1L))).isFalse();
        assertThat(wal.contains(new Position(2, 1))).isFalse();
        assertThat(directory.oldestLsn()).isEqualTo(0x1_04000000L);
    }

    @Test
    void reservingLeavesNoGapBelowTheTimeline() throws IOException {
        directory.reserveBelow(7, directory.upTo(END).forks());
        assertThat(path.resolve("00000002.history")).isEmptyFile();
        assertThat(path.resolve("00000003.history"))
                .content()
                .startsWith("1\t0/3000060\t")
                .hasLineCount(1);
        assertThat(directory.newestTimeline()).isEqualTo(6);
    }

    @Test
    void onlySegmentsThatTheLogFillsAreLeftToBeArchived() throws IOException {
        Path status = Files.createDirectory(path.resolve("archive_status"));
        List<String> before = List.of(
                "000000010000000000000002.ready",
                "000000010000000000000003.ready",
                "000000010000000000000004.ready",
                "000000020000000000000003.ready",
                "0000000300000000000000FF.ready",
                "000000030000000100000000",
                "000000040000000100000003",
                "000000040000000100000005",
                "000000040000000100000006");
        for (String name : before) {
            Files.createFile(path.resolve(name.substring(0, 24)));
            if (name.endsWith(".ready")) {
                Files.createFile(status.resolve(name));
            }
        }

        directory.exemptUnfinishedFromArchiving(directory.upTo(END));

        assertThat(Disk.names(status))
                .containsExactlyInAnyOrder(
                        "000000010000000000000002.ready",
                        "000000010000000000000003.done",
                        "000000010000000000000004.done",
                        "000000020000000000000003.done",
                        "0000000300000000000000FF.ready",
                        "000000030000000100000000.done");

        directory.exemptUnfinishedFromArchiving(directory.upTo(new Position(4, END.lsn() + 0xA0)));

        assertThat(Disk.names(status)).hasSize(7).contains("000000040000000100000005.done");
    }

    @Test
    void aPromotionThatNeverHappenedIsForgotten() throws IOException {
        directory.reserveBelow(7, directory.upTo(END).forks());
        directory.forgetTimelinesWithoutWal();
        assertThat(directory.newestTimeline()).isEqualTo(4);
    }
}
