package dev.mainstay.e2e.failover;

import static dev.mainstay.e2e.Waits.eventually;
import static dev.mainstay.e2e.failover.Subject.KIND;
import static dev.mainstay.e2e.failover.Subject.NAME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.mainstay.e2e.Database;
import dev.mainstay.e2e.Disruptive;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Program;
import dev.mainstay.e2e.Result;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.Writes;
import dev.mainstay.wire.PoolerConfig;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** A failover as ordinary clients meet it. */
@Disruptive
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClientsIT {
    private static final String POOLERS = "mainstay.dev/pooler-of=" + NAME;
    private static final String PSQL = System.getenv("LAB_TOOLS") + "/postgresql/17/bin/psql";

    private final Subject cluster;
    private final Sandbox sandbox;

    ClientsIT(Lab lab, Sandbox sandbox) {
        this.sandbox = sandbox;
        cluster = Subject.create(lab, sandbox);
        cluster.patch("{\"pooler\": {\"replicas\": 3}}");
        sandbox.awaitReady(KIND, NAME);
        cluster.database().sql("create table account as select 1 as balance");
    }

    @Test
    @Order(1)
    void anAgentMayOnlyMarkAPoolerNotReady() {
        String pooler =
                sandbox.list("Pod", POOLERS).getFirst().at("/metadata/name").asText();
        assertThatThrownBy(() -> patchStatusAsAgent(pooler, "{\"metadata\": {\"labels\": {\"a\": \"b\"}}}"))
                .hasMessageContaining("only mark");
        assertThatThrownBy(() -> patchStatusAsAgent(pooler, "{\"status\": {\"message\": \"x\"}}"))
                .hasMessageContaining("only mark");
        assertThatThrownBy(() -> patchStatusAsAgent(cluster.primary(), "{\"status\": {\"message\": \"x\"}}"))
                .hasMessageContaining("cannot patch");
    }

    /** The node holds the primary and a pooler, and the operator is away. A pooler that lives must stay in its Service. */
    @Test
    @Order(2)
    void clientsGetOffADeadNodeBeforeKubernetesNotices() throws SQLException {
        String node = sandbox.nodeOf(cluster.primary());
        JsonNode pooler = sandbox.list("Pod", POOLERS).stream()
                .filter(it -> it.at("/spec/nodeName").asText().equals(node))
                .findFirst()
                .orElseThrow();
        cluster.lab().operator().scale(0);
        String moved = listAnotherPoolerAtTheAddressOf(pooler);
        Writes writes = cluster.lab().writesFromNow();
        String jdbcUri = sandbox.secret(NAME + "-app", "ha-jdbc-uri");
        try (Connection stranded = DriverManager.getConnection(jdbcUri);
                Statement statement = stranded.createStatement()) {
            CompletableFuture<Result> psql =
                    CompletableFuture.supplyAsync(() -> psql("select pg_sleep(600)"), Thread::startVirtualThread);
            eventually()
                    .until(
                            () -> cluster.database()
                                    .sql("select count(*) from pg_stat_activity where wait_event = 'PgSleep'"),
                            "1"::equals);
            cluster.faults().cut(node);

            assertThatThrownBy(() -> statement.execute("update account set balance = 2"))
                    .isInstanceOf(SQLException.class);
            assertThat(psql.join().err()).contains("timed out");
        }
        eventually()
                .untilAsserted(() -> assertThat(
                                sandbox.get("Pod", pooler.at("/metadata/name").asText())
                                        .at("/status/conditions")
                                        .toString())
                        .contains("The primary cannot reach it"));
        eventually().untilAsserted(() -> psql("update account set balance = 3").orThrow());
        try (Connection renewed = DriverManager.getConnection(jdbcUri);
                Statement statement = renewed.createStatement()) {
            assertThat(statement.executeUpdate("update account set balance = 4"))
                    .isOne();
        }

        assertThat(writes.in(sandbox))
                .extracting(Writes.Write::name)
                .contains(pooler.at("/metadata/name").asText())
                .doesNotContain(moved);

        cluster.faults().heal(node);
        cluster.lab().operator().scale(1);
        cluster.lab().operator().awaitReady();
        cluster.awaitHealthy();
        sandbox.kubectl("wait", "--for=condition=Ready", "--timeout=3m", "pod", "-l", POOLERS)
                .orThrow();
    }

    @Test
    @Order(3)
    void aFormerPrimaryRefusesApplicationsForAWhile() {
        String former = cluster.primary();
        cluster.switchOverTo(cluster.pods().getLast());
        Database app = cluster.database();
        var direct = new Database(
                sandbox.get("Pod", former).at("/status/podIP").asText(),
                app.name(),
                app.user(),
                app.password(),
                Optional.empty());

        assertThatThrownBy(() -> direct.sql("select 1")).hasMessageContaining("pg_hba.conf rejects");
        eventually()
                .untilAsserted(() ->
                        assertThat(direct.sql("select pg_is_in_recovery()")).isEqualTo("t"));
    }

    /** The list is as stale as this when a pooler's node has restarted while the operator was away. */
    private String listAnotherPoolerAtTheAddressOf(JsonNode pooler) {
        String service = PoolerConfig.serviceName(NAME);
        var listed = new HashMap<>(PoolerConfig.parsePods(sandbox.get("Service", service)
                .at("/metadata/annotations")
                .path(PoolerConfig.PODS_ANNOTATION)
                .asText()));
        String other = listed.keySet().stream()
                .filter(it -> !it.equals(pooler.at("/metadata/name").asText()))
                .findFirst()
                .orElseThrow();
        listed.put(other, pooler.at("/status/podIP").asText());
        String annotation = PoolerConfig.PODS_ANNOTATION + "=" + PoolerConfig.formatPods(listed);
        sandbox.kubectl("annotate", "--overwrite", "service", service, annotation)
                .orThrow();
        return other;
    }

    private Result psql(String command) {
        return Program.of(PSQL, sandbox.secret(NAME + "-app", "ha-uri"), "-Atqc")
                .run(command);
    }

    private void patchStatusAsAgent(String pod, String patch) {
        Config agent = new ConfigBuilder(cluster.lab().client().getConfiguration())
                .withImpersonateUsername("system:serviceaccount:" + sandbox.name() + ":" + NAME + "-agent")
                .build();
        try (KubernetesClient client =
                new KubernetesClientBuilder().withConfig(agent).build()) {
            client.resource(new PodBuilder()
                            .withNewMetadata()
                            .withNamespace(sandbox.name())
                            .withName(pod)
                            .endMetadata()
                            .build())
                    .subresource("status")
                    .patch(PatchContext.of(PatchType.JSON_MERGE), patch);
        }
    }
}
