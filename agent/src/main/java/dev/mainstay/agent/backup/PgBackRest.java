package dev.mainstay.agent.backup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.mainstay.agent.storage.WalDirectory;
import dev.mainstay.agent.system.Disk;
import dev.mainstay.wire.WireJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The one place that knows pgBackRest's commands and what they print. */
final class PgBackRest {
    static final String STANZA = "db";

    /** Our own file among the WAL: the time up to which the archive holds every commit. */
    private static final String THROUGH = "archived-through";

    /** Another: the first segment that the primary does not know to be archived. */
    private static final String POSITION = "archived-wal";

    private static final int PROCESSES = Math.clamp(Runtime.getRuntime().availableProcessors(), 2, 4);
    private static final int LOCK_ATTEMPTS = 15;
    private static final int NO_STANZA = 1;
    private static final int NO_STANZA_DATA = 3;
    private static final int OTHER_ERROR = 99;

    private final Path conf;
    private final boolean eitherVersion;

    PgBackRest(BackrestConf conf) throws IOException {
        this(conf, false);
    }

    private PgBackRest(BackrestConf conf, boolean eitherVersion) throws IOException {
        conf.write();
        this.conf = conf.file();
        this.eitherVersion = eitherVersion;
    }

    /**
     * For a restore. Its source's repository pod keeps the first release's pgBackRest until that cluster has restarted,
     * and speaks to no other version, so this changes to the one that is accepted.
     */
    static PgBackRest ofEitherVersion(BackrestConf conf) throws IOException {
        return new PgBackRest(conf, true);
    }

    Path conf() {
        return conf;
    }

    /** Whether this is a pgBackRest that pushes or fetches WAL for a data directory. Those outlive PostgreSQL. */
    static boolean movesWal(ProcessHandle process, Path data) {
        List<String> arguments = List.of(process.info().arguments().orElse(new String[0]));
        return arguments.contains("--pg1-path=" + data)
                && arguments.stream().anyMatch(it -> it.matches("archive-(push|get)(:[a-z]+)?"));
    }

    /** The note in a spool directory which says that a file has been pushed. It stays until PostgreSQL knows. */
    static Path receipt(Path spool, String file) {
        return spool.resolve("archive/" + STANZA + "/out/" + file + ".ok");
    }

    /** Serves until it is destroyed. The variables are for the sessions that a backup opens through it. */
    Process serve(Map<String, String> variables) throws IOException {
        ProcessBuilder command = command(List.of("server"));
        command.environment().putAll(variables);
        return command.redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectErrorStream(true)
                .start();
    }

    boolean isSetUp() throws IOException, InterruptedException {
        return !info().list("db").isEmpty();
    }

    void setUp() throws IOException, InterruptedException {
        inStanza("stanza-create");
    }

    /** Returns once the backup's last WAL segment is archived. It reads from a standby if one is configured. */
    void backUp(boolean full, String operation) throws IOException, InterruptedException {
        inStanza(
                "backup",
                "--type=" + (full ? "full" : "incr"),
                "--annotation=" + StoredBackup.OPERATION + "=" + operation,
                "--backup-standby=prefer",
                "--start-fast",
                "--process-max=" + PROCESSES,
                "--repo1-bundle",
                "--archive-timeout=300",
                "--no-archive-mode-check",
                "--no-resume",
                // One damaged page must not make the rest of a backup unusable. Drills look for such pages.
                "--no-checksum-page-error",
                "--no-expire-auto",
                "--repo1-retention-full=9999999",
                // The mark would make a half-restored directory look like an instance's own data.
                "--exclude=mainstay.json");
    }

    void expire(int fullBackupsToKeep) throws IOException, InterruptedException {
        inStanza("expire", "--repo1-retention-full=" + fullBackupsToKeep);
    }

    void note(String backup, String key, String value) throws IOException, InterruptedException {
        inStanza("annotate", "--set=" + backup, "--annotation=" + key + "=" + value);
    }

    /** Fills the configured data directory, and checks each file's checksum. Replaying WAL is left to the caller. */
    void restore(String backup) throws IOException, InterruptedException {
        inStanza("restore", "--set=" + backup, "--process-max=" + PROCESSES, "--target-timeline=current");
    }

    /** Puts a segment or a history file into the directory. */
    void fetch(String file, Path directory) throws IOException, InterruptedException {
        inStanza(
                "--no-archive-async",
                "archive-get",
                file,
                directory.resolve(file).toString());
    }

