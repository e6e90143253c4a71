package dev.mainstay.agent.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.agent.storage.WalDirectory;
import dev.mainstay.agent.testing.PostgresServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SegmentCopiesTest {
    @TempDir
    Path elsewhere;

    @ParameterizedTest
    @ValueSource(ints = {15, 17, 18})
    void mayDifferOnlyAfterASwitchRecord(int major) throws Exception {
        try (var server = PostgresServer.start(major, "wal_keep_size = 1GB", "autovacuum = off");
                var session = server.session("postgres")) {
            var copies = new SegmentCopies(server.programs());
            session.execute("select pg_switch_wal()");
            session.execute("create table public.rows as select generate_series(1, 1000)");
            var switched = session.row("select * from pg_walfile_name_offset(pg_switch_wal())");
            Path segment = server.data().resolve("pg_wal/" + switched.text(0));
            int end = (int) switched.number(1);

            assertThat(copies.haveSameRecords(segment, segment)).isTrue();
            for (int from : new int[] {end, end + 8192, (int) WalDirectory.SEGMENT_SIZE - 1}) {
                Path other = changedFrom(segment, from);
                assertThat(copies.haveSameRecords(segment, other))
                        .as("%d", from)
                        .isTrue();
                assertThat(copies.haveSameRecords(other, segment))
                        .as("%d", from)
                        .isTrue();
            }
            for (int from : new int[] {0, 30, end / 2, end - 24, end - 1}) {
                Path other = changedFrom(segment, from);
                assertThat(copies.haveSameRecords(segment, other))
                        .as("%d", from)
                        .isFalse();
                assertThat(copies.haveSameRecords(other, segment))
                        .as("%d", from)
                        .isFalse();
            }
            Path cutShort = Files.write(elsewhere.resolve("short"), Arrays.copyOf(Files.readAllBytes(segment), end));
            assertThat(copies.haveSameRecords(segment, cutShort)).isFalse();

            String next = session.row(
                            "select pg_walfile_name(pg_logical_emit_message(true, '', repeat('x', 17 << 20)) - (16 << 20))")
                    .text(0);
            Path full = segment.resolveSibling(next);
            assertThat(copies.haveSameRecords(full, changedFrom(full, (int) WalDirectory.SEGMENT_SIZE - 1)))
                    .isFalse();
        }
    }

    private Path changedFrom(Path segment, int offset) throws Exception {
        byte[] bytes = Files.readAllBytes(segment);
        Arrays.fill(bytes, offset, bytes.length, (byte) ~bytes[offset]);
        return Files.write(elsewhere.resolve(segment.getFileName()), bytes);
    }
}
