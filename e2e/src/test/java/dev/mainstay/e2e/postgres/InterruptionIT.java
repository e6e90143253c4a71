package dev.mainstay.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.e2e.Disruptive;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Lengthy;
import dev.mainstay.e2e.OperatorControl;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.Waits;
import dev.mainstay.e2e.Writes;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** All progress lives in the cluster, so the moment at which the operator, an agent or a node dies does not matter. */
@Disruptive
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class InterruptionIT {
    private static final List<String> KINDS = List.of(
            "StatefulSet",
            "Pod",
            "PersistentVolumeClaim",
            "Service",
            "Secret",
            "ConfigMap",
            "Lease",
            "PodDisruptionBudget",
            "ServiceAccount",
            "Role",
            "RoleBinding");

    private final Sandbox sandbox;
    private final Cluster db;

    InterruptionIT(Sandbox sandbox) {
        this.sandbox = sandbox;
        this.db = new Cluster(sandbox, "db");
    }

    @Test
    @Order(1)
    void aCreationThatIsCutShortEndsTheSame(Lab lab) {
        long seed = Long.getLong("seed", System.nanoTime());
        var random = new Random(seed);
        Writes writes = lab.writesFromNow();
        Cluster.apply(sandbox, "db", "version: '17', replicas: 3");

        // A creation is some thirty writes. Each death comes after a few more of them.
        for (int death = 0; death < 4; death++) {
            int after = writes.byOperatorIn(sandbox).size() + 1 + random.nextInt(6);
            Waits.eventually()
                    .pollInterval(Duration.ofMillis(10))
                    .until(() -> writes.byOperatorIn(sandbox).size() >= after
                            || db.status().path("readyReplicas").asInt() == 3);
            lab.operator().kill();
        }

        db.awaitReady();
        db.write("CREATE TABLE works ()");
        assertThat(KINDS)
                .as("seed %d", seed)
                .map(kind -> kind + " " + String.join(" ", db.namesOf(kind)))
                .containsExactly(
                        "StatefulSet db-1 db-2 db-3",
                        "Pod db-1-0 db-2-0 db-3-0",
                        "PersistentVolumeClaim db-1 db-2 db-3",
                        "Service db-instances db-r db-ro db-rw",
                        "Secret db-agent db-app db-ca",
                        "ConfigMap db-config db-record",
                        "Lease db-election",
                        "PodDisruptionBudget db",
                        "ServiceAccount db-agent",
                        "Role db-agent",
                        "RoleBinding db-agent");
    }

    @Test
    @Order(2)
    @Lengthy
    void aBackupAndARestoreThatAreCutShortAreDoneWhole(Lab lab) {
        // The query keeps the copy in the middle of its restore for long enough to be caught there.
        db.patch("backupSchedule: '@yearly', backup: {drillQuery: 'SELECT true FROM pg_sleep(6)'}");
        Waits.eventually().until(() -> sandbox.list("Operation").toString().contains("Copying"));
        lab.operator().kill();

        sandbox.await(
                Cluster.KIND,
                "db-drill",
                "restoring",
                it -> it.at("/status/restore/phase").asText().equals("Restoring"));
        // The agent's news can arrive before the kubelet's, which names the container.
        sandbox.await(
                "Pod",
                "db-drill-1-0",
                "run",
                it -> it.at("/status/containerStatuses/0/state").has("running"));
        lab.faults().signal(sandbox, "db-drill-1-0", "java", "KILL");
        lab.operator().kill();

        assertThat(db.awaitCondition("DrillPassed", "True")).contains("passed its checks");
        assertThat(db.status().at("/backup/backups")).hasSize(1);
    }

    @Test
    @Order(3)
    @Lengthy
    void whatWasOnALostNodeIsReplacedOnceApproved(Lab lab) {
        String node = sandbox.nodeOf("db-repo-1-0");
        String stranded = db.instances().stream()
                .filter(pod -> sandbox.nodeOf(pod).equals(node))
                .findFirst()
                .orElseThrow();
        db.change("rebuildAfter: 5s, policy: {RestoreDrill: Never}");
        lab.kubectl("cordon", node).orThrow();
        try {
            if (lab.namespace(OperatorControl.NAMESPACE)
                    .nodeOf(lab.operator().pods().getFirst())
                    .equals(node)) {
                lab.operator().scale(0);
                lab.operator().scale(1);
            }
            lab.faults().powerOff(node);
            for (String operation : List.of("db-replacerepository-1", "db-rebuild-" + stranded.split("-", 3)[1])) {
                sandbox.await(
                        "Operation",
                        operation,
                        "asked for",
                        it -> it.at("/status/phase").asText().equals("AwaitingApproval"));
                sandbox.mainstay("approve", operation).orThrow();
            }
            db.awaitReady();
            assertThat(db.instances()).hasSize(3).doesNotContain(stranded);
            db.write("INSERT INTO works DEFAULT VALUES");
            db.awaitCondition("Archiving", "True");
        } finally {
            lab.kubectl("uncordon", node).orThrow();
        }
    }
}
