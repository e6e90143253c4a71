package dev.mainstay.e2e.telemetry;

import static dev.mainstay.e2e.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.mainstay.api.telemetry.Telemetry;
import dev.mainstay.e2e.ClusterTest;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Lengthy;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.server.PodWebhook;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The example, delivered by real collectors in pods and by real agents. The OpenTelemetry operator is a stand-in, and
 * the collector lacks its four Kubernetes components.
 */
@ClusterTest
@ResourceLock(UpstreamOperator.LOCK)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RealCollectorsIT {
    private static final String NAME = "delivered";
    private static final String BUSYBOX = "lab.test/busybox:1";

    private final Lab lab;
    private final Sandbox shop;
    private final Sandbox home;
    private Sandbox elsewhere;
    private RealBackend backend;
    private CollectorWorkloads collectors;
    private PodWebhook admission;

    RealCollectorsIT(Lab lab, Sandbox shop) {
        this.lab = lab;
        this.shop = shop;
        this.home = lab.namespace(Telemetry.NAMESPACE);
    }

    @BeforeAll
    void applyTheExample(@TempDir Path directory) throws IOException, GeneralSecurityException {
        UpstreamOperator.assumeCrds();
        UpstreamOperator.installCrds(lab);
        elsewhere = lab.sandbox("unselected");
        collectors = new CollectorWorkloads(lab, NAME);
        admission = PodWebhook.register(
                lab, NAME, "Ignore", directory, new Webhook(lab, Set.of("java", "python", "nodejs"))::review);
        backend = new RealBackend(lab, elsewhere);
        lab.kubectl("label", "namespace", shop.name(), "team=" + shop.name(), "webhook=" + NAME)
                .orThrow();
        shop.apply("""
                apiVersion: mainstay.dev/v1
                kind: PostgresCluster
                metadata: {name: db}
                spec: {version: "17", replicas: 1}
                """);
        serve("java", "/orders", "java, -XX:TieredStopAtLevel=1, -XX:+UseSerialGC, -cp, /opt/orders, Orders", "");
        serve(
                "python",
                "/admin/login/",
                "python, -m, gunicorn, -b, ':8080', -t, '300', catalog.wsgi",
                "{name: PYTHONPATH, value: /opt/site}");
        serve("nodejs", "/package.json", "node, /opt/server/node_modules/.bin/http-server, /opt/server, --silent", "");
        Parseable.writeSecret(lab, NAME, Parseable.PASSWORD);
        home.apply(Files.readString(Lab.CHECKOUT.resolve("examples/telemetry/parseable.yaml"))
                        .replaceAll("name: (production|parseable-creds)", "name: " + NAME)
                        .replace("team: payments", "team: " + shop.name())
                        .replace(
                                "https://parseable.example.com",
                                backend.url() + "\n    tls: {caSecret: " + RealBackend.AUTHORITY + "}")
                + """
                  collectors: {image: '%s'}
                  resourceAttributes: {k8s.cluster.name: lab}
                  restarts: {settleTime: 2s}
                """.formatted(lab.image("collector")));
        home.awaitReady("Telemetry", NAME);
    }

    @AfterAll
    void clearAway() {
        if (admission != null) {
            lab.kubectl("delete", "telemetry", NAME, "--ignore-not-found", "--timeout=4m")
                    .orThrow();
            home.kubectl("delete", "secret", NAME, RealBackend.AUTHORITY, "--ignore-not-found")
                    .orThrow();
            admission.close();
            collectors.close();
            elsewhere.close();
        }
    }

    @Test
    @Lengthy
    @Order(1)
    void aPodsLinesArriveFromItsFirstAndOnlyFromTheSelectedNamespaces() {
        elsewhere.runPod("talker", BUSYBOX, "sh", "-c", "echo not selected; sleep 3600");
        shop.runPod("talker", BUSYBOX, "sh", "-c", "echo order 42 für Zoë; printf '%040000d\\n' 7 >&2; sleep 3600");

        eventually().untilAsserted(() -> assertThat(linesOf("talker")).hasSize(2));
        assertThat(linesOf("talker"))
                .allSatisfy(it -> assertThat(it)
                        .containsAllEntriesOf(Map.of(
                                "k8s.cluster.name",
                                "lab",
                                "k8s.namespace.name",
                                shop.name(),
                                "k8s.pod.uid",
                                shop.get("Pod", "talker").at("/metadata/uid").asText(),
                                "k8s.container.name",
                                "main")))
                .extracting(it -> it.get("log.iostream") + " " + it.get("body"))
                .containsExactlyInAnyOrder("stdout order 42 für Zoë", "stderr " + "0".repeat(39_999) + "7");
    }

    @Test
    @Lengthy
    @Order(2)
    void aDatabasesLineArrivesParsedAndItsMetricWithItsPod() {
        shop.awaitReady("PostgresCluster", "db");
        String primary = shop.primaryOf("db");
        shop.database("db").sql("DO $$ BEGIN RAISE WARNING 'stock is low' USING ERRCODE = '01P42'; END $$");
        String limit = shop.database("db").sql("""
                SELECT current_setting('max_connections')::int - current_setting('reserved_connections')::int
                  - current_setting('superuser_reserved_connections')::int""");

        eventually()
                .untilAsserted(() -> assertThat(linesOf(primary))
                        .filteredOn(it -> "stock is low".equals(it.get("message")))
                        .singleElement()
                        .satisfies(it -> assertThat(it)
                                .containsEntry("severity", "WARNING")
                                .containsEntry("severityNumber", "13")
                                .containsEntry("sqlstate", "01P42")
                                .containsEntry("k8s.namespace.name", shop.name())
                                .containsEntry("k8s.container.name", "postgres")));
        awaitSeries(
                "mainstay_postgres_max_connections{namespace='" + shop.name() + "'}",
                Map.of(
                        "value",
                        limit,
                        "cluster",
                        "db",
                        "k8s.cluster.name",
                        "lab",
                        "k8s.namespace.name",
                        shop.name(),
                        "k8s.pod.name",
                        primary,
                        "k8s.node.name",
                        shop.nodeOf(primary)));
    }

    @ParameterizedTest
    @Lengthy
    @Order(3)
    @CsvSource({"java, GET /orders", "python, GET admin/login/", "nodejs, GET"})
    void aServicesSpanArrives(String language, String span) {
        eventually()
                .untilAsserted(() -> assertThat(backend.spans())
                        .filteredOn(it -> language.equals(it.get("service.name")))
                        .anySatisfy(it -> {
                            assertThat(it)
                                    .containsEntry("name", span)
                                    .containsEntry("telemetry.sdk.language", language)
                                    .containsEntry("k8s.cluster.name", "lab")
                                    .containsEntry("k8s.namespace.name", shop.name());
                            assertThat(it.getOrDefault("http.response.status_code", it.get("http.status_code")))
                                    .isIn("200", "204");
                            assertThat(shop.find("Pod", it.get("k8s.pod.name"))).isPresent();
                        }));
        shop.awaitCondition("Telemetry", NAME, "Instrumented", "True");
    }

    @Test
    @Lengthy
    @Order(4)
    void everyLineArrivesThroughAnOutageAndTheReplacementOfTheNodesCollectors() {
        shop.runPod("counter", BUSYBOX, "sh", "-c", "echo 1; sleep 3600");
        eventually().untilAsserted(() -> assertThat(linesOf("counter")).hasSize(1));

        backend.signal("STOP");
        try {
            shop.exec("counter", "sh", "-c", "seq 2 2500 >/proc/1/fd/1").orThrow();
            awaitReason("BackendUnreachable");
            home.kubectl(
                            "delete",
                            "pod",
                            "--grace-period=1",
                            "-l",
                            "mainstay.dev/collector=node," + Telemetry.LABEL + "=" + NAME)
                    .orThrow();
            shop.exec("counter", "sh", "-c", "seq 2501 5000 >/proc/1/fd/1").orThrow();
            assertThat(linesOf("counter")).hasSize(1);
        } finally {
            backend.signal("CONT");
        }

        eventually()
                .untilAsserted(() -> assertThat(linesOf("counter").stream()
                                .map(it -> Integer.valueOf(it.get("body")))
                                .distinct()
                                .sorted()
                                .toList())
                        .isEqualTo(IntStream.rangeClosed(1, 5000).boxed().toList()));
    }

    @Test
    @Lengthy
    @Order(5)
    void aScrapeFindsAnUndeclaredPortAndStatusShowsOneThatIsRefused() {
        for (Sandbox sandbox : List.of(shop, elsewhere)) {
            sandbox.runPod(
                    "till", BUSYBOX, "sh", "-c", "cd /tmp; echo basket_items 17 >metrics.txt; exec httpd -f -p 9100");
            sandbox.patch("Pod", "till", "metadata: {labels: {app: till}}");
        }
        home.patch("Telemetry", NAME, """
                spec:
                  metrics:
                    interval: 5s
                    scrape:
                      - {name: till, port: 9100, path: /metrics.txt, podSelector: {matchLabels: {app: till}}}
                      - {name: closed, port: 9101, podSelector: {matchLabels: {app: till}}}
                """);

        JsonNode signals = awaitReason("ReceiversFailing").at("/status/signals");
        assertThat(signals.findValues("failingReceivers").stream().flatMap(JsonNode::valueStream))
                .extracting(JsonNode::asText)
                .containsExactly("prometheus/scrape-closed");
        awaitSeries("basket_items", Map.of("value", "17", "k8s.namespace.name", shop.name(), "k8s.pod.name", "till"));
    }

    /** Its readiness probe makes the requests. Django answers only to the name localhost. */
    private void serve(String language, String path, String command, String env) {
        shop.apply(Workloads.workload(
                "Deployment", language, 1, "{}", lab.image("traced-" + language), """
                command: [%s], env: [%s], readinessProbe: {periodSeconds: 2, timeoutSeconds: 10, httpGet: \
                {path: %s, port: 8080, httpHeaders: [{name: Host, value: localhost}]}}""".formatted(command, env, path)));
    }

    private List<Map<String, String>> linesOf(String pod) {
        return backend.logs().stream()
                .filter(it -> pod.equals(it.get("k8s.pod.name")))
                .toList();
    }

    private void awaitSeries(String query, Map<String, String> expected) {
        eventually()
                .untilAsserted(() -> assertThat(backend.series(query))
                        .singleElement()
                        .satisfies(it -> assertThat(it).containsAllEntriesOf(expected)));
    }

    private JsonNode awaitReason(String reason) {
        return home.await(
                "Telemetry",
                NAME,
                "reach " + reason,
                it -> it.at("/status/conditions").findValuesAsText("reason").contains(reason));
    }
}
