package dev.mainstay.telemetry.collector;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.mainstay.kit.http.Call;
import dev.mainstay.kit.http.Reply;
import dev.mainstay.kit.objects.Json;
import dev.mainstay.telemetry.backend.ExportMeter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One generated collector as a process. Its mounts are directories, it listens on free ports of loopback, and nothing
 * that would ask an API server or a kubelet is left in its configuration.
 */
final class LoopbackCollector {
    static final String READY = "Everything is ready";

    private static final Set<String> CLUSTER_RECEIVERS = Set.of("kubelet_stats", "k8s_cluster", "k8s_events");

    final int metricsPort = LoopbackLab.freePort();
    final int otlpPort = LoopbackLab.freePort();

    private final Path root;
    private final Map<String, String> environment = new HashMap<>();
    private final List<String> flags = new ArrayList<>();
    private final ExportMeter meter = new ExportMeter();

    /** Its scrape jobs find one pod, which has the port {@code scraped} on 127.0.0.1. */
    LoopbackCollector(Path root, JsonNode spec, Map<String, Map<String, String>> secrets, int scraped)
            throws IOException {
        this.root = root;
        String config = withoutCluster(spec.get("config").deepCopy(), scraped)
                .toString()
                .replace("0.0.0.0:4317", "127.0.0.1:" + LoopbackLab.freePort())
                .replace("0.0.0.0:4318", "127.0.0.1:" + otlpPort)
                .replace("0.0.0.0:13133", "127.0.0.1:" + LoopbackLab.freePort())
                .replace("\"0.0.0.0\",\"port\":8888", "\"127.0.0.1\",\"port\":" + metricsPort);
        assertThat(config).doesNotContain("0.0.0.0", "kubernetes_sd", "serviceAccount");
        for (JsonNode mount : spec.path("volumeMounts")) {
            String path = mount.get("mountPath").asText();
            Files.createDirectories(file(path));
            config = config.replace('"' + path, "\"" + file(path));
            for (JsonNode volume : spec.path("volumes")) {
                if (volume.get("name").equals(mount.get("name"))) {
                    for (JsonNode item : volume.at("/secret/items")) {
                        Files.writeString(
                                file(path).resolve(item.get("path").asText()),
                                secrets.get(volume.at("/secret/secretName").asText())
                                        .get(item.get("key").asText()));
                    }
                }
            }
        }
        for (JsonNode variable : spec.path("env")) {
            JsonNode key = variable.at("/valueFrom/secretKeyRef");
            environment.put(
                    variable.get("name").asText(),
                    key.isMissingNode()
                            ? variable.path("value").asText("node-1")
                            : secrets.get(key.get("name").asText())
                                    .get(key.get("key").asText()));
        }
        spec.path("args").forEachEntry((name, value) -> flags.add("--" + name + "=" + value.asText()));
        Files.writeString(root.resolve("config.json"), config);
    }

    /** Where the container's path is. */
    Path file(String path) {
        return root.resolve(path.substring(1));
    }

    /** Leaves nothing of what was generated. */
    void replaceConfig(String yaml) throws IOException {
        environment.clear();
        flags.clear();
        Files.writeString(root.resolve("config.json"), yaml);
    }

    LoopbackProgram program(String... arguments) {
        var command = new ArrayList<>(List.of(System.getenv("MAINSTAY_COLLECTOR")));
        command.addAll(List.of(arguments));
        command.addAll(flags);
        command.add("--config=file:" + root.resolve("config.json"));
        return new LoopbackProgram(root.resolve("log"), environment, command.toArray(String[]::new));
    }

    /** What the operator would read at that time. */
    ExportMeter.Reading reading(Instant now) {
        return meter.read(List.of(new ExportMeter.Source("pod", metricsUrl(), now)), now, Duration.ofSeconds(1));
    }

    /** The sum of its own samples that start so. */
    double own(String name) {
        return Call.get(metricsUrl())
                .send()
                .toOptional()
                .map(Reply::body)
                .orElse("")
                .lines()
                .filter(it -> it.startsWith(name))
                .mapToDouble(it -> Double.parseDouble(it.substring(it.lastIndexOf(' ') + 1)))
                .sum();
    }

    private String metricsUrl() {
        return "http://127.0.0.1:" + metricsPort + "/metrics";
    }

    /** The otlp receiver takes the place of each receiver that needs a cluster, so that its pipeline stays. */
    private static JsonNode withoutCluster(ObjectNode config, int scraped) {
        ObjectNode receivers = config.withObjectProperty("receivers");
        receivers.remove(CLUSTER_RECEIVERS);
        config.withObjectProperty("processors").remove("k8s_attributes");
        for (JsonNode pipeline : config.at("/service/pipelines")) {
            pipeline.withArrayProperty("processors").removeIf(it -> it.asText().equals("k8s_attributes"));
            if (CLUSTER_RECEIVERS.contains(pipeline.at("/receivers/0").asText())) {
                pipeline.withArrayProperty("receivers").set(0, "otlp");
                receivers.set("otlp", CollectorComponent.OTLP.settings());
            }
        }
        for (JsonNode job : config.findParents("kubernetes_sd_configs")) {
            ((ObjectNode) job).remove("kubernetes_sd_configs");
            job.withArrayProperty("static_configs").add(Json.parse("""
                    {"targets": ["127.0.0.1:%d"], "labels": {"__meta_kubernetes_namespace": "shop",
                     "__meta_kubernetes_pod_ip": "127.0.0.1", "__meta_kubernetes_pod_name": "web-1"}}""".formatted(scraped)));
        }
        return config;
    }
}
