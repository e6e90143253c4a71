package dev.mainstay.telemetry.collector;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.mainstay.api.telemetry.Telemetry;
import dev.mainstay.kit.objects.Json;
import dev.mainstay.telemetry.TelemetryFixtures;
import dev.mainstay.telemetry.spec.ExportRoute;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.rbac.ClusterRole;
import io.fabric8.kubernetes.api.model.rbac.PolicyRule;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManifestsTest {
    private static final List<String> PARTS = List.of(
            "logs: {targetDataset: l}",
            "logs: {podLogs: false, files: [{name: f, hostPath: /var/log/f, targetDataset: f}]}",
            "metrics: {targetDataset: m}",
            "metrics: {clusterMetrics: false, scrape: [{name: s, port: 80, targetDataset: s}]}",
            "traces: {targetDataset: t, instrumentation: {}}",
            "events: {targetDataset: e}",
            "namespaceSelector: {matchLabels: {team: a}}");
    private static final List<Namespace> NAMESPACES = List.of(
            TelemetryFixtures.namespace("shop", Map.of("team", "a")), TelemetryFixtures.namespace("other", Map.of()));

    @Test
    void everyCombinationUsesExactlyWhatItDefinesAndGetsExactlyTheRightsOfThat() {
        List<List<String>> specs = IntStream.range(0, 1 << PARTS.size())
                .filter(bits -> (bits & 3) != 3 && (bits & 12) != 12)
                .mapToObj(bits -> IntStream.range(0, PARTS.size())
                        .filter(i -> ((bits >> i) & 1) == 1)
                        .mapToObj(PARTS::get)
                        .toList())
                .toList();

        assertThat(specs).hasSize(72).allSatisfy(parts -> {
            Telemetry telemetry =
                    TelemetryFixtures.telemetry("t", TelemetryFixtures.TARGET + ", " + String.join(", ", parts));
            var manifests = new Manifests(telemetry, NAMESPACES);
            assertThat(ExportRoute.all(telemetry.getSpec()))
                    .allMatch(it -> !manifests.carriers(it).isEmpty());
            collectors(manifests).values().forEach(ManifestsTest::assertWhole);
        });
    }

    @Test
    void sendsToParseableAsJsonWithADatasetAndSourcePerSignal() {
        JsonNode cluster = collectors(
                        TelemetryFixtures.TARGET + ", metrics: {targetDataset: m}, events: {targetDataset: e}")
                .get("t-cluster");
        JsonNode events = cluster.at("/config/exporters/otlp_http~1events");

        assertThat(events.path("encoding").asText()).isEqualTo("json");
        assertThat(events.path("headers")).hasToString("{\"X-P-Log-Source\":\"otel-logs\",\"X-P-Stream\":\"e\"}");
        assertThat(cluster.at("/config/exporters/otlp_http~1metrics/headers/X-P-Log-Source")
                        .asText())
                .isEqualTo("otel-metrics");
        assertThat(cluster.path("env").findValues("secretKeyRef"))
                .extracting(it -> it.path("key").asText())
                .containsExactly("username", "password");
    }

    @Test
    void everyPipelineToParseableEndsByMakingItsRecordsReadableThere() {
        String signals = """
                logs: {targetDataset: l, jsonColumns: false, files: [{name: f, hostPath: /var/log/f}]}, traces: {targetDataset: t},
                metrics: {targetDataset: m, scrape: [{name: s, port: 80}]}, events: {targetDataset: e}""";
        var statements = new HashMap<String, String>();
        for (JsonNode collector :
                collectors(TelemetryFixtures.TARGET + ", " + signals).values()) {
            collector.at("/config/service/pipelines").forEachEntry((name, pipeline) -> {
                String last = pipeline.path("processors")
                        .valueStream()
                        .toList()
                        .getLast()
                        .asText();
                statements.put(
                        name, collector.at("/config/processors").path(last).toString());
            });
        }

        assertThat(statements)
                .hasSize(8)
                .allSatisfy((name, text) -> assertThat(text)
                        .contains(name.startsWith("metrics/") ? "Double(datapoint.value_int)" : "stringify_all"));
        assertThat(statements.keySet().stream().filter(it -> statements.get(it).contains("set(log.body")))
                .containsExactlyInAnyOrder("logs/pods", "logs/files-f");
        assertThat(collectors(TelemetryFixtures.TARGET + ", logs: {targetDataset: l}")
                        .toString())
                .doesNotContain("log.body");
        assertThat(collectors("target: {type: OTLP, endpoint: 'https://b.test'}, " + signals)
                        .toString())
                .doesNotContain("stringify_all", "value_int", "log.body");
    }

    @Test
    void aDatabasesLineGetsItsSeverityAfterRedaction() {
        JsonNode operators = collectors(TelemetryFixtures.TARGET + ", logs: {targetDataset: l, redact: [secret]}")
                .get("t-node")
                .at("/config/receivers/file_log~1pods/operators");

        assertThat(operators.findValuesAsText("type")).containsExactly("container", "regex_replace", "json_parser");
        assertThat(operators.at("/2/severity/parse_from").asText()).isEqualTo("attributes.level");
    }

    @Test
    void usersTextIsNotExpandedButTheTokenIs() {
        JsonNode exporter = collectors("""
                target: {type: OTLP, endpoint: 'https://b.test/${env:HOME}/', credentialsSecret: {name: c, scheme: Bearer},
                         headers: {A: '${env:BACKEND_TOKEN}'}},
                traces: {targetDataset: ignored}""").get("t-gateway").at("/config/exporters/otlp_http~1traces");

        assertThat(exporter.path("endpoint").asText()).isEqualTo("https://b.test/$${env:HOME}");
        assertThat(exporter.path("headers"))
                .hasToString("{\"A\":\"$${env:BACKEND_TOKEN}\",\"Authorization\":\"Bearer ${env:BACKEND_TOKEN}\"}");
        assertThat(exporter.path("encoding").asText()).isEqualTo("proto");
    }

    @Test
    void aSelectorThatMatchesNothingCollectsOnlyTheDatabases() {
        Map<String, JsonNode> collectors = collectors(
                TelemetryFixtures.TARGET
                        + ", namespaceSelector: {matchLabels: {team: z}}, logs: {targetDataset: l}, metrics: {targetDataset: m}");
        JsonNode node = collectors.get("t-node").path("config");

        assertThat(node.at("/receivers/file_log~1pods/include")).hasToString("[\"/var/log/pods/*/postgres/*.log\"]");
        assertThat(node.at("/processors/filter~1logs/log_conditions/0").asText())
                .contains("not IsMatch(resource.attributes[\"k8s.namespace.name\"], \"^()$$\")")
                .endsWith("resource.attributes[\"mainstay.cluster\"] == nil");
        assertThat(collectors
                        .get("t-cluster")
                        .at("/config/service/pipelines/metrics~1postgres/processors")
                        .toString())
                .doesNotContain("filter/metrics");
    }

    @Test
    void everyCollectorMountsOnlyTheKeysOfTheCertificatesThatItNeeds() {
        assertThat(collectors("""
                        target: {type: OTLP, protocol: GRPC, endpoint: 'https://b.test', tls: {caSecret: a, clientCertificateSecret: c}},
                        logs: {}, metrics: {temporality: Delta}, traces: {}""").values()).hasSize(3).allSatisfy(collector -> {
            assertWhole(collector);
            assertThat(collector.path("volumes").findValuesAsText("key"))
                    .containsExactly("ca.crt", "tls.crt", "tls.key");
            assertThat(collector.at("/config/exporters").findValuesAsText("endpoint"))
                    .containsOnly("b.test:443");
        });
    }

    @Test
    void aKubeletsAddressIsInBracketsOnlyForIpv6() {
        String spec = TelemetryFixtures.TARGET + ", metrics: {targetDataset: m}";
        String endpoint = "/config/receivers/kubelet_stats/endpoint";

        assertThat(collectors(spec).get("t-node").at(endpoint).asText()).isEqualTo("${env:K8S_NODE_IP}:10250");
        assertThat(collectors(spec + ", collectors: {ipFamily: IPv6}")
                        .get("t-node")
                        .at(endpoint)
                        .asText())
                .isEqualTo("[${env:K8S_NODE_IP}]:10250");
    }

    private static void assertWhole(JsonNode collector) {
        JsonNode config = collector.path("config");
        JsonNode pipelines = config.at("/service/pipelines");
        var needed = new HashSet<String>();
        for (String section : List.of("receivers", "processors", "exporters", "extensions")) {
            List<JsonNode> uses = section.equals("extensions")
                    ? List.of(config.at("/service/extensions"))
                    : pipelines.findValues(section);
            Set<String> used = uses.stream()
                    .flatMap(JsonNode::valueStream)
                    .map(JsonNode::asText)
                    .collect(toSet());
            assertThat(config.path(section).fieldNames()).toIterable().containsExactlyInAnyOrderElementsOf(used);
            used.forEach(id -> needed.addAll(
                    rights(CollectorComponent.valueOf(id.replaceFirst("/.*", "").toUpperCase(Locale.ROOT))
                            .rules())));
        }
        assertThat(pipelines)
                .isNotEmpty()
                .allMatch(it -> it.at("/processors/0").asText().equals("memory_limiter"));
        assertThat(config.path("exporters"))
                .allMatch(it -> it.at("/sending_queue/storage").isTextual()
                        && it.at("/sending_queue/batch").isObject());
        assertThat(Stream.of("storage", "authenticator").flatMap(it -> config.findValuesAsText(it).stream()))
                .allMatch(config.path("extensions")::has);
        assertThat(Pattern.compile("\\$\\{env:(\\w+)}")
                        .matcher(config.toString())
                        .results()
                        .map(it -> it.group(1)))
                .isSubsetOf(collector
                        .path("env")
                        .valueStream()
                        .map(it -> it.path("name").asText())
                        .toList());

        Set<String> granted = Stream.of(CollectorAccount.values())
                .filter(it ->
                        it.accountName().equals(collector.path("serviceAccount").asText()))
                .flatMap(it -> it.manifests().stream())
                .flatMap(it -> it instanceof ClusterRole role ? rights(role.getRules()).stream() : Stream.empty())
                .collect(toSet());
        assertThat(granted).isEqualTo(needed).noneMatch(it -> it.contains("secrets") || it.contains("*"));
    }

    private static List<String> rights(List<PolicyRule> rules) {
        return rules.stream()
                .flatMap(rule -> rule.getResources().stream()
                        .flatMap(resource ->
                                rule.getVerbs().stream().map(verb -> verb + " " + rule.getApiGroups() + resource)))
                .toList();
    }

    private static Map<String, JsonNode> collectors(String spec) {
        return collectors(new Manifests(TelemetryFixtures.telemetry("t", spec), NAMESPACES));
    }

    private static Map<String, JsonNode> collectors(Manifests manifests) {
        return manifests.objects(Optional.empty()).stream()
                .filter(OpenTelemetryCollector.class::isInstance)
                .collect(toMap(
                        it -> it.getMetadata().getName(), it -> Json.tree(it).get("spec")));
    }
}
