package dev.mainstay.e2e.compatibility;

import static dev.mainstay.e2e.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.mainstay.e2e.Database;
import dev.mainstay.e2e.Disruptive;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Lengthy;
import dev.mainstay.e2e.OperatorControl;
import dev.mainstay.e2e.Program;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.Writes;
import dev.mainstay.e2e.failover.Fault;
import dev.mainstay.e2e.failover.Subject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Creates every kind under the release, and updates the operator to the checkout's. See docs/compatibility.md. */
@Disruptive
@EnabledIfEnvironmentVariable(
        named = "RELEASE_CHECKOUT",
        matches = ".+",
        disabledReason = "It needs a lab that runs the release: use dev/test compatibility")
class ReleaseUpgradeIT {
    private static final String CLUSTER = Subject.KIND;
    private static final String WINDOWED = "windowed";
    private static final String ORDERS = "SELECT count(*), md5(string_agg(note, '' ORDER BY id)) FROM orders";
    private static final int OPERATOR_METRICS_PORT = 8081;
    private static final int INSTANCE_METRICS_PORT = 9187;

    private final Path release = Path.of(System.getenv("RELEASE_CHECKOUT"));
    private final Instant started = Instant.now();
    private final Lab lab;
    private final Sandbox sandbox;
    private final Sandbox home;
    private final Subject cluster;
    private final String releasedImage;

    ReleaseUpgradeIT(Lab lab, Sandbox sandbox) {
        this.lab = lab;
        this.sandbox = sandbox;
        this.home = lab.namespace(OperatorControl.NAMESPACE);
        this.cluster = new Subject(lab, sandbox);
        this.releasedImage = operatorImage();
    }

    @Test
    @Lengthy
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void whatTheReleaseMadeKeepsWorking() throws IOException {
        createEveryKind();
        String backup = backUpOrders();
        String orders = shop("db").sql(ORDERS);
        String beforeTheMistake = shop("db").sql("SELECT to_json(now()) #>> '{}'");
        shop("db").sql("DELETE FROM orders WHERE id % 2 = 0");
        String pendingMigration = requestMigration();

        JsonNode objects = PublicSurface.objects(sandbox);
        Set<String> operatorMetrics = PublicSurface.metrics(home, leader(), OPERATOR_METRICS_PORT);
        Set<String> instanceMetrics = PublicSurface.metrics(sandbox, cluster.primary(), INSTANCE_METRICS_PORT);
        JsonNode jobs = sandbox.get("Platform", "shop").requiredAt("/status/jobs");
        JsonNode web = sandbox.get("Deployment", "web").path("spec");
        Writes writes = lab.writesFromNow();

        updateDisturbsNoDatabase();
        assertThat(LostValues.between(objects, PublicSurface.objects(sandbox))).isEmpty();
        assertMetricsKept(operatorMetrics, () -> PublicSurface.metrics(home, leader(), OPERATOR_METRICS_PORT));
        releasedManifestsAndCommandWork();
        passed("objects, labels, Secrets, metrics, and the release's manifests and command");

        // The restore runs beside the other two.
        startRestore(backup, beforeTheMistake);
        sandbox.mainstay("approve", pendingMigration, "--no-wait").orThrow();
        awaitMigration(2);
        aBadReleaseIsRolledBack();
        sandbox.awaitReady(CLUSTER, "restored");
        assertThat(shop("restored").sql(ORDERS)).isEqualTo(orders);
        sandbox.kubectl("delete", CLUSTER, "restored", "--wait=false").orThrow();
        passed("the release's backup and WAL restored, its pending migration ran, and its good release came back");

        agentsOfBothBuildsFailOver();
        everyPodTakesTheNewAgentWhenItMay();
        assertMetricsKept(
                instanceMetrics, () -> PublicSurface.metrics(sandbox, cluster.primary(), INSTANCE_METRICS_PORT));
        assertThat(sandbox.database("db-rw", "db-role-reporter")
                        .withName("shop")
                        .sql("SELECT count(*) FROM orders"))
                .isEqualTo("10000");
        sandbox.mainstay("backup", "db").orThrow();

        assertThat(LostValues.between(
                        jobs, sandbox.awaitReady("Platform", "shop").at("/status/jobs")))
                .isEmpty();
        assertThat(sandbox.get("Deployment", "web").path("spec")).isEqualTo(web);
        assertThat(writes.in(sandbox))
                .as("writes of the Platform's Jobs")
                .noneMatch(it -> it.resource().equals("jobs") && it.name().matches("(seed|reindex).*"));
        awaitMigration(2);
        passed("no Job ran again, and the new agents back up into the release's repository");
    }

