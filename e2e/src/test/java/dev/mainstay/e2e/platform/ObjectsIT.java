package dev.mainstay.e2e.platform;

import static dev.mainstay.e2e.Waits.eventually;
import static dev.mainstay.e2e.Waits.throughout;
import static dev.mainstay.e2e.platform.Platforms.blueprint;
import static dev.mainstay.e2e.platform.Platforms.platform;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.mainstay.e2e.ClusterTest;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.Writes;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** How a Platform keeps its objects, and with whose rights. */
@ClusterTest
class ObjectsIT {
    private static final String SHOP =
            blueprint("shop", """
            parameters:
              version: {type: string, default: "1"}
              greeting: {type: string, default: hello}
              port: {type: integer, default: 80}
            components:
              - name: web
                generatedSecrets: [{name: keys, keys: [session]}]
                autoscale: {query: "no_such_metric", targetPerReplica: 1, interval: 1s, cooldown: 1s}
                resources:
                  - %s
                  - {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {greeting: "${params.greeting}"}}
                  - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: "${params.port}"}]}}
              - name: worker
                dependsOn: [web]
                resources: [%s]
            """.formatted(Platforms.deployment("web"), Platforms.deployment("worker")));

    private final Lab lab;
    private final Sandbox shop;

    ObjectsIT(Lab lab, Sandbox shop) {
        this.lab = lab;
        this.shop = shop;
        Platforms.grantAccess(shop);
        shop.apply(SHOP);
        shop.apply(platform("shop", "blueprint: shop"));
    }

    @BeforeEach
    void converged() {
        shop.awaitReady("Platform", "shop");
    }

    @Test
    void restoresAnEditedChildFromItsWatchAndThenWritesNothing() {
        var config = lab.client().configMaps().inNamespace(shop.name()).withName("web");
        Map<String, String> original = config.get().getData();
        long generation =
                shop.get("Deployment", "web").at("/metadata/generation").asLong();

        config.patch(
                new PatchContext.Builder()
                        .withPatchType(PatchType.JSON_MERGE)
                        .withFieldManager("kubectl-edit")
                        .build(),
                "{\"data\": {\"greeting\": \"edited\", \"extra\": \"added\"}}");
        // Only a watch can do this in time: a converged Platform is next looked at in an hour.
        config.waitUntilCondition(it -> it.getData().equals(original), 1, TimeUnit.MINUTES);
        assertThat(shop.get("Deployment", "web").at("/metadata/generation").asLong())
                .as("no pod was rolled")
                .isEqualTo(generation);

        shop.kubectl("scale", "deployment/worker", "--replicas=0").orThrow();
        shop.await(
                "Deployment",
                "worker",
                "return to 1",
                it -> replicas(it) == 1 && it.at("/status/availableReplicas").asInt() == 1);
        shop.delete("Service", "web");
        shop.await("Service", "web", "return", _ -> true);
        converged();

        // The Event that follows the status is the last write, unless the Blueprint's counts have been held back.
        eventually().untilAsserted(() -> {
            Writes settling = lab.writesFromNow();
            throughout(
                    Duration.ofSeconds(1), () -> assertThat(settling.in(shop)).isEmpty());
            JsonNode counts = shop.get("Blueprint", "shop").path("status");
            assertThat(counts.required("readyPlatforms")).isEqualTo(counts.required("platforms"));
        });
        Writes writes = lab.writesFromNow();
        shop.kubectl("annotate", "platform/shop", "example.com/nudge=1").orThrow();
        throughout(Duration.ofSeconds(4), () -> assertThat(writes.in(shop)).isEmpty());
    }

    @Test
    void rollsPodsForNewConfigurationAndKeepsValuesAndSecrets() throws IOException {
        String secret = shop.secret("keys", "session");
        String tricky = "\"quoted\" ${platform.name} $${x}\n- kind: Secret";
        String change =
                platform("shop", "blueprint: shop, parameters: {greeting: %s}".formatted(TextNode.valueOf(tricky)));
        Path file = Files.writeString(Files.createTempFile("platform", ".yaml"), change);
        String plan = shop.mainstay("platform", "plan", "-f", file.toString()).orThrow();
        Files.delete(file);
        assertThat(plan)
                .containsSubsequence(
                        "update ConfigMap/web", "data.greeting", "update Deployment/web", "pods are replaced")
                .doesNotContain("worker");
        JsonNode before = shop.get("Deployment", "web").at("/spec/template");

        shop.apply(change);
        converged();

        assertThat(shop.get("ConfigMap", "web").at("/data/greeting").asText()).isEqualTo(tricky);
        assertThat(shop.get("Deployment", "web").at("/spec/template")).isNotEqualTo(before);
        assertThat(shop.secret("keys", "session")).isEqualTo(secret);
    }

    @Test
    void leavesAnObjectWithIgnoreDiffAlone() {
        shop.patch(
                "Service",
                "web",
                "metadata: {annotations: {mainstay.dev/ignore-diff: 'true'}}\nspec: {ports: [{port: 81}]}");
        shop.await(
                "Platform",
                "shop",
                "list it",
                it -> it.at("/status/ignored/0").asText().equals("Service/web"));
        assertThat(shop.get("Service", "web").at("/spec/ports/0/port").asInt()).isEqualTo(81);

        shop.kubectl("annotate", "service/web", "mainstay.dev/ignore-diff-").orThrow();
        shop.await(
                "Service",
                "web",
                "be reset",
                it -> it.at("/spec/ports").findValuesAsText("port").equals(List.of("80")));
    }

