package dev.mainstay.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.mainstay.e2e.ClusterTest;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Ledger;
import dev.mainstay.e2e.Result;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.Waits;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Operations on one cluster, from the command line, under the guard and under load. */
@ClusterTest
@Order(2)
class OperationsIT {
    private static Sandbox sandbox;
    private static Cluster db;

    @BeforeAll
    static void create(Sandbox shared) {
        sandbox = shared;
        db = Cluster.apply(sandbox, "db", "version: '17', replicas: 3");
        db.awaitReady();
    }

    @Test
    void aSwitchoverAndARestartLoseNothing() {
        db.awaitReady();
        String target = db.standbys().getLast();
        List<String> pods = db.podUids();
        try (Ledger ledger = Ledger.startGently(sandbox.database("db"))) {
            assertThat(sandbox.mainstay("switchover", "db", "--to", target).orThrow())
                    .contains(target + " is the primary");
            ledger.awaitWriting();
            assertThat(sandbox.mainstay("restart", "db").orThrow())
                    .contains("Switching over from " + target, "Restarted 3 instances");
            ledger.awaitWriting();
            assertThat(ledger.stop().lost()).isZero();
        }
        assertThat(db.podUids()).hasSize(3).doesNotContainAnyElementsOf(pods);
        assertThat(sandbox.mainstay("history", "db", "--steps").orThrow())
                .contains("Switchover Succeeded", "Requested by", target + " won at");
    }

    @Test
    void aSwitchoverIsNotDoneUntilKubernetesHasMovedTheEndpoints() {
        db.awaitReady();
        String old = db.primary();
        try (var _ = new FrozenEndpoints(sandbox)) {
            sandbox.apply("""
                    apiVersion: mainstay.dev/v1
                    kind: Operation
                    metadata: {name: unfollowed}
                    spec: {targetRef: {kind: PostgresCluster, name: db}, type: Switchover}
                    """);
            JsonNode cluster = sandbox.await(
                    "PostgresCluster",
                    "db",
                    "say that -rw has not followed",
                    it -> Sandbox.condition(it, "Available")
                            .orElseThrow()
                            .path("message")
                            .asText()
                            .contains("the EndpointSlices of db-rw still list " + old));

            assertThat(Sandbox.condition(cluster, "Ready")
                            .orElseThrow()
                            .path("status")
                            .asText())
                    .isEqualTo("False");
            assertThat(sandbox.get("Operation", "unfollowed")
                            .at("/status/phase")
                            .asText())
                    .isEqualTo("Running");
        }
        sandbox.await(
                "Operation",
                "unfollowed",
                "succeed",
                it -> it.at("/status/phase").asText().equals("Succeeded"));
        db.write("CREATE TABLE followed ()");
    }

    @Test
    void aPrimaryWhosePodIsDeletedHandsOverAndThatIsRecorded() {
        db.awaitReady();
        String old = db.primary();
        sandbox.kubectl("delete", "pod", old).orThrow();

        Waits.eventually()
                .untilAsserted(() -> assertThat(
                                sandbox.mainstay("history", "db", "--steps").out())
                        .contains("took over from " + old, old + " is shutting down", "was begun by"));
    }

    @Test
    void aRebuildWaitsForSomeoneWhoMayApprove(Lab lab) {
        db.awaitReady();
        grant("dana", "get, list, watch, create, patch, update");
        grant("erin", "get, list, watch, patch, approve");
        String old = db.standbys().getFirst();
        Result asked = as(lab, "dana", "rebuild", "db", old);
        assertThat(asked.exitCode()).as(asked.toString()).isEqualTo(3);
        String operation = asked.out().lines().findFirst().orElseThrow().replaceAll("Operation (\\S+) created", "$1");

        assertThat(as(lab, "dana", "approve", operation).err()).contains("dana lacks the verb approve");
        assertThat(as(lab, "dana", "rebuild", "db", old, "--approve").err()).contains("dana lacks the verb approve");
        assertThat(amend(operation, "{\"approvedBy\":\"erin\"}").err()).contains("must be your own user name");
        assertThat(amend(operation, "{\"parameters\":{\"instance\":\"other\"}}").err())
                .contains("only approvedBy and cancel can change");
        assertThat(db.instances()).contains(old);

        assertThat(as(lab, "erin", "approve", operation).orThrow())
                .contains("approved by erin", "db-4-0 has replaced " + old);
        db.awaitReady();
        assertThat(db.instances()).hasSize(3).doesNotContain(old);
        assertThat(db.status().path("instances").findValuesAsText("node")).doesNotHaveDuplicates();
    }

