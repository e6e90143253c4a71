package dev.mainstay.e2e.telemetry;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.mainstay.api.telemetry.Telemetry;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.TestJson;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The OpenTelemetry operator's real CRDs, and stand-ins for what it does with a collector. */
final class UpstreamOperator {
    /** Held by each class that installs or removes the CRDs. */
    static final String LOCK = "opentelemetry-crds";

    static final String COLLECTOR = "OpenTelemetryCollector";

    private static final Path CRDS = Lab.CHECKOUT.resolve("../shared/crds");
    private static final List<String> PLURALS = List.of("opentelemetrycollectors", "instrumentations");

    private UpstreamOperator() {}

    static void assumeCrds() {
        assumeTrue(
                PLURALS.stream().allMatch(it -> Files.exists(file(it))),
                "Skipped: the OpenTelemetry operator's CRDs are not in ../shared/crds");
    }

    static void installCrds(Lab lab) {
        for (String plural : PLURALS) {
            lab.kubectl("apply", "--server-side", "-f", file(plural).toString()).orThrow();
            lab.admin().awaitServed(plural + ".opentelemetry.io");
        }
    }

    static void removeCrds(Lab lab) {
        PLURALS.forEach(plural -> lab.kubectl("delete", "crd", "--ignore-not-found", plural + ".opentelemetry.io")
                .orThrow());
    }

    static JsonNode reportReady(Lab lab, String collector) {
        JsonNode found = lab.namespace(Telemetry.NAMESPACE).await(COLLECTOR, collector, "exist", _ -> true);
        report(lab, collector, "1/1");
        return found;
    }

    static void report(Lab lab, String collector, String replicas) {
        lab.namespace(Telemetry.NAMESPACE)
                .kubectl(
                        "patch",
                        COLLECTOR,
                        collector,
                        "--subresource=status",
                        "--type=merge",
                        "-p",
                        "status: {scale: {statusReplicas: " + replicas + "}}")
                .orThrow();
    }

    /** Of an endpoint in a collector's configuration. */
    static int port(JsonNode endpoint) {
        return Integer.parseInt(endpoint.asText().replaceFirst(".*:", ""));
    }

    /** A pod with the collector's labels, account, mounts and environment, that serves its metrics from /var/lib/otelcol. */
    static void runPod(Lab lab, JsonNode collector) {
        JsonNode spec = collector.path("spec");
        lab.namespace(Telemetry.NAMESPACE).apply("""
                apiVersion: v1
                kind: Pod
                metadata: {name: %s, labels: %s, ownerReferences: [%s]}
                spec:
                  terminationGracePeriodSeconds: 0
                  serviceAccountName: %s
                  securityContext: %s
                  volumes: %s
                  containers:
                    - name: otc-container
                      image: lab.test/busybox:1
                      command: [sh, -c, ': >/var/lib/otelcol/metrics && exec httpd -f -p %s -h /var/lib/otelcol']
                      securityContext: %s
                      volumeMounts: %s
                      env: %s
                """.formatted(
                        collector.at("/metadata/name"),
                        collector.at("/metadata/labels"),
                        ownerOf(collector),
                        spec.get("serviceAccount"),
                        spec.get("podSecurityContext"),
                        spec.get("volumes"),
                        spec.requiredAt("/config/service/telemetry/metrics/readers/0/pull/exporter/prometheus/port"),
                        spec.get("securityContext"),
                        spec.get("volumeMounts"),
                        spec.get("env")));
        lab.namespace(Telemetry.NAMESPACE)
                .awaitReady("Pod", collector.at("/metadata/name").asText());
    }

    /** Read by its path, since the group's preferred version lacks this kind. */
    static Optional<JsonNode> instrumentation(Lab lab, String namespace, String name) {
        String path = "/apis/opentelemetry.io/v1alpha1/namespaces/" + namespace + "/instrumentations/" + name;
        return Optional.ofNullable(lab.client().raw(path)).map(TestJson::parse);
    }

    static String ownerOf(JsonNode collector) {
        return "{apiVersion: %s, kind: %s, name: %s, uid: %s}"
                .formatted(
                        collector.get("apiVersion"),
                        collector.get("kind"),
                        collector.at("/metadata/name"),
                        collector.at("/metadata/uid"));
    }

    private static Path file(String plural) {
        return CRDS.resolve("opentelemetry.io_" + plural + ".yaml");
    }
}