    @Test
    void staysAsItWasAndStillRepairsDriftWhileItsSpecIsInvalid() {
        shop.patch("Platform", "shop", "spec: {parameters: {version: '2', port: 70000}}");
        assertThat(Platforms.stall(shop, "shop")).contains("InvalidSpec", "components[web].resources[2]", "65535");
        assertThat(shop.get("Deployment", "web")
                        .at("/spec/template/metadata/labels/version")
                        .asText())
                .isEqualTo("1");

        shop.delete("Service", "web");
        shop.await("Service", "web", "return", it -> it.at("/spec/ports/0/port").asInt() == 80);
        shop.patch("Platform", "shop", "spec: {parameters: {version: null, port: null}}");
    }

    @Test
    void neverFightsAnAutoscaler() {
        shop.patch("Platform", "shop", "spec: {scale: {web: {replicas: 2}, worker: {replicas: 1-3, cpu: 10m}}}");
        converged();
        assertThat(shop.get("HorizontalPodAutoscaler", "worker")
                        .at("/spec/maxReplicas")
                        .asInt())
                .isEqualTo(3);
        // The lab has no metrics server, so this is the write that the HPA's controller would make.
        shop.kubectl(
                        "patch",
                        "deployment/worker",
                        "--subresource=scale",
                        "--field-manager=kube-controller-manager",
                        "--type=merge",
                        "-p",
                        "{\"spec\":{\"replicas\":2}}")
                .orThrow();
        shop.patch("Platform", "shop", "spec: {scale: {web: {replicas: 1-3}, worker: {cpu: 11m}}}");
        shop.await(
                "Platform",
                "shop",
                "miss its metric",
                it -> !it.at("/status/autoscalers/0/problem").isMissingNode());
        converged();

        Writes writes = lab.writesFromNow();
        throughout(
                Duration.ofSeconds(3),
                () -> assertThat(List.of(
                                replicas(shop.get("Deployment", "web")), replicas(shop.get("Deployment", "worker"))))
                        .containsExactly(2, 2));
        assertThat(writes.in(shop)).noneMatch(it -> it.resource().equals("deployments"));

        shop.patch("Platform", "shop", "spec: {scale: null}");
        converged();
        assertThat(shop.list("HorizontalPodAutoscaler")).isEmpty();
        assertThat(shop.list("Deployment")).allMatch(it -> replicas(it) == 1);
    }

    @Test
    void namesTheBlueprintThatIsMissing(Sandbox sandbox) {
        sandbox.apply(platform("near", "blueprint: absent"));
        sandbox.apply(platform("far", "clusterBlueprint: absent"));

        assertThat(Platforms.stall(sandbox, "near")).contains("there is no Blueprint \"absent\"");
        assertThat(Platforms.stall(sandbox, "far")).contains("there is no ClusterBlueprint \"absent\"");
    }

    @Test
    void neverOverwritesWhatItDidNotMake(Sandbox sandbox) {
        Platforms.grantAccess(sandbox);
        sandbox.kubectl("create", "configmap", "taken", "--from-literal=by=hand")
                .orThrow();
        sandbox.apply(
                blueprint(
                        "b",
                        "components: [{name: c, resources: [{apiVersion: v1, kind: ConfigMap, metadata: {name: taken}, data: {by: us}}]}]"));
        sandbox.apply(platform("p", "blueprint: b"));
        assertThat(Platforms.stall(sandbox, "p")).contains("NameTaken", "ConfigMap/taken");
        assertThat(sandbox.get("ConfigMap", "taken").at("/data/by").asText()).isEqualTo("hand");
    }

    @Test
    void cannotMakeARoleBindingUnlessItsServiceAccountMay(Sandbox sandbox) {
        Platforms.grantAccess(sandbox);
        sandbox.apply(blueprint("grant", """
                parameters: {role: {type: string, default: admin}}
                components:
                  - name: grant
                    resources:
                      - apiVersion: rbac.authorization.k8s.io/v1
                        kind: RoleBinding
                        metadata: {name: wanted}
                        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "${params.role}"}
                        subjects: [{kind: ServiceAccount, name: default}]
                """));
        sandbox.apply(platform("grant", "blueprint: grant"));
        assertThat(Platforms.stall(sandbox, "grant"))
                .contains(
                        "MissingPermission",
                        "mainstay-platform may not",
                        "create",
                        "rolebindings.rbac.authorization.k8s.io");
        assertThat(sandbox.find("RoleBinding", "wanted")).isEmpty();

        String account = "--serviceaccount=" + sandbox.name() + ":mainstay-platform";
        sandbox.kubectl(
                        "create",
                        "role",
                        "binder",
                        "--verb=get,list,watch,create,patch,delete",
                        "--resource=rolebindings")
                .orThrow();
        sandbox.kubectl("create", "rolebinding", "binder", "--role=binder", account)
                .orThrow();
        sandbox.await(
                "Platform",
                "grant",
                "be refused a role beyond its own",
                it -> it.path("status").toString().contains("not currently held"));
        assertThat(sandbox.find("RoleBinding", "wanted")).isEmpty();

        sandbox.kubectl("create", "rolebinding", "viewer", "--clusterrole=view", account)
                .orThrow();
        sandbox.patch("Platform", "grant", "spec: {parameters: {role: view}}");
        sandbox.awaitReady("Platform", "grant");
        assertThat(sandbox.get("RoleBinding", "wanted").at("/roleRef/name").asText())
                .isEqualTo("view");

        String operator = "--as=system:serviceaccount:mainstay-system:mainstay";
        assertThat(sandbox.kubectl("auth", "can-i", "impersonate", "serviceaccounts/default", operator)
                        .out())
                .startsWith("no");
    }

    private static int replicas(JsonNode workload) {
        return workload.at("/spec/replicas").asInt();
    }
}
