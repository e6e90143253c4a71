package dev.mainstay.e2e.telemetry;

import static dev.mainstay.e2e.Waits.eventually;
import static dev.mainstay.e2e.telemetry.Workloads.workload;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.mainstay.api.telemetry.Telemetry;
import dev.mainstay.e2e.ClusterTest;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.Waits;
import dev.mainstay.e2e.Writes;
import dev.mainstay.e2e.server.PodWebhook;
import dev.mainstay.e2e.server.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Injection into real pods, one of them with the real Java agent. The webhook and the gateway are stand-ins. */
@ClusterTest
@ResourceLock(UpstreamOperator.LOCK)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class InjectionIT {
    private static final String IDLE = "command: [sleep, '3600']";

    private final Lab lab;
    private final Sandbox shop;
    private final Sandbox home;
    private final String name;
    private Sandbox outpost;
    private Parseable parseable;
    private Gateway gateway;
    private Webhook webhook;
    private PodWebhook admission;
    private Map<String, JsonNode> untouched;

    InjectionIT(Lab lab, Sandbox shop) {
        this.lab = lab;
        this.shop = shop;
        this.home = lab.namespace(Telemetry.NAMESPACE);
        this.name = shop.name();
    }

    @BeforeAll
    void startWorkloads(@TempDir Path directory) throws IOException, GeneralSecurityException {
        UpstreamOperator.assumeCrds();
        UpstreamOperator.installCrds(lab);
        outpost = lab.sandbox("injection-outpost");
        parseable = new Parseable();
        gateway = new Gateway();
        webhook = new Webhook(lab, Set.of("java"));
        admission = PodWebhook.register(lab, name, "Ignore", directory, webhook::review);
        lab.kubectl("label", "namespace", shop.name(), outpost.name(), "webhook=" + name, "traced=" + name)
                .orThrow();
        shop.apply(String.join(
                "---\n",
                workload(
                        "Deployment",
                        "orders",
                        1,
                        "{}",
                        lab.image("traced-java"),
                        "command: [java, -XX:TieredStopAtLevel=1, -XX:+UseSerialGC, -cp, /opt/orders, Orders],"
                                + " readinessProbe: {httpGet: {path: /orders, port: 8080}, periodSeconds: 1, timeoutSeconds: 10}"),
                workload(
                        "Deployment",
                        "web",
                        2,
                        "{note: kept}",
                        "lab.test/busybox:1",
                        IDLE + ", env: [{name: NODE_ENV, value: production}]"),
                workload(
                        "StatefulSet",
                        "fragile",
                        1,
                        "{mainstay.dev/language: python}",
                        lab.image("fragile"),
                        "readinessProbe: {exec: {command: [sh, -c, 'test -z \"$OTEL_SERVICE_NAME\"']}, periodSeconds: 2, timeoutSeconds: 10}"),
                workload(
                        "Deployment",
                        "own",
                        1,
                        "{mainstay.dev/language: java, instrumentation.opentelemetry.io/inject-java: 'false'}",
                        "lab.test/busybox:1",
                        IDLE),
                workload("Deployment", "unknown", 1, "{}", "lab.test/busybox:1", IDLE)));
        outpost.apply(
                workload("StatefulSet", "ledger", 1, "{mainstay.dev/language: dotnet}", "lab.test/busybox:1", IDLE));
        untouched = specs();
        Parseable.writeSecret(lab, name, Parseable.PASSWORD);
    }

    @AfterAll
    void clearAway() {
        if (outpost != null) {
            outpost.close();
            lab.kubectl("delete", "telemetry", name, name + "-rival", "--ignore-not-found", "--timeout=4m")
                    .orThrow();
            home.kubectl("delete", "secret", name, "--ignore-not-found").orThrow();
            Stream.of(admission, gateway, parseable).filter(Objects::nonNull).forEach(TestServer::close);
        }
    }

    @Test
    @Order(1)
    void injectsTwoAtATimeOnceTheGatewayIsReady() {
        home.apply(telemetry(name));
        assertThat(awaitState("web", "Waiting").path("message").asText()).contains("gateway");
        assertThat(specs()).isEqualTo(untouched);

        gateway.serveAs(lab, UpstreamOperator.reportReady(lab, name + "-gateway"));
        var mostAtOnce = new AtomicLong();
        eventually().until(() -> {
            // Read in this order, the count can be too low but never too high.
            Set<String> restarting = new HashSet<>(changed());
            List<JsonNode> ended = operations().stream()
                    .filter(it -> it.path("status").has("finishedAt"))
                    .toList();
            ended.forEach(it -> restarting.remove(it.at("/spec/parameters/name").asText()));
            mostAtOnce.accumulateAndGet(restarting.size(), Math::max);
            return ended.size() == 4;
        });

        assertThat(mostAtOnce.get()).isBetween(1L, 2L);
        assertThat(operations())
                .anyMatch(it -> it.at("/status/steps").toString().contains("Waiting for"));
        assertThat(awaitState("web", "Instrumented").path("injectedPods").asInt())
                .isEqualTo(2);
        assertThat(awaitState("ledger", "Instrumented")
                        .at("/containers/0/language")
                        .asText())
                .isEqualTo("dotnet");
        assertThat(awaitState("own", "Skipped").path("message").asText()).contains("its own annotation");
        assertThat(awaitState("unknown", "Skipped").path("message").asText()).contains("known language");
        assertThat(changed()).containsExactlyInAnyOrder("orders", "web", "ledger");
    }

    @Test
    @Order(2)
    void theJavaAgentDeliversSpansToTheGatewayWithoutCredentials() {
        assertThat(awaitState("orders", "Instrumented")
                        .at("/containers/0/source")
                        .asText())
                .isEqualTo("command");

        eventually()
                .untilAsserted(() -> assertThat(gateway.exports())
                        .anySatisfy(
                                it -> assertThat(it.body()).contains("GET /orders", "service.name", "opentelemetry")));
        assertThat(gateway.exports())
                .extracting("host", "path", "contentType", "authorized")
                .containsOnly(tuple(
                        name + "-gateway-collector.mainstay-telemetry.svc:4318",
                        "/v1/traces",
                        "application/x-protobuf",
                        false));
        assertThat(shop.list("Pod").toString() + operations())
                .doesNotContain(Parseable.spellings(Parseable.PASSWORD))
                .doesNotContain("secretKeyRef");
    }

    @Test
    @Order(3)
    void aWorkloadThatBrokeIsRestoredAndLeftAlone() {
        awaitState("fragile", "Broken");
        assertThat(operations())
                .filteredOn(it -> it.at("/spec/parameters/name").asText().equals("fragile"))
                .singleElement()
                .satisfies(it -> {
                    assertThat(it.at("/status/phase").asText()).isEqualTo("Failed");
                    assertThat(it.at("/status/message").asText()).contains("exit code 1", "run without an agent");
                });
        assertThat(shop.awaitReady("Pod", "fragile-0").path("spec").has("initContainers"))
                .isFalse();
        assertThat(home.get("Telemetry", name).at("/status/brokenImages").findValuesAsText("image"))
                .singleElement()
                .asString()
                .contains("fragile");

        Writes writes = lab.writesFromNow();
        shop.patch("Deployment", "unknown", "metadata: {labels: {wakes: the-controller}}");
        Waits.throughout(
                Duration.ofSeconds(3),
                () -> assertThat(writes.all())
                        .noneMatch(it -> it.byOperator()
                                && (it.namespace().equals(shop.name())
                                        || it.name().startsWith(name))));
    }

    @Test
    @Order(4)
    void aPodThatMissedInjectionIsBareUntilItIsRestarted() {
        webhook.failingFor().add("web");
        shop.delete(
                "Pod",
                shop.list("Pod", "app=web").getFirst().at("/metadata/name").asText());

        JsonNode web = awaitState("web", "Bare");
        assertThat(List.of(
                        web.path("injectedPods").asInt(), web.path("barePods").asInt()))
                .containsExactly(1, 1);

        webhook.failingFor().clear();
        assertThat(shop.mainstay("telemetry", "instrument", name, "deployment/web")
                        .orThrow())
                .contains("2 of 2 pods");
        assertThat(awaitState("web", "Instrumented").path("barePods").asInt()).isZero();
    }

    @Test
    @Order(5)
    void aSecondClaimStallsTheNewcomer() {
        Map<String, JsonNode> before = specs();
        home.apply(telemetry(name + "-rival"));

        JsonNode stalled = home.awaitCondition("Telemetry", name + "-rival", "Stalled", "True");
        assertThat(stalled.path("reason").asText()).isEqualTo("WorkloadClaimed");
        assertThat(stalled.path("message").asText()).contains("The Telemetry " + name + " also claims");
        assertThat(home.find(UpstreamOperator.COLLECTOR, name + "-rival-gateway"))
                .isEmpty();
        home.delete("Telemetry", name + "-rival");
        assertThat(specs()).isEqualTo(before);
    }

    @Test
    @Order(6)
    void deselectingAndDeletingLeaveEverySpecAsItWas() {
        lab.kubectl("label", "namespace", outpost.name(), "traced-").orThrow();
        eventually().untilAsserted(() -> assertThat(changed()).containsExactlyInAnyOrder("orders", "web"));

        home.delete("Telemetry", name);

        assertThat(specs()).isEqualTo(untouched);
        eventually()
                .untilAsserted(() -> assertThat(shop.list("Pod"))
                        .hasSize(6)
                        .noneMatch(it -> it.path("spec").has("initContainers")));
        assertThat(shop.get("Deployment", "own").at("/metadata/generation").asInt())
                .isOne();
        assertThat(UpstreamOperator.instrumentation(lab, Telemetry.NAMESPACE, name))
                .isEmpty();
    }

    private JsonNode awaitState(String workload, String state) {
        Function<JsonNode, Optional<JsonNode>> entry = telemetry -> telemetry
                .at("/status/workloads")
                .valueStream()
                .filter(it -> it.path("name").asText().equals(workload)
                        && it.path("state").asText().equals(state))
                .findFirst();
        return entry.apply(home.await(
                        "Telemetry",
                        name,
                        "list " + workload + " as " + state,
                        it -> entry.apply(it).isPresent()))
                .orElseThrow();
    }

    private List<JsonNode> operations() {
        return home.list("Operation", "app.kubernetes.io/instance=" + name);
    }

    private Map<String, JsonNode> specs() {
        return Stream.of(shop.list("Deployment"), shop.list("StatefulSet"), outpost.list("StatefulSet"))
                .flatMap(List::stream)
                .collect(toMap(it -> it.at("/metadata/name").asText(), it -> it.get("spec")));
    }

    private List<String> changed() {
        return specs().entrySet().stream()
                .filter(it -> !it.getValue().equals(untouched.get(it.getKey())))
                .map(Map.Entry::getKey)
                .toList();
    }

    private String telemetry(String called) {
        return """
                apiVersion: mainstay.dev/v1
                kind: Telemetry
                metadata: {name: %s}
                spec:
                  target: {endpoint: "%s", credentialsSecret: {name: %s}}
                  namespaceSelector: {matchLabels: {traced: %s}}
                  traces: {targetDataset: traces, instrumentation: {}}
                  restarts: {settleTime: 2s}
                """.formatted(called, parseable.url(), name, name);
    }
}
