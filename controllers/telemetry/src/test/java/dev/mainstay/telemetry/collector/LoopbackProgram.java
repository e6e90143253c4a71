package dev.mainstay.telemetry.collector;

import static dev.mainstay.telemetry.collector.LoopbackLab.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** A server that a test starts, stops and starts again. Its environment holds only what it is given. */
final class LoopbackProgram {
    private final ProcessBuilder builder;
    private final Path log;
    private Process process;

    LoopbackProgram(Path log, Map<String, String> environment, String... command) {
        this.log = log;
        this.builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        builder.environment().clear();
        builder.environment().putAll(environment);
    }

    /** Returns once it has logged these words. */
    void start(String ready) throws IOException {
        int before = log().length();
        process = builder.start();
        eventually().until(() -> !process.isAlive() || log().indexOf(ready, before) >= 0);
        assertThat(process.isAlive()).as("%s", log()).isTrue();
    }

    int run() throws IOException {
        process = builder.start();
        return process.onExit().join().exitValue();
    }

    /** As a kubelet does: SIGTERM, and SIGKILL after 30 seconds. */
    void stop() throws InterruptedException {
        process.destroy();
        if (!process.waitFor(Duration.ofSeconds(30))) {
            System.out.println("It had to be killed: " + builder.command().getFirst());
            kill();
        }
    }

    void kill() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    Duration cpu() {
        return process.info().totalCpuDuration().orElseThrow();
    }

    long peakResidentKibibytes() throws IOException {
        return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
                .filter(it -> it.startsWith("VmHWM:"))
                .mapToLong(it -> Long.parseLong(it.replaceAll("\\D", "")))
                .sum();
    }

    String log() throws IOException {
        return Files.exists(log) ? new String(Files.readAllBytes(log), UTF_8) : "";
    }
}
