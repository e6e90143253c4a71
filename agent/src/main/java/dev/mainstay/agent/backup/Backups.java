package dev.mainstay.agent.backup;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.mainstay.agent.config.DesiredConfig;
import dev.mainstay.agent.http.AgentServer;
import dev.mainstay.agent.http.HttpAnswer;
import dev.mainstay.agent.peer.PeerAnswer;
import dev.mainstay.agent.sql.Session;
import dev.mainstay.agent.storage.DataVolume;
import dev.mainstay.agent.system.AgentPaths;
import dev.mainstay.agent.system.Disk;
import dev.mainstay.agent.system.Log;
import dev.mainstay.agent.system.PostgresBinaries;
import dev.mainstay.agent.system.RetryLog;
import dev.mainstay.agent.system.Threads;
import dev.mainstay.agent.system.Wakeup;
import dev.mainstay.wire.AgentSecret;
import dev.mainstay.wire.WireJson;
import dev.mainstay.wire.backup.ArchiveReport;
import dev.mainstay.wire.backup.BackupConfig;
import dev.mainstay.wire.backup.RepositoryCommand;
import dev.mainstay.wire.backup.RepositoryRole;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An instance's side of backups: it archives as a primary, holds WAL back as a standby, and lets the repository pod read. */
public final class Backups {
    /** PostgreSQL's archive_command. pgBackRest takes no backup unless that mentions it. */
    public static final String ARCHIVE_COMMAND = WalArchiver.SCRIPT + " %p # runs pgbackrest";

    /** Within what the pod's grace period leaves after PostgreSQL has stopped. */
    public static final long LAST_WAL_WITHIN = 10_000;

    /** For the archive script: the directories of the repositories, and the last segment that a standby may drop. */
    private static final Path DESTINATIONS = BackrestConf.STATE.resolve("archiving");

    private static final Path ARCHIVED = BackrestConf.STATE.resolve("archived");
    private static final long ROUND = 5_000;

    private final DataVolume volume;
    private final Supplier<DesiredConfig> desired;
    private final Map<RepositoryRole, WalArchiver> archivers = new EnumMap<>(RepositoryRole.class);
    private final BackrestServer server = new BackrestServer();
    private final Wakeup news = new Wakeup();
    private volatile BackupConfig config = BackupConfig.NONE;
    private volatile @Nullable PeerAnswer primary;
    private volatile boolean writable = true;
    private volatile List<?> gist = List.of();

    public Backups(DataVolume volume, Supplier<DesiredConfig> desired) {
        this.volume = volume;
        this.desired = desired;
        Supplier<PostgresBinaries> programs =
                () -> new PostgresBinaries(desired.get().config().majorVersion());
        Stream.of(RepositoryRole.values())
                .forEach(role -> archivers.put(role, new WalArchiver(role, volume, programs)));
    }

    /** Empty if it is meant for other instances. During an upgrade two sets read the Secret, and one alone may archive. */
    static Optional<BackupConfig> config(DesiredConfig desired) {
        String json = desired.secretEntry(BackupConfig.SECRET_KEY);
        return desired.secretEntry(AgentSecret.EPOCH)
                        .equals(String.valueOf(desired.config().epoch()))
                ? Optional.of(json.isEmpty() ? BackupConfig.NONE : WireJson.read(BackupConfig.class, json))
                : Optional.empty();
    }

    /** Whether this process pushes or fetches WAL for the data directory. It must end when PostgreSQL does. */
    public static boolean movesWal(ProcessHandle process, Path data) {
        return PgBackRest.movesWal(process, data);
    }

    /** Call it before PostgreSQL can start. The supplier tells whether that is running and answering. */
    public void start(BooleanSupplier answering) throws IOException {
        Disk.privateDirectory(BackrestConf.STATE);
        configure();
        archivers.values().forEach(it -> it.start(() -> answering.getAsBoolean() && !isStandby()));
        var trouble = new RetryLog("backups");
        Threads.start("backups", () -> {
            while (true) {
                try {
                    configure();
                    serveRepositoryPod();
                    releaseWal();
                    gist = summarize();
                    if (isStandby() && server.hasClients()) {
                        BackupRestartpoint.makeIfAwaited();
                    }
                    trouble.succeeded();
                } catch (IOException | SQLException | IllegalArgumentException e) {
                    trouble.failed(e);
                }
                news.await(ROUND);
            }
        });
    }

    public void wake() {
        news.ring();
    }

    /** Changes when archiving begins or ceases to fail, and with each minute that it is behind. */
    public List<?> gist() {
        return gist;
    }

    /** For the standbys: the number of the first segment that some repository may lack. */
    public long firstUnarchived() {
        return active().stream()
                .mapToLong(it -> it.primary().map(PrimaryArchiver::firstMissing).orElse(0L))
                .min()
                .orElse(0);
    }

    /** A replica cluster archives nothing, so its standbys must hold no WAL back for that. */
    public void clusterIsWritable(boolean now) {
        if (writable != now) {
            writable = now;
            wake();
        }
    }

    public void heardFromPrimary(Optional<PeerAnswer> answer) {
        primary = answer.orElse(null);
    }

    /**
     * Archives what a primary wrote last, once it has stopped and has no successor to do that. The agent does not wait for
     * PostgreSQL's own archiver at a shutdown, since that would prolong every switchover.
     */
    public void archiveLastWal() throws InterruptedException {
        List<Thread> pushes = active().stream()
                .map(it -> Threads.start("last WAL", () -> pushWaitingFiles(it)))
                .toList();
        Instant deadline = Instant.now().plusMillis(LAST_WAL_WITHIN);
        for (Thread push : pushes) {
            if (!push.join(Duration.between(Instant.now(), deadline))) {
                Log.warn("the last WAL was not archived in time, and stays on the volume");
            }
        }
    }

