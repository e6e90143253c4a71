package dev.mainstay.agent.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.mainstay.agent.sql.Session;
import dev.mainstay.agent.storage.DataVolume;
import dev.mainstay.agent.system.Disk;
import dev.mainstay.agent.system.Log;
import dev.mainstay.agent.system.PostgresBinaries;
import dev.mainstay.agent.system.RetryLog;
import dev.mainstay.agent.system.Threads;
import dev.mainstay.agent.system.Wakeup;
import dev.mainstay.wire.PodLayout;
import dev.mainstay.wire.backup.BackupConfig;
import dev.mainstay.wire.backup.BackupConfig.Archiving;
import dev.mainstay.wire.backup.RepositoryRole;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Archives an instance's WAL to one repository. It has a thread of its own, so a repository that hangs delays no other. */
final class WalArchiver {
    static final String SCRIPT = PodLayout.PROGRAMS + "/bin/archive";

    private static final long ROUND = 5_000;
    private static final long HURRIED_ROUND = 300;

    /** A file that has waited for this long is taken to hold up those behind it. */
    private static final Duration HELD_UP_AFTER = Duration.ofSeconds(3);

    private final RepositoryRole role;
    private final DataVolume volume;
    private final Supplier<PostgresBinaries> programs;
    private final Session session = new Session("postgres");
    private final Wakeup news = new Wakeup();
    private volatile @Nullable Destination destination;
    private volatile @Nullable String misconfigured;
    private volatile @Nullable PrimaryArchiver primary;

    /**
     * An archive, and how to reach it.
     *
     * @param spool named after the archive, since what has reached one must not count for another
     * @param sameRecords names the segments that it has as another instance's copy
     * @param shared PostgreSQL also waits for another repository
     */
    private record Destination(PgBackRest repository, Path spool, Path sameRecords, boolean shared) {
        boolean has(String file) {
            return Files.exists(PgBackRest.receipt(spool, file)) || Files.exists(sameRecords.resolve(file));
        }
    }

    WalArchiver(RepositoryRole role, DataVolume volume, Supplier<PostgresBinaries> programs) {
        this.programs = programs;
        this.role = role;
        this.volume = volume;
    }

    /** The directory with its configuration, by which the archive script knows it. */
    Path directory() {
        return BackrestConf.directory("archive", role);
    }

    /** A repository that cannot be configured makes the script fail, so that its WAL is kept. */
    void configure(BackupConfig config) throws IOException {
        Destination before = destination;
        Destination now = null;
        String problem = null;
        try {
            Optional<Archiving> archiving = config.archivingTo(role);
            now = archiving.isPresent() ? destination(archiving.get(), config.secondary() != null) : null;
        } catch (IllegalArgumentException e) {
            problem = Log.describe(e);
            Disk.deleteTree(directory());
        }
        misconfigured = problem;
        destination = now;
        if (now != null && (before == null || !before.spool().equals(now.spool()))) {
            Disk.deleteTree(now.sameRecords());
            wake();
        }
    }

    void start(BooleanSupplier servingAsPrimary) {
        String name = "archiving to the " + role.name().toLowerCase(Locale.ROOT) + " repository";
        var trouble = new RetryLog(name);
        Threads.start(name, () -> {
            Path spool = null;
            while (true) {
                Destination current = servingAsPrimary.getAsBoolean() ? destination : null;
                if (current == null || !current.spool().equals(spool)) {
                    primary = null;
                }
                try {
                    if (current != null) {
                        spool = current.spool();
                        round(current);
                    }
                    trouble.succeeded();
                } catch (IOException | SQLException e) {
                    trouble.failed(e);
                }
                news.await(primary().filter(PrimaryArchiver::markPending).isPresent() ? HURRIED_ROUND : ROUND);
            }
        });
    }

    void wake() {
        news.ring();
    }

    Optional<PgBackRest> repository() {
        return Optional.ofNullable(destination).map(Destination::repository);
    }

    /** Present while this instance is the primary, and archives. */
    Optional<PrimaryArchiver> primary() {
        return Optional.ofNullable(primary);
    }

    Optional<String> failure() throws IOException {
        Optional<String> printed = Disk.read(directory().resolve("failure"));
        return Optional.ofNullable(misconfigured).or(() -> printed.map(BackrestFailure::describe));
    }

    /** Runs the archive script as PostgreSQL does, for this repository alone. */
    void push(String file) throws IOException, InterruptedException {
        Process script = new ProcessBuilder(
                        SCRIPT, "pg_wal/" + file, directory().toString())
                .directory(volume.data().toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        if (script.waitFor() != 0) {
            throw new IOException(failure().orElse(file + " cannot be pushed"));
        }
    }

    private Destination destination(Archiving archiving, boolean shared) throws IOException {
        String archive = archiving.repository() + "/" + archiving.archive();
        Path spool = directory()
                .resolve(UUID.nameUUIDFromBytes(archive.getBytes(UTF_8)).toString());
        return new Destination(
                new PgBackRest(new BackrestConf("archive", role)
                        .repository(archiving.repository(), archiving.archive(), false)
                        .localInstance(volume.data())
                        .asynchronous(spool)),
                spool,
                directory().resolve("same-records"),
                shared);
    }

    private void round(Destination to) throws IOException, SQLException, InterruptedException {
        Path wal = volume.wal().path();
        PrimaryArchiver current =
                primary == null ? new PrimaryArchiver(session, wal, segment -> to.has(segment.name())) : primary;
        primary = current;
        current.sample(Instant.now());
        current.note(to.repository());
        Optional<String> clashing = failure().flatMap(BackrestFailure::clashingSegment);
        if (clashing.isPresent() && !to.has(clashing.get())) {
            acceptIfSameRecords(to, clashing.get());
        }

        // PostgreSQL does not get past a file that the other repository refuses. Pushing the newest takes all along.
        List<String> waiting = to.shared() ? ArchiveStatus.waitingFiles(wal) : List.of();
        List<String> missing = waiting.stream().filter(file -> !to.has(file)).toList();
        if (!missing.isEmpty()
                && ArchiveStatus.waitsSince(
                        wal, waiting.getFirst(), Instant.now().minus(HELD_UP_AFTER))) {
            push(missing.getLast());
            wake();
        }
    }

    /** A copy with other records stays refused, and archiving goes on failing with that message. */
    private void acceptIfSameRecords(Destination to, String segment) throws IOException, InterruptedException {
        Path own = volume.wal().path().resolve(segment);
        Path fetched = directory().resolve("fetched");
        try {
            to.repository().fetch(segment, Disk.privateDirectory(fetched));
            if (new SegmentCopies(programs.get()).haveSameRecords(own, fetched.resolve(segment))) {
                Log.info("the repository has another instance's copy of " + segment + ", with the same records");
                Disk.replace(Disk.privateDirectory(to.sameRecords()).resolve(segment), "");
            }
        } finally {
            Disk.deleteTree(fetched);
        }
    }
}
