package dev.mainstay.e2e.manifests;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.mainstay.e2e.ClusterTest;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Program;
import dev.mainstay.e2e.Result;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.TestJson;
import dev.mainstay.e2e.User;
import dev.mainstay.e2e.Waits;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** One running namespace, which is exported and compared while it is untouched, and then changed by hand. */
@ClusterTest
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ManifestsIT {
    private static final String WORKLOADS = "e2e/src/test/resources/manifests/shop.yaml";
    private static final String DATABASE = "e2e/src/test/resources/manifests/database.yaml";

    private final Lab lab;
    private final Sandbox shop;
    private final User reader;

    ManifestsIT(Lab lab, Sandbox shop) {
        this.lab = lab;
        this.shop = shop;
        this.reader = lab.user("manifests-reader");
    }

    @BeforeAll
    void openShop() {
        shop.allowPrivilegedPods();
        shop.kubectl("apply", "-f", WORKLOADS, "-f", DATABASE).orThrow();
        shop.apply("""
                apiVersion: rbac.authorization.k8s.io/v1
                kind: Role
                metadata: {name: reader}
                rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get, list]}]
                ---
                apiVersion: rbac.authorization.k8s.io/v1
                kind: RoleBinding
                metadata: {name: reader}
                roleRef: {kind: Role, name: reader}
                subjects: [{kind: User, name: manifests-reader}]
                """);
        shop.await(
                "Deployment",
                "web",
                "become available",
                it -> it.at("/status/availableReplicas").asInt() == 1);
        shop.await(
                "StatefulSet",
                "cache",
                "get autoscaled",
                it -> it.at("/spec/replicas").asInt() == 2);
        shop.await("Job", "seed", "complete", it -> it.at("/status/succeeded").asInt() == 1);
        shop.awaitReady("Pod", "toolbox");
        Waits.eventually()
                .untilAsserted(() -> assertThat(shop.list("PersistentVolumeClaim", "mainstay.dev/cluster=db"))
                        .isNotEmpty());
    }

    @Test
    @Order(1)
    void diffIsSilentOnAnUntouchedNamespace() {
        assertThat(reader.kubectl()
                        .run("-n", shop.name(), "diff", "-f", WORKLOADS)
                        .err())
                .contains("cannot patch");
        Result diff = diffAsReader();
        assertThat(diff.orThrow() + diff.err()).isEmpty();
    }

    @Test
    @Order(2)
    void anExportAppliesInAFreshClusterAndDiffsAsEqualThere() {
        assertThat(shop.get("PersistentVolumeClaim", "uploads")
                        .at("/status/phase")
                        .asText())
                .isEqualTo("Bound");
        String export = shop.mainstay("export", "--include-secrets").orThrow();
        String definition =
                lab.mainstay("export", "crd/postgresclusters.mainstay.dev").orThrow();
        String name = System.getenv("LAB_NAME") + "2";
        Path directory = Path.of(System.getenv("LAB_DIR")).resolveSibling(name);
        int port = Integer.parseInt(System.getenv("LAB_API_PORT")) + 10;
        Program second =
                Lab.outside("env", "LAB_NAME=" + name, "LAB_DIR=" + directory, "LAB_API_PORT=" + port, "dev/lab");
        try {
            second.run("down").orThrow();
            second.run("up", "0").orThrow();
            User admin = new User(directory.resolve("kubeconfig"));
            admin.kubectl().withInput(definition).run("create", "-f", "-").orThrow();
            admin.awaitServed("postgresclusters.mainstay.dev");
            admin.kubectl().withInput(export).run("apply", "-f", "-").orThrow();

            assertThat(admin.mainstay()
                            .withInput(definition + "\n---\n" + export)
                            .run("diff", "-f", "-")
                            .orThrow())
                    .isEmpty();
        } finally {
            second.run("down").orThrow();
        }
    }

    @Test
    @Order(3)
    void anExportHoldsWhatPeopleAppliedAndNoSecret() {
        Result export = reader.mainstay().run("export", "-n", shop.name(), "--defaults", "-o", "json");
        List<JsonNode> objects =
                TestJson.parse(export.orThrow()).path("items").valueStream().toList();
        assertThat(objects)
                .map(object -> object.path("kind").asText() + "/"
                        + object.at("/metadata/name").asText())
                .containsExactlyInAnyOrder(
                        "Namespace/" + shop.name(),
                        "ServiceAccount/web",
                        "Role/reader",
                        "RoleBinding/reader",
                        "RoleBinding/web",
                        "ConfigMap/web",
                        "LimitRange/limits",
                        "PersistentVolumeClaim/uploads",
                        "Deployment/web",
                        "StatefulSet/cache",
                        "DaemonSet/sweeper",
                        "CronJob/report",
                        "Pod/toolbox",
                        "Service/web",
                        "Service/cache",
                        "Service/door",
                        "Service/edge",
                        "Service/mail",
                        "HorizontalPodAutoscaler/cache",
                        "PodDisruptionBudget/web",
                        "NetworkPolicy/web",
                        "PostgresCluster/db");
        assertThat(export.err()).contains("left out Job " + shop.name() + "/seed");
        Result job = reader.mainstay().run("export", "-n", shop.name(), "job/seed");
        assertThat(job.err()).contains("runs again");
        assertThat(export.out() + job.orThrow())
                .doesNotContain("nodePort", "volumeName", "nodeName", "controller-uid", "kube-api-access");
        assertThat(reader.mainstay()
                        .withInput(export.out())
                        .run("diff", "-f", "-")
                        .orThrow())
                .isEmpty();
    }

    @Test
    @Order(4)
    void diffNamesWhatWasChangedByHandAndWhoDidIt() {
        shop.kubectl("set", "env", "deployment/web", "DEBUG=1").orThrow();
        assertThat(shop.kubectl("diff", "-f", WORKLOADS).out()).doesNotContain("DEBUG");
        shop.patch("secret", "web", "stringData: {password: marlin}");
        shop.patch("postgrescluster", "db", "spec: {failoverAfter: 9s}");

        Result diff = diffAsReader();

        assertThat(diff.exitCode()).isEqualTo(1);
        assertThat(diff.out()
                        .lines()
                        .filter(line -> line.startsWith(" "))
                        .map(line -> line.replaceFirst(" at \\S+\\)", ")").strip()))
                .containsExactly(
                        "data.password  (set by kubectl-patch)",
                        "- live: \"(hidden)\"",
                        "+ file: \"(hidden)\"",
                        "spec.template.spec.containers[name=web].env[name=DEBUG]  (set by kubectl-set)",
                        "- live: {\"name\":\"DEBUG\",\"value\":\"1\"}",
                        "spec.failoverAfter  (set by kubectl-patch)",
                        "- live: \"9s\"");
    }

    private Result diffAsReader() {
        return reader.mainstay().run("diff", "-n", shop.name(), "-f", WORKLOADS, "-f", DATABASE);
    }
}