    /** Answers the operator on the path of a {@link RepositoryRole}. */
    public HttpAnswer serve(AgentServer.Request request) {
        WalArchiver archiver =
                requireNonNull(archivers.get(RepositoryRole.at(request.path()).orElseThrow()));
        try {
            return request.method().equals("GET")
                    ? new HttpAnswer(200, WireJson.write(report(archiver)))
                    : mark(archiver, WireJson.read(RepositoryCommand.class, request.body()));
        } catch (IOException | SQLException | IllegalArgumentException e) {
            return new HttpAnswer(409, Log.describe(e));
        }
    }

    private List<?> summarize() throws IOException {
        var summary = new ArrayList<List<?>>();
        for (WalArchiver archiver : active()) {
            summary.add(List.of(
                    archiver.failure().isPresent(),
                    archiver.primary().map(it -> it.lag(Instant.now()).toMinutes())));
        }
        return summary;
    }

    private List<WalArchiver> active() {
        BackupConfig current = config;
        return archivers.entrySet().stream()
                .filter(it -> current.archivingTo(it.getKey()).isPresent())
                .map(Map.Entry::getValue)
                .toList();
    }

    /** Writes what the archive script reads. */
    private void configure() throws IOException {
        // An instance that a restore or an upgrade sets aside goes on with its own archive, which would else get a gap.
        BackupConfig wanted = writable ? config(desired.get()).orElse(config) : BackupConfig.NONE;
        for (WalArchiver archiver : archivers.values()) {
            archiver.configure(wanted);
        }
        config = wanted;
        Disk.replace(
                DESTINATIONS,
                active().stream().map(it -> it.directory().toString()).collect(joining(" ", "", "\n")));
    }

    private void serveRepositoryPod() throws IOException, InterruptedException {
        BackupConfig.Archiving archiving = config.archiving();
        if (archiving == null) {
            server.stop();
        } else {
            server.keep(
                    new BackrestConf("server")
                            .server(archiving.tls(), BackupConfig.OWN_NAME)
                            .localInstance(volume.data()),
                    Map.of(
                            "PGOPTIONS",
                            Session.options(desired.get().config().majorVersion()) + BackupRestartpoint.OPTIONS));
        }
    }

    /** Lets a standby drop what the repositories have. It asks the primary, whose pgBackRest may be of another version. */
    private void releaseWal() throws IOException, InterruptedException {
        PeerAnswer answer = primary;
        Optional<WalSegment> last = Optional.empty();
        if (answer != null && answer.firstUnarchived() != null) {
            last = Optional.of(new WalSegment(0, answer.firstUnarchived() - 1)).filter(it -> it.number() >= 0);
        } else if (answer != null
                && isStandby()
                && ArchiveStatus.waiting(volume.wal().path()).findAny().isPresent()) {
            // A primary of the first release does not tell. It pushes in order, so the newest segment does.
            Optional<PgBackRest> repository =
                    requireNonNull(archivers.get(RepositoryRole.FIRST)).repository();
            last = repository.isPresent() ? repository.get().newestSegment() : Optional.empty();
        }
        Disk.replace(ARCHIVED, last.map(WalSegment::position).orElse("0") + "\n");
    }

    private boolean isStandby() {
        return Files.exists(volume.data().resolve("standby.signal"));
    }

    /** The files stay marked as waiting. Pushing one again at the next start does no harm. */
    private void pushWaitingFiles(WalArchiver archiver) throws InterruptedException {
        try {
            List<String> files = volume.mark() == null || isStandby()
                    ? List.of()
                    : ArchiveStatus.waitingFiles(volume.wal().path());
            for (String file : files) {
                archiver.push(file);
            }
            Optional<WalSegment> last = files.reversed().stream()
                    .flatMap(file -> WalSegment.of(file).stream())
                    .findFirst();
            if (last.isPresent()) {
                archiver.repository()
                        .orElseThrow()
                        .notePosition(
                                new WalSegment(last.get().timeline(), last.get().number() + 1));
                Log.info("archived the last WAL, up to " + last.get().name());
            }
        } catch (IOException e) {
            Log.warn("the last WAL is not archived, and stays on the volume: " + Log.describe(e));
        }
    }

    private static HttpAnswer mark(WalArchiver archiver, RepositoryCommand command) throws IOException, SQLException {
        Optional<PrimaryArchiver> current =
                archiver.primary().filter(_ -> command.type() == RepositoryCommand.Type.Mark);
        boolean archived = current.isPresent() && current.get().mark(command.name(), Instant.now());
        archiver.wake();
        return archived
                ? new HttpAnswer(202, "")
                : new HttpAnswer(
                        409,
                        archiver.failure()
                                .map("archiving fails: "::concat)
                                .orElse(
                                        current.isPresent()
                                                ? "its latest WAL is being archived"
                                                : "this instance does not archive yet"));
    }

    private static ArchiveReport report(WalArchiver archiver) throws IOException {
        Optional<PrimaryArchiver> current = archiver.primary();
        FileStore store = Files.getFileStore(AgentPaths.VOLUME);
        return new ArchiveReport(
                current.flatMap(PrimaryArchiver::through).map(Instant::toString).orElse(null),
                current.map(it -> it.lag(Instant.now()).toSeconds()).orElse(0L),
                (int) (100 - 100 * store.getUsableSpace() / Math.max(1, store.getTotalSpace())),
                archiver.failure().orElse(null),
                InitialRestore.report().orElse(null));
    }
}