    void noteArchivedThrough(Instant time) throws IOException, InterruptedException {
        push(THROUGH, time.toString());
    }

    void notePosition(WalSegment next) throws IOException, InterruptedException {
        push(POSITION, next.name());
    }

    /** archive-push is the only command that stores a file of ours. It overwrites one that is not a WAL segment. */
    private void push(String name, String content) throws IOException, InterruptedException {
        Path file = conf.resolveSibling(name);
        Disk.replace(file, content);
        for (int attempt = 1; ; attempt++) {
            try {
                inStanza("--no-archive-async", "archive-push", file.toString());
                return;
            } catch (IOException e) {
                // A push of WAL holds the same lock in the repository pod, and pgBackRest does not wait for it.
                if (attempt == LOCK_ATTEMPTS || !String.valueOf(e.getMessage()).contains("unable to acquire lock")) {
                    throw e;
                }
                Thread.sleep(200);
            }
        }
    }

    /** Reads all the files of a backup. Returns what is wrong with them, if anything is. */
    Optional<String> verify(String backup) throws IOException, InterruptedException {
        String report = inStanza("verify", "--set=" + backup, "--output=text", "--process-max=" + PROCESSES);
        return report.lines()
                .map(String::strip)
                .dropWhile(line -> !line.startsWith("backup: " + backup))
                .reduce((first, next) -> first + "; " + next);
    }

    /** The directories below the configured path. */
    List<String> directories() throws IOException, InterruptedException {
        return list("").stream().sorted().toList();
    }

    /** Whether an archive below the configured path has a backup. It needs no encryption key. */
    boolean holdsBackups(String archive) throws IOException, InterruptedException {
        return list(archive + "/backup/" + STANZA).stream().anyMatch(name -> name.matches("[0-9]{8}-[0-9]{6}F"));
    }

    Optional<WalSegment> newestSegment() throws IOException, InterruptedException {
        return info().list("archive").stream()
                .flatMap(archive -> WalSegment.of(archive.text("max")).stream())
                .findFirst();
    }

    /** Of the backup that this pod is taking. */
    int percentDone() throws IOException, InterruptedException {
        JsonTree lock = info().get("status").get("lock").get("backup");
        return (int) (100 * lock.number("size-cplt") / Math.max(1, lock.number("size")));
    }

    Inventory inventory(String archive) throws IOException, InterruptedException {
        JsonTree info = info();
        List<StoredBackup> backups =
                info.list("backup").stream().map(PgBackRest::backup).toList();
        int major = info.list("db").stream()
                .mapToInt(db -> Integer.parseInt(db.text("version")))
                .findFirst()
                .orElse(0);
        if (info.list("archive").isEmpty()) {
            return new Inventory(archive, major, backups, Optional.empty(), Optional.empty());
        }
        String directory =
                "archive/" + STANZA + "/" + info.list("archive").getFirst().text("id");
        // Before the WAL is listed, so that it is at least as new as what is claimed about it.
        Optional<Instant> through = through(directory);
        // A primary of the first release pushes in order, and notes no position.
        Optional<WalSegment> position = get(directory + "/" + POSITION).flatMap(WalSegment::of);
        return new Inventory(
                archive,
                major,
                backups,
                wal(directory, position.map(it -> WalHistory.pastExpiredWal(it, backups))),
                through);
    }

    private Optional<Instant> through(String directory) throws IOException, InterruptedException {
        Optional<String> note = get(directory + "/" + THROUGH);
        try {
            // The first release kept it at the top of the archive, unencrypted.
            return (note.isPresent() ? note : get("--raw", THROUGH)).map(Instant::parse);
        } catch (DateTimeParseException e) {
            throw new IOException("the archive's file " + THROUGH + " is damaged; remove it", e);
        }
    }

    private Optional<String> get(String... arguments) throws IOException, InterruptedException {
        List<String> command = Stream.concat(Stream.of("repo-get", "--ignore-missing"), Stream.of(arguments))
                .toList();
        return Optional.of(run(command, PgBackRest::text).strip()).filter(it -> !it.isEmpty());
    }

