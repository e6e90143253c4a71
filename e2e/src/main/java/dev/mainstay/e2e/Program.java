package dev.mainstay.e2e;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A command line to run from the root of the checkout. No shell reads it. */
public record Program(List<String> words, String input, Duration timeout) {
    private static final Duration TIMEOUT = Duration.ofMinutes(10);

    public static Program of(String... words) {
        return new Program(List.of(words), "", TIMEOUT);
    }

    public Program with(String... more) {
        return new Program(Stream.concat(words.stream(), Stream.of(more)).toList(), input, timeout);
    }

    public Program withInput(String text) {
        return new Program(words, text, timeout);
    }

    /** For a command that is meant to run for so long, on top of the usual limit. */
    public Program lasting(Duration period) {
        return new Program(words, input, TIMEOUT.plus(period));
    }

    public Result run(String... more) {
        try {
            return with(more).capture();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while running " + this, e);
        }
    }

    // Files rather than pipes: they cannot fill up, and a daemon that the command leaves behind cannot hold them open.
    private Result capture() throws IOException, InterruptedException {
        Path in = Files.writeString(Files.createTempFile("command", ".in"), input);
        Path out = Files.createTempFile("command", ".out");
        Path err = Files.createTempFile("command", ".err");
        try {
            Process process = new ProcessBuilder(words)
                    .directory(Lab.CHECKOUT.toFile())
                    .redirectInput(in.toFile())
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile())
                    .start();
            try {
                if (!process.waitFor(timeout)) {
                    throw new AssertionError(
                            "`%s` did not end in %s\n%s%s".formatted(this, timeout, text(out), text(err)));
                }
                return new Result(toString(), process.exitValue(), text(out), text(err));
            } finally {
                process.destroyForcibly();
            }
        } finally {
            for (Path file : List.of(in, out, err)) {
                Files.delete(file);
            }
        }
    }

    private static String text(Path file) throws IOException {
        return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    }

    @Override
    public String toString() {
        return String.join(" ", words);
    }
}
