package dev.mainstay.agent.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.agent.testing.PostgresServer;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrimaryArchiverTest {
    private static final Instant ASKED = Instant.parse("2027-01-01T00:00:00Z");

    /** Without archive_mode nothing waits, so a segment counts as archived once it is closed. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMarkIsDoneOnlyOnceTheMomentOfItsRequestCanBeRestored(boolean busy) throws Exception {
        try (var server = PostgresServer.start(17, "autovacuum = off");
                var session = server.session("postgres")) {
            var archiver = new PrimaryArchiver(session, server.data().resolve("pg_wal"), _ -> false);
            Instant now = ASKED;
            Instant restorable = Instant.EPOCH;
            while (!archiver.mark("restore", now)) {
                now = now.plusMillis(300);
                assertThat(now).isBefore(ASKED.plusSeconds(3));
                if (busy) {
                    session.execute("select pg_logical_emit_message(true, '', '')");
                }
                archiver.sample(now);
                var note = archiver.dueNote();
                note.ifPresent(archiver::noted);
                restorable = note.flatMap(PrimaryArchiver.Note::through).orElse(restorable);
            }

            assertThat(restorable).isAfterOrEqualTo(ASKED);
        }
    }
}