    private Optional<WalHistory> wal(String directory, Optional<WalSegment> position)
            throws IOException, InterruptedException {
        SegmentSet segments = run(List.of("repo-ls", "--recurse", "--sort=none", directory), listing -> {
            try (Stream<String> files = Files.lines(listing)) {
                var found = new SegmentSet();
                files.forEach(file -> WalSegment.of(file).ifPresent(found::add));
                return found;
            }
        });
        if (segments.newest().isEmpty()) {
            return Optional.empty();
        }
        int timeline = segments.newest().get().timeline();
        String history = get(directory + "/%08X.history".formatted(timeline)).orElse("");
        return Optional.of(WalHistory.of(segments, Timelines.parse(timeline, history), position));
    }

    private List<String> list(String directory) throws IOException, InterruptedException {
        return run(directory.isEmpty() ? List.of("repo-ls") : List.of("repo-ls", directory), Files::readAllLines);
    }

    private JsonTree info() throws IOException, InterruptedException {
        return run(List.of("--stanza=" + STANZA, "info", "--output=json"), PgBackRest::stanza);
    }

    private static JsonTree stanza(Path json) throws IOException {
        JsonTree stanza = new JsonTree(WireJson.read(Map.class, "{\"all\":" + text(json) + "}"))
                .list("all")
                .getFirst();
        long code = stanza.get("status").number("code");
        if (code == OTHER_ERROR) {
            throw new IOException(BackrestFailure.describe(
                    stanza.list("repo").getFirst().get("status").text("message")));
        }
        return code == NO_STANZA || code == NO_STANZA_DATA ? new JsonTree(Map.of()) : stanza;
    }

    private static StoredBackup backup(JsonTree listed) {
        return new StoredBackup(
                listed.text("label"),
                listed.text("type").equals("full"),
                Instant.ofEpochSecond(listed.get("timestamp").number("start")),
                Instant.ofEpochSecond(listed.get("timestamp").number("stop") + 1),
                WalSegment.of(listed.get("archive").text("start")).orElseThrow(),
                WalSegment.of(listed.get("archive").text("stop")).orElseThrow(),
                WalDirectory.parse(listed.get("lsn").text("stop")),
                listed.get("info").number("size"),
                listed.get("info").get("repository").number("delta"),
                listed.get("annotation").texts());
    }

    private String inStanza(String... arguments) throws IOException, InterruptedException {
        return run(
                Stream.concat(Stream.of("--stanza=" + STANZA), Stream.of(arguments))
                        .toList(),
                PgBackRest::text);
    }

    /** With a wrong key, its messages quote bytes that are no text. */
    private static String text(Path file) throws IOException {
        return new String(Files.readAllBytes(file), ISO_8859_1).replaceAll("[^\\p{Print}\n\t]", "?");
    }

    private interface Reader<T> {
        T read(Path output) throws IOException;
    }

    private <T> T run(List<String> arguments, Reader<T> reader) throws IOException, InterruptedException {
        try {
            return runOnce(arguments, reader);
        } catch (IOException e) {
            if (!eitherVersion || !BackrestFailure.isOfVersions(e)) {
                throw e;
            }
            Path released = Path.of(conf + ".released");
            if (!Files.deleteIfExists(released)) {
                Disk.replace(released, "");
            }
            return runOnce(arguments, reader);
        }
    }

    /** An interrupt kills it. Its output goes to files, since reading a pipe cannot be interrupted. */
    private <T> T runOnce(List<String> arguments, Reader<T> reader) throws IOException, InterruptedException {
        Path output = Files.createTempFile(BackrestConf.STATE, "output", "");
        Path errors = Files.createTempFile(BackrestConf.STATE, "errors", "");
        Process process = command(arguments)
                .redirectOutput(output.toFile())
                .redirectError(errors.toFile())
                .start();
        try {
            int status = process.waitFor();
            if (status != 0 && !(status == 1 && arguments.contains("--ignore-missing"))) {
                // It tells of a bad option before it has read where to log.
                String printed = text(Files.size(errors) > 0 ? errors : output);
                throw new IOException(
                        printed.isBlank()
                                ? "pgBackRest ended with status " + status
                                : BackrestFailure.describe(printed));
            }
            return reader.read(output);
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
            Files.delete(output);
            Files.delete(errors);
        }
    }

    private ProcessBuilder command(List<String> arguments) {
        var line = new ArrayList<>(
                List.of(BackrestConf.PROGRAMS.resolve("bin/pgbackrest").toString(), "--config=" + conf));
        line.addAll(arguments);
        return new ProcessBuilder(line).directory(Path.of("/").toFile());
    }
}
