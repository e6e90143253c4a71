package dev.mainstay.agent.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.mainstay.wire.PodLayout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The PostgreSQL programs of one major version. Those that the directory lacks are looked for on the PATH. */
public record PostgresBinaries(int major, Path directory) {
    /** Names another directory for {@link #scratchFile}, outside a pod. */
    public static final String SCRATCH_PROPERTY = "mainstay.scratch";

    private static final String NO_HUGE_PAGES = "huge_pages=off";
    private static final int LONGEST_OUTPUT = 16 * 1024;

    /** How a program ended, and what it printed on both streams. */
    public record Result(int status, String output) {}

    /** The image's own. */
    public PostgresBinaries(int major) {
        this(major, Path.of("/usr/lib/postgresql", Integer.toString(major), "bin"));
    }

    /** For those that insist on a line in /etc/passwd. */
    public static ProcessBuilder asAnyUser(ProcessBuilder command) {
        command.environment().put("LD_PRELOAD", PodLayout.PROGRAMS + "/lib/any-user.so");
        return command;
    }

    /** Makes an empty data directory. */
    public void initdb(Path data, String locale) throws IOException, InterruptedException {
        initdb(data, List.of("--encoding=UTF8", "--locale=" + locale));
    }

    /** The same, with the options that choose the encoding and the locale. */
    public void initdb(Path data, List<String> localeOptions) throws IOException, InterruptedException {
        var arguments = new ArrayList<>(List.of(
                "-D",
                data.toString(),
                "--username=postgres",
                "--auth=reject",
                "--data-checksums",
                "--no-instructions"));
        arguments.addAll(localeOptions);
        Path inputs = scratchFile("initdb");
        try {
            arguments.addAll(major >= 16 ? List.of("--set", NO_HUGE_PAGES) : inputsWithoutHugePages(inputs));
            require(asAnyUser(command("initdb", arguments)), "");
        } finally {
            Disk.deleteTree(inputs);
        }
    }

    /** Before version 16, initdb's servers take settings only from the sample configuration among its input files. */
    private List<String> inputsWithoutHugePages(Path inputs) throws IOException, InterruptedException {
        String shown = run(asAnyUser(command("initdb", List.of("--show", "-D", inputs.toString()))), "")
                .output();
        Matcher share = Pattern.compile("(?m)^share_path=(.+)").matcher(shown);
        if (!share.find()) {
            throw new IOException("initdb does not say where its input files are: " + shown);
        }
        Files.createDirectories(inputs);
        try (var files = Files.newDirectoryStream(Path.of(share.group(1)))) {
            for (Path file : files) {
                Files.createSymbolicLink(inputs.resolve(file.getFileName()), file);
            }
        }
        Path sample = inputs.resolve("postgresql.conf.sample");
        Disk.replace(sample, Files.readString(sample) + NO_HUGE_PAGES + "\n");
        return List.of("-L", inputs.toString());
    }

    /** A copy of a running server with the WAL that it needs, which the slot keeps meanwhile. */
    public ProcessBuilder baseBackup(String connection, Path directory, String slot) {
        return command(
                "pg_basebackup",
                List.of(
                        "--dbname=" + connection,
                        "--pgdata=" + directory,
                        "--slot=" + slot,
                        "--wal-method=stream",
                        "--checkpoint=fast",
                        "--no-manifest",
                        "--no-password"));
    }

    public ProcessBuilder command(String program, List<String> arguments) {
        Path file = directory.resolve(program);
        var line = new ArrayList<>(List.of(Files.isExecutable(file) ? file.toString() : program));
        line.addAll(arguments);
        var builder = new ProcessBuilder(line)
                .redirectErrorStream(true)
                .directory(Path.of("/").toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("PG") || name.equals("MALLOC_ARENA_MAX"));
        builder.environment().putAll(Map.of("HOME", PodLayout.RUN, "PGUSER", "postgres", "LC_MESSAGES", "C"));
        return builder;
    }

    public Result run(String program, String... arguments) throws IOException, InterruptedException {
        return run(command(program, List.of(arguments)), "");
    }

    /** A name for a small temporary file, which no other thread gets. */
    public static Path scratchFile(String purpose) {
        return Path.of(
                System.getProperty(SCRATCH_PROPERTY, PodLayout.RUN),
                purpose + "-" + ProcessHandle.current().pid() + "-"
                        + Thread.currentThread().threadId());
    }

    /** An interrupt kills the program. Its output goes to a file, since reading a pipe cannot be interrupted. */
    public static Result run(ProcessBuilder command, String input) throws IOException, InterruptedException {
        Path output = scratchFile("output");
        Process process = command.redirectOutput(output.toFile()).start();
        try {
            try (var in = process.getOutputStream()) {
                in.write(input.getBytes(UTF_8));
            }
            int status = process.waitFor();
            try (var printed = Files.newInputStream(output)) {
                return new Result(status, new String(printed.readNBytes(LONGEST_OUTPUT), UTF_8).strip());
            }
        } finally {
            if (process.isAlive()) {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly().onExit().join();
            }
            Files.deleteIfExists(output);
        }
    }

    /** Logs what the program prints, and throws if it fails. */
    public static void require(ProcessBuilder command, String input) throws IOException, InterruptedException {
        String program = Path.of(command.command().getFirst()).toFile().getName();
        Result result = run(command, input);
        if (result.status != 0) {
            String errors = String.join(
                    " ",
                    result.output
                            .lines()
                            .filter(line -> line.matches("(?i).*(error|fatal).*"))
                            .limit(3)
                            .toList());
            throw new IOException(program + " failed: " + (errors.isEmpty() ? result.output : errors));
        }
        if (!result.output.isEmpty()) {
            Log.write(program, "info", result.output, Map.of());
        }
    }

    /** Java itself can send only SIGTERM, which to postgres means waiting for every session, and SIGKILL. */
    public void signal(String name, long pid) throws IOException, InterruptedException {
        run("pg_ctl", "kill", name, Long.toString(pid));
    }
}
