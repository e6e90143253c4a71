package dev.mainstay.telemetry.collector;

import static dev.mainstay.telemetry.collector.LoopbackLab.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** For dev/bench telemetry: the node's collector on a backlog of lines, as generated and as minimal as it can be. */
@NeedsCollector
class CollectorBenchmark {
    private static final int PODS = 10;
    private static final int LINES = Integer.getInteger("lines", 400_000) / PODS * PODS;
    private static final int ROUNDS = Integer.getInteger("rounds", 3);
    private static final double BOUND = 1.2;

    @TempDir
    private Path directory;

    private record Run(double linesPerSecond, double cpuMicrosPerLine, double peakMebibytes) {}

    @ParameterizedTest
    @CsvSource({"OTLP, proto, ''", "Parseable, json, 'targetDataset: logs'"})
    void compare(String type, String encoding, String logs) throws IOException {
        // A backend that did any work would take a core from the collector, and so hide a difference.
        HttpServer sink = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        sink.createContext("/v1/logs", exchange -> {
            try (exchange) {
                exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
                exchange.sendResponseHeaders(200, -1);
            }
        });
        sink.start();
        String endpoint = "http://127.0.0.1:" + sink.getAddress().getPort();
        var generated = new ArrayList<Run>();
        var minimal = new ArrayList<Run>();
        try (var lab = new LoopbackLab(directory)) {
            for (int run = 0; run < 2 * ROUNDS; run++) {
                LoopbackCollector node =
                        lab.collector("target: {type: %s, endpoint: '%s'}, logs: {%s}".formatted(type, endpoint, logs));
                // Each goes first in every other round, so that a drift in the machine favours neither.
                boolean ours = run % 4 == 0 || run % 4 == 3;
                if (!ours) {
                    node.replaceConfig(minimal(node, endpoint, encoding));
                }
                (ours ? generated : minimal).add(measure(lab, node));
            }
        } finally {
            sink.stop(0);
        }
        System.out.printf("%n%s: %d lines from %d pods, the median of %d rounds%n%n", type, LINES, PODS, ROUNDS);
        System.out.printf("| | generated | minimal | ratio |%n|---|--:|--:|--:|%n");
        double speed = row("lines a second", generated, minimal, Run::linesPerSecond);
        row("CPU microseconds a line", generated, minimal, Run::cpuMicrosPerLine);
        double memory = row("peak RSS, MiB", generated, minimal, Run::peakMebibytes);
        System.out.printf(
                "%nWithin %s times: speed %s, memory %s%n",
                BOUND, speed * BOUND >= 1 ? "met" : "MISSED", memory <= BOUND ? "met" : "MISSED");
    }

    /** The collector's defaults, with a queue in memory. Unless that queue blocks, it drops a part of the backlog. */
    private static String minimal(LoopbackCollector node, String endpoint, String encoding) {
        return """
                receivers:
                  file_log: {include: ['%s/*/*/*.log'], include_file_path: true, operators: [{type: container}]}
                exporters:
                  otlp_http: {endpoint: '%s', encoding: %s, sending_queue: {block_on_overflow: true}}
                service:
                  pipelines: {logs: {receivers: [file_log], exporters: [otlp_http]}}
                  telemetry: {metrics: {readers: [{pull: {exporter: {prometheus: {host: 127.0.0.1, port: %d}}}}]}}
                """.formatted(node.file("/var/log/pods"), endpoint, encoding, node.metricsPort);
    }

    /** From the moment at which the files appear until the backend has taken the last line. */
    private Run measure(LoopbackLab lab, LoopbackCollector node) throws IOException {
        Path pods = node.file("/var/log/pods");
        Path backlog = node.file("/backlog");
        for (int pod = 0; pod < PODS; pod++) {
            write(backlog, pod, LINES / PODS);
        }
        // Files that exist at the receiver's first look are read from their end, so that look must be over.
        write(pods, PODS, 1);
        LoopbackProgram collector = lab.start(node);
        eventually().until(() -> collector.log().contains("Started watching file"));

        Duration cpuBefore = collector.cpu();
        long start = System.nanoTime();
        for (int pod = 0; pod < PODS; pod++) {
            Files.move(backlog.resolve(name(pod)), pods.resolve(name(pod)));
        }
        eventually()
                .atMost(Duration.ofMinutes(5))
                .pollInterval(Duration.ofMillis(100))
                .until(() -> node.own("otelcol_exporter_sent_log_records") + node.own("otelcol_exporter_enqueue_failed")
                        >= LINES);
        double seconds = (System.nanoTime() - start) / 1e9;
        var run = new Run(
                LINES / seconds,
                collector.cpu().minus(cpuBefore).toNanos() / 1e3 / LINES,
                collector.peakResidentKibibytes() / 1024.0);
        assertThat(node.own("otelcol_exporter_sent_log_records")).isEqualTo(LINES);
        collector.kill();
        return run;
    }

    private static void write(Path pods, int pod, int lines) throws IOException {
        Path container = Files.createDirectories(pods.resolve(name(pod)).resolve("app"));
        try (var file = Files.newBufferedWriter(container.resolve("0.log"))) {
            for (int line = 0; line < lines; line++) {
                file.write("2026-03-01T12:00:00.123456789Z stdout F 10.0.0." + pod + " \"GET /orders/" + line
                        + " HTTP/1.1\" 200 " + line % 9973 + " trace=" + Long.toHexString(line * 0x9E3779B97F4A7C15L)
                        + " \"Mozilla/5.0 (X11; Linux x86_64)\"\n");
            }
        }
    }

    private static String name(int pod) {
        return "shop_web-%d_0a1b2c3d-1111-2222-3333-%012d".formatted(pod, pod);
    }

    private static double row(String title, List<Run> generated, List<Run> minimal, ToDoubleFunction<Run> measure) {
        double ours = median(generated, measure);
        double theirs = median(minimal, measure);
        System.out.printf(Locale.ROOT, "| %s | %.0f | %.0f | %.2f |%n", title, ours, theirs, ours / theirs);
        return ours / theirs;
    }

    private static double median(List<Run> runs, ToDoubleFunction<Run> measure) {
        double[] sorted = runs.stream().mapToDouble(measure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