    @Test
    void theGuardHoldsBackWhatMayNotRun() {
        db.change("policy: {Restart: Never}, maintenanceWindow: {schedule: '0 0 29 2 *', duration: 1s}");
        String primary = db.primary();

        assertThat(outcome("forbidden", "type: Restart")).isEqualTo("Failed: The target's policy for Restart is Never");
        assertThat(outcome("planned", "type: Switchover, origin: Planned"))
                .startsWith("Blocked: The maintenance window opens at");
        assertThat(outcome(
                        "forced",
                        "type: Failover, parameters: {force: 'true', instance: "
                                + db.standbys().getFirst() + ", term: '0'}"))
                .startsWith("AwaitingApproval");
        assertThat(sandbox.mainstay("approve", "forced").out()).contains("It was asked for in term 0");
        assertThat(outcome("unknown", "type: Vacuum"))
                .startsWith("Failed: A PostgresCluster has no Operation of type Vacuum");

        sandbox.mainstay("cancel", "planned").orThrow();
        sandbox.await(
                "Operation",
                "planned",
                "cancelled",
                it -> it.at("/status/phase").asText().equals("Cancelled"));
        db.change("policy: null, maintenanceWindow: null");
        assertThat(db.primary()).isEqualTo(primary);
    }

    @Test
    void aPersonAllowsAnElectionAndForcesWritesWithNoStandbyLeft() {
        db.change("policy: {Failover: Approve}");
        String old = db.primary();
        String request = "db-failover-after-" + db.status().path("term");
        takeAway(old);

        db.awaitStalled("mainstay approve " + request);
        assertThat(sandbox.mainstay("approve", request).orThrow())
                .contains("is the primary")
                .doesNotContain(old + " is the primary");

        Waits.eventually().until(() -> !Set.of("", old).contains(db.primary()));
        String last = db.primary();
        db.standbys().stream().filter(it -> !it.equals(old)).forEach(OperationsIT::takeAway);
        sandbox.mainstay("failover", "db", "--force", "--to", last, "--approve").orThrow();
        db.write("CREATE TABLE alone ()");

        sandbox.kubectl("annotate", "statefulsets", "--all", "mainstay.dev/ignore-diff-")
                .orThrow();
        db.change("policy: null");
    }

    private static void takeAway(String pod) {
        sandbox.patch(
                "StatefulSet",
                pod.replaceFirst("-0$", ""),
                "metadata: {annotations: {mainstay.dev/ignore-diff: 'true'}}\nspec: {replicas: 0}");
        Waits.eventually().until(() -> sandbox.find("Pod", pod).isEmpty());
    }

    private static String outcome(String name, String spec) {
        sandbox.apply(
                "{apiVersion: mainstay.dev/v1, kind: Operation, metadata: {name: %s}, spec: {targetRef: {kind: PostgresCluster, name: db}, %s}}"
                        .formatted(name, spec));
        JsonNode status = sandbox.await(
                        "Operation", name, "a phase", it -> it.path("status").has("phase"))
                .path("status");
        return status.path("phase").asText() + ": " + status.path("message").asText();
    }

    private static Result amend(String operation, String spec) {
        return sandbox.kubectl("patch", "operation", operation, "--type=merge", "-p", "{\"spec\":" + spec + "}");
    }

    private static Result as(Lab lab, String user, String... arguments) {
        return lab.user(user)
                .mainstay()
                .with(arguments)
                .with("-n", sandbox.name())
                .run();
    }

    private static void grant(String user, String verbs) {
        sandbox.apply("""
                apiVersion: rbac.authorization.k8s.io/v1
                kind: Role
                metadata: {name: %s}
                rules:
                  - {apiGroups: [mainstay.dev], resources: [postgresclusters], verbs: [get]}
                  - {apiGroups: [mainstay.dev], resources: [operations], verbs: [%s]}
                """.formatted(user, verbs));
        sandbox.kubectl("create", "rolebinding", user, "--role=" + user, "--user=" + user)
                .orThrow();
    }
}
