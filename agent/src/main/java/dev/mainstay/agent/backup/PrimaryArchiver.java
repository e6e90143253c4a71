package dev.mainstay.agent.backup;

import dev.mainstay.agent.sql.Session;
import dev.mainstay.agent.storage.WalDirectory;
import dev.mainstay.agent.system.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SequencedMap;
import java.util.function.Predicate;

/** A primary's part in archiving to one repository, for as long as it is primary and has the same archive. PostgreSQL pushes the WAL. */
final class PrimaryArchiver {
    /** Leaves half of the promised minute for noticing and pushing. */
    private static final Duration SWITCH_AFTER = Duration.ofSeconds(25);

    private static final Duration NOTE_EVERY = Duration.ofSeconds(30);
    private static final int MARKERS_KEPT = 32;

    /** The positions are read after the snapshot is taken. A segment is marked as waiting before it counts as flushed. */
    private static final String SAMPLE = """
            select pg_current_snapshot()::text, pg_current_wal_insert_lsn()::text, pg_current_wal_flush_lsn()::text,
                pg_walfile_name(pg_current_wal_lsn())""";

    /** Right after a switch, the insert position is behind the new segment's page header. */
    private static final int SEGMENT_HEADER = 40;

    private final Session session;
    private final Path walDirectory;
    private final Predicate<WalSegment> pushed;
    private final ArchivedCommits commits = new ArchivedCommits();
    private final SequencedMap<String, Marker> markers = new LinkedHashMap<>();
    private volatile long archivedUpTo;
    private int timeline;
    private long notedUpTo;
    private Instant noted = Instant.EPOCH;
    private Instant lastMarked = Instant.EPOCH;

    /** The predicate tells whether the repository has a segment that PostgreSQL still lists as waiting. */
    PrimaryArchiver(Session session, Path walDirectory, Predicate<WalSegment> pushed) throws IOException, SQLException {
        this.pushed = pushed;
        this.session = session;
        this.walDirectory = walDirectory;
        // Histories from before this server was primary, and those that only reserve a timeline's number. A restore
        // that misses one ends on an old timeline.
        for (String name : Disk.names(walDirectory)) {
            if (name.endsWith(".history")) {
                Disk.replace(walDirectory.resolve("archive_status/" + name + ".ready"), "");
            }
        }
        Session.Row row = session.row(SAMPLE);
        int current = WalSegment.of(row.text(3)).orElseThrow().timeline();
        ArchiveStatus.markOverlooked(
                walDirectory, new WalSegment(current, WalDirectory.parse(row.text(2)) >> WalSegment.SIZE_BITS));
    }

    synchronized void sample(Instant now) throws IOException, SQLException {
        Session.Row row = session.row(SAMPLE);
        long position = WalDirectory.parse(row.text(1)) - SEGMENT_HEADER;
        commits.sample(row.text(0), position, now);
        // The open segment is the first that is not archived, unless earlier ones are waiting.
        long flushed = WalDirectory.parse(row.text(2));
        long firstMissing = ArchiveStatus.waiting(walDirectory)
                .filter(pushed.negate())
                .mapToLong(WalSegment::number)
                .min()
                .orElse(flushed >> WalSegment.SIZE_BITS);
        archivedUpTo = firstMissing << WalSegment.SIZE_BITS;
        timeline = WalSegment.of(row.text(3)).orElseThrow().timeline();
        commits.archivedUpTo(archivedUpTo);
        if (commits.waitsInOpenSegment(position >> WalSegment.SIZE_BITS << WalSegment.SIZE_BITS, SWITCH_AFTER, now)) {
            session.execute("select pg_switch_wal()");
        }
    }

    /**
     * Tells the repository how far it reaches. Only with that can a restore accept a time after the last commit, or tell a
     * lost segment from one that is on its way.
     */
    void note(PgBackRest repository) throws IOException, InterruptedException {
        Optional<Note> due = dueNote();
        if (due.isPresent()) {
            repository.notePosition(due.get().position());
            if (due.get().through().isPresent()) {
                repository.noteArchivedThrough(due.get().through().get());
            }
            noted(due.get());
        }
    }

    /**
     * Writes the restore point once. Returns whether the repository has it, and knows that it has every commit up to the
     * first call with this name.
     */
    synchronized boolean mark(String name, Instant now) throws IOException, SQLException {
        Marker marker = markers.computeIfAbsent(name, _ -> new Marker(now, OptionalLong.empty()));
        if (markers.size() > MARKERS_KEPT) {
            markers.pollFirstEntry();
        }
        if (marker.position().isPresent()) {
            return marker.position().getAsLong() <= notedUpTo && !markPending();
        }
        // A sample proves nothing about its last moments, and a restore's target may lie just before the request.
        if (!now.isBefore(marker.requested().plus(ArchivedCommits.MARGIN))) {
            sample(now);
            long position = WalDirectory.parse(
                    session.row("select pg_create_restore_point(?)::text", name).text(0));
            markers.put(name, new Marker(marker.requested(), OptionalLong.of(position)));
            session.execute("select pg_switch_wal()");
            lastMarked = now;
        }
        return false;
    }

    /** The number of the first segment that the repository may lack. It waits for no lock. */
    long firstMissing() {
        return archivedUpTo >> WalSegment.SIZE_BITS;
    }

    synchronized boolean markPending() {
        return noted.isBefore(lastMarked.minus(ArchivedCommits.MARGIN));
    }

    synchronized Optional<Instant> through() {
        return commits.through();
    }

    synchronized Duration lag(Instant now) {
        return commits.lag(now);
    }

    synchronized Optional<Note> dueNote() {
        var note = new Note(
                new WalSegment(timeline, archivedUpTo >> WalSegment.SIZE_BITS),
                commits.through().filter(through -> through.isAfter(markPending() ? noted : noted.plus(NOTE_EVERY))));
        return Optional.of(note)
                .filter(it -> archivedUpTo != notedUpTo || it.through().isPresent());
    }

    synchronized void noted(Note note) {
        notedUpTo = note.position().number() << WalSegment.SIZE_BITS;
        noted = note.through().orElse(noted);
    }

    record Note(WalSegment position, Optional<Instant> through) {}

    private record Marker(Instant requested, OptionalLong position) {}
}