    private void createEveryKind() throws IOException {
        sandbox.kubectl(
                        "apply",
                        "-f",
                        release.resolve("examples/platform/access.yaml").toString())
                .orThrow();
        int distantHour = LocalTime.now(ZoneOffset.UTC).plusHours(12).getHour();
        sandbox.apply(Files.readString(Lab.CHECKOUT.resolve("e2e/src/test/resources/compatibility/resources.yaml"))
                .replace("$DISTANT_HOUR", String.valueOf(distantHour)));
        sandbox.awaitReady(CLUSTER, "db");
        sandbox.awaitCondition(CLUSTER, "db", "PoolerReady", "True");
        sandbox.awaitCondition(CLUSTER, "db", "BackupReady", "True");
        sandbox.awaitReady(CLUSTER, WINDOWED);
        sandbox.awaitReady("Platform", "shop");
        sandbox.awaitCondition("RollbackPolicy", "api", "RollbackReady", "True");
        sandbox.await("Telemetry", "released", "get a status", it -> it.has("status"));
        awaitMigration(1);
        passed("the release runs every kind");
    }

    /** Half of the rows are in the backup, and half only in the WAL after it. Returns the backup's name. */
    private String backUpOrders() {
        String insert = "INSERT INTO orders SELECT n, md5(random()::text) FROM generate_series(%d, %d) AS n";
        shop("db").sql(insert.formatted(1, 10_000));
        sandbox.apply("""
                apiVersion: mainstay.dev/v1
                kind: Operation
                metadata: {name: released-backup}
                spec: {targetRef: {kind: PostgresCluster, name: db}, type: Backup, parameters: {type: Full}}
                """);
        String message = sandbox.awaitReady("Operation", "released-backup")
                .at("/status/message")
                .asText();
        // A backup's end is rounded up to the second, and no earlier time can be restored from it.
        Instant ended = Instant.now().truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);
        shop("db").sql(insert.formatted(10_001, 20_000));
        eventually().until(Instant::now, ended::isBefore);
        return message.replaceAll(".* ", "");
    }

    /** Leaves an Operation of the release's making for the checkout to carry out. */
    private String requestMigration() {
        sandbox.patch("SchemaMigration", "schema", "spec: {policy: {Migrate: Approve}}");
        sandbox.awaitReady("SchemaMigration", "schema");
        sandbox.patch("ConfigMap", "schema", "data: {V2__total.sql: 'ALTER TABLE orders ADD total int'}");
        return awaitOperation("Migrate", "schema", "AwaitingApproval");
    }

    private void updateDisturbsNoDatabase() {
        var pods = new ArrayList<>(cluster.pods());
        pods.add(sandbox.primaryOf(WINDOWED));
        cluster.losesNothing("a new operator, and its leader killed", _ -> {
            List<Object> before = cluster.lifeSigns(pods);
            try (var queries = new SteadyQueries(List.of(
                    cluster.database(),
                    sandbox.database("db-ro", "db-app"),
                    sandbox.database("db-pooler", "db-app"),
                    sandbox.database(WINDOWED)))) {
                Lab.outside("dev/up", "--bare").run().orThrow();
                lab.operator().awaitReady();
                assertThat(operatorImage()).isNotEqualTo(releasedImage);
                assertThat(lab.operator().pods()).hasSize(2);
                awaitOperation("Restart", "db", "AwaitingApproval");
                awaitOperation("Restart", WINDOWED, "Blocked");

                killLeader();
                cluster.patch("{\"parameters\": {\"work_mem\": \"7MB\"}}");
                eventually().until(() -> cluster.database().sql("show work_mem").equals("7MB"));
                passed("none of " + queries.finish() + " queries failed during the update");
            }
            assertThat(cluster.lifeSigns(pods)).as("the term and the processes").isEqualTo(before);
        });
        assertThat(pods).map(this::agentOf).containsOnly(releasedImage);
    }

    private void releasedManifestsAndCommandWork() {
        try (Sandbox empty = lab.sandbox("examples")) {
            for (String directory : List.of("postgres", "migration", "platform", "rollback", "telemetry")) {
                Path examples = release.resolve("examples").resolve(directory);
                empty.kubectl("create", "--dry-run=server", "-f", examples.toString())
                        .orThrow();
            }
        }
        String status = Program.of(release.resolve("mainstay").toString())
                .run("status", "db", "-n", sandbox.name(), "--kubeconfig", System.getenv("LAB_DIR") + "/admin.conf")
                .orThrow();
        assertThat(status).contains(cluster.primary());
    }

    private void startRestore(String backup, String time) {
        sandbox.apply("""
                apiVersion: mainstay.dev/v1
                kind: PostgresCluster
                metadata: {name: restored}
                spec: {version: "17", replicas: 1, restore: {cluster: db, backup: %s, targetTime: "%s"}}
                """.formatted(backup, time));
    }

    /** The checkout has seen no rollout of this Deployment, so it depends on the snapshot that the release stored. */
    private void aBadReleaseIsRolledBack() {
        JsonNode good = sandbox.get("Deployment", "api").at("/spec/template");
        sandbox.kubectl("set", "image", "deployment/api", "main=lab.test/Misspelt:2")
                .orThrow();
        // A migration has run since the good release was proven.
        sandbox.mainstay("approve", awaitOperation("Rollback", "api", "AwaitingApproval"))
                .orThrow();
        awaitOperation("Rollback", "api", "Succeeded");
        assertThat(sandbox.get("Deployment", "api").at("/spec/template")).isEqualTo(good);
    }

    /** By cutting the node off, since a pod that is deleted or loses power comes back with the new agent. */
    private void agentsOfBothBuildsFailOver() {
        String[] mixed = {releasedImage, releasedImage, operatorImage()};
        String renewed = cluster.pods().getLast();
        sandbox.mainstay("restart", "db", renewed, "--approve").orThrow();
        assertThat(cluster.pods()).map(this::agentOf).containsExactlyInAnyOrder(mixed);
        assertThat(agentOf(cluster.primary())).isEqualTo(releasedImage);
        Fault.NODE_CUT.survive(cluster);
        if (!cluster.primary().equals(renewed)) {
            sandbox.mainstay("switchover", "db", "--to", renewed).orThrow();
        }
        Fault.NODE_CUT.survive(cluster);
        assertThat(cluster.pods()).map(this::agentOf).containsExactlyInAnyOrder(mixed);
        passed("an old and a new agent replaced an old primary, and two old ones a new primary");
    }

    private void everyPodTakesTheNewAgentWhenItMay() {
        cluster.losesNothing("the approved restart", _ -> {
            sandbox.patch(CLUSTER, WINDOWED, "spec: {maintenanceWindow: {schedule: '* * * * *'}}");
            sandbox.mainstay("approve", awaitOperation("Restart", "db", "AwaitingApproval"))
                    .orThrow();
            eventually()
                    .untilAsserted(() -> assertThat(sandbox.list("Pod", "mainstay.dev/role"))
                            .hasSize(4)
                            .map(it -> agentOf(it.at("/metadata/name").asText()))
                            .containsOnly(operatorImage()));
            sandbox.awaitReady(CLUSTER, "db");
            sandbox.awaitReady(CLUSTER, WINDOWED);
        });
        eventually()
                .untilAsserted(
                        () -> assertThat(sandbox.database("db-pooler", "db-app").sql("SELECT pg_is_in_recovery()"))
                                .as("the release's pooler, in front of the new agents")
                                .isEqualTo("f"));
        passed("after the approval, and in the window, every instance took the new agent");
    }

    private static void assertMetricsKept(Set<String> released, Callable<Set<String>> present) {
        assertThat(released).isNotEmpty();
        eventually().untilAsserted(() -> assertThat(present.call()).containsAll(released));
    }

    /** The Lease is left as it is. The pod goes too, or its restarted container would lead again under the same name. */
    private void killLeader() {
        String leader = leader();
        lab.faults().signal(home, leader, "java", "KILL");
        home.kubectl("delete", "pod", leader, "--force").orThrow();
        eventually()
                .until(
                        this::leader,
                        it -> !it.equals(leader) && lab.operator().pods().contains(it));
    }

    private String leader() {
        return home.get("Lease", "mainstay").requiredAt("/spec/holderIdentity").asText();
    }

    private void awaitMigration(int run) {
        JsonNode last = sandbox.await(
                        "SchemaMigration",
                        "schema",
                        "end run " + run,
                        it -> it.at("/status/lastRun/number").asInt() >= run)
                .at("/status/lastRun");
        assertThat(last.path("number").asInt()).as(last.toString()).isEqualTo(run);
        assertThat(last.path("phase").asText()).as(last.toString()).isEqualTo("Succeeded");
    }

    /** Returns its name, once there is one in this phase. */
    @CanIgnoreReturnValue
    private String awaitOperation(String type, String target, String phase) {
        return eventually()
                .alias("a %s of %s that is %s".formatted(type, target, phase))
                .until(
                        () -> sandbox.list("Operation").stream()
                                .filter(it -> it.at("/spec/targetRef/name")
                                                .asText()
                                                .equals(target)
                                        && it.at("/spec/type").asText().equals(type)
                                        && it.at("/status/phase").asText().equals(phase))
                                .map(it -> it.at("/metadata/name").asText())
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
    }

    private Database shop(String clusterName) {
        return sandbox.database(clusterName).withName("shop");
    }

    private String operatorImage() {
        return home.get("Deployment", "mainstay")
                .requiredAt("/spec/template/spec/containers/0/image")
                .asText();
    }

    private String agentOf(String pod) {
        return sandbox.get("Pod", pod)
                .requiredAt("/spec/initContainers/0/image")
                .asText();
    }

    private void passed(String what) {
        System.out.printf(
                "passed at %d s: %s%n", Duration.between(started, Instant.now()).toSeconds(), what);
    }
}
