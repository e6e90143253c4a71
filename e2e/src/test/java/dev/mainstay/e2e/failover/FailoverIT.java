package dev.mainstay.e2e.failover;

import static dev.mainstay.e2e.Waits.eventually;
import static dev.mainstay.e2e.Waits.throughout;
import static dev.mainstay.e2e.failover.Subject.KIND;
import static dev.mainstay.e2e.failover.Subject.NAME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.e2e.Disruptive;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Ledger;
import dev.mainstay.e2e.Lengthy;
import dev.mainstay.e2e.OperatorControl;
import dev.mainstay.e2e.Program;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.wire.PodLayout;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One cluster goes through every fault in turn. Those that need the operator come before those that may hit it. */
@Disruptive
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FailoverIT {
    private final Subject cluster;
    private final Sandbox sandbox;

    FailoverIT(Lab lab, Sandbox sandbox) {
        this.sandbox = sandbox;
        cluster = Subject.create(lab, sandbox);
    }

    @Test
    @Order(1)
    void exhaustedConnectionsPromoteNothing() throws SQLException {
        new FalseAlarms(cluster).connectionsExhausted();
    }

    @Test
    @Order(2)
    void aStandbyFarBehindLeavesTheReadOnlyService() {
        cluster.awaitHealthy();
        String standby = cluster.pods().getLast();
        cluster.sql(standby, "select pg_wal_replay_pause()");
        cluster.sql(cluster.primary(), "select pg_logical_emit_message(true, 'filler', repeat('x', 70 << 20))");
        eventually().untilAsserted(() -> assertThat(readers()).hasSize(1).doesNotContain(standby));
        cluster.sql(standby, "select pg_wal_replay_resume()");
        eventually().untilAsserted(() -> assertThat(readers()).contains(standby));
    }

    @Test
    @Order(3)
    void aLogicalSlotSurvivesASwitchover() {
        cluster.awaitHealthy();
        String primary = cluster.primary();
        String successor = cluster.pods().getLast();
        cluster.sql(primary, "select pg_create_logical_replication_slot('feed', 'test_decoding', false, false, true)");
        eventually().untilAsserted(() -> {
            // A copy becomes usable only once the slot has moved past what the standby had when it first saw it.
            cluster.sql(
                    primary,
                    "select pg_log_standby_snapshot(), pg_replication_slot_advance('feed', pg_current_wal_flush_lsn())");
            assertThat(cluster.sql(
                            successor,
                            "select synced and not temporary from pg_replication_slots where slot_name = 'feed'"))
                    .isEqualTo("t");
        });
        cluster.sql(primary, "create table fed as select 'unconsumed' as word");

        // Nobody approves it. It waits only until the successor's agent has seen its copy.
        sandbox.mainstay("switchover", NAME, "--to", successor, "--no-wait").orThrow();
        eventually().until(cluster::primary, successor::equals);
        cluster.awaitHealthy();

        assertThat(cluster.sql(successor, "select data from pg_logical_slot_get_changes('feed', null, null)"))
                .contains("unconsumed");
        eventually().until(() -> cluster.status().at("/logicalSlots/instance").asText(), successor::equals);
        cluster.sql(successor, "select pg_drop_replication_slot('feed')");
        eventually().until(() -> cluster.status().at("/logicalSlots/names").isEmpty());
    }

    @Test
    @Order(4)
    void scalingDownWhileTheNewestIsPrimaryLosesNothing() {
        cluster.awaitHealthy();
        cluster.switchOverTo(
                cluster.pods().stream().max(Comparator.naturalOrder()).orElseThrow());
        cluster.losesNothing("scaled down and up", _ -> {
            cluster.patch("{\"replicas\": 2}");
            cluster.awaitVoters(1);
            eventually()
                    .untilAsserted(() -> assertThat(sandbox.list("Pod", "mainstay.dev/cluster=" + NAME))
                            .hasSize(2));
            cluster.patch("{\"replicas\": 3}");
            cluster.awaitHealthy();
        });
    }

    @Test
    @Order(5)
    void aDeletedLeaseIsRebuiltAboveTheLastTerm() {
        cluster.losesNothing("Lease deleted", _ -> {
            long term = cluster.lease().term();
            sandbox.kubectl("delete", "lease", PodLayout.leaseName(NAME), "--wait=false")
                    .orThrow();
            eventually().untilAsserted(() -> assertThat(cluster.lease().term()).isGreaterThan(term));
            cluster.awaitHealthy();
        });
    }

    @Test
    @Order(6)
    void killingEveryPodAtOnceLosesNothing() {
        cluster.losesNothing("all pods killed", ledger -> {
            List<String> inits = cluster.pods().stream()
                    .map(pod -> Long.toString(cluster.faults().process(sandbox, pod, "init")))
                    .toList();
            Program.of("kill", "-s", "KILL").run(inits.toArray(String[]::new)).orThrow();
            ledger.awaitWriting();
            cluster.awaitHealthy();
        });
    }

    @Test
    @Order(7)
    void theLedgerCatchesALossInAsynchronousMode() {
        keepPrimaryAwayFromOperator();
        cluster.patch("{\"durability\": \"Asynchronous\"}");
        String victim = cluster.primary();
        String node = sandbox.nodeOf(victim);
        eventually().until(() -> cluster.sql(victim, "show synchronous_standby_names"), String::isEmpty);
        try (Ledger ledger = Ledger.start(cluster.database())) {
            ledger.holdSessionOn(sandbox, victim);
            cluster.faults().cut(node);
            ledger.awaitWriting();
            cluster.faults().heal(node);
            assertThat(ledger.stop().lost()).isPositive();
        } finally {
            cluster.patch("{\"durability\": \"Synchronous\"}");
        }
        cluster.awaitHealthy();
    }

    @ParameterizedTest
    @Order(8)
    @ValueSource(booleans = {false, true})
    void nothingIsPromotedUntilAHolderOfEveryCommitReturns(boolean primaryReturnsFirst) {
        keepPrimaryAwayFromOperator();
        cluster.losesNothing("primary and up-to-date standby gone", ledger -> {
            String primary = cluster.primary();
            long term = cluster.lease().term();
            String behind = besideOperator();
            String upToDate = cluster.lease().voters().stream()
                    .filter(pod -> !pod.equals(behind))
                    .findFirst()
                    .orElseThrow();
            List<String> gone = List.of(
                    sandbox.nodeOf(primaryReturnsFirst ? primary : upToDate),
                    sandbox.nodeOf(primaryReturnsFirst ? upToDate : primary));

            String receiver = cluster.sql(behind, "select pid from pg_stat_wal_receiver");
            sandbox.exec(behind, "sh", "-c", "kill -STOP " + receiver).orThrow();
            ledger.awaitWriting();
            gone.reversed().forEach(cluster.faults()::cut);
            // Takes with it the WAL that waits in the frozen receiver's socket.
            cluster.faults().signal(sandbox, behind, "postgres", "KILL");

            eventually()
                    .untilAsserted(() -> assertThat(cluster.status().toString())
                            .contains("none is promoted until " + primary + " or " + upToDate));
            throughout(
                    Duration.ofSeconds(3), () -> assertThat(cluster.primary()).isNotEqualTo(behind));
            assertThat(cluster.lease().term()).isLessThanOrEqualTo(term + 1);
            cluster.faults().heal(gone.getFirst());
            ledger.awaitWriting();
            cluster.faults().heal(gone.getLast());
            cluster.awaitHealthy();
        });
    }

    @Test
    @Order(9)
    @Lengthy
    void aStandbysDeathPromotesNothing() {
        new FalseAlarms(cluster).standbyDies();
    }

    @ParameterizedTest
    @Order(10)
    @EnumSource
    void writesResumeAndNothingIsLost(Fault fault) {
        fault.survive(cluster);
    }

    @Test
    @Order(11)
    void failoverNeedsNoOperator() {
        cluster.lab().operator().scale(0);
        Fault.NODE_CUT.survive(cluster);
    }

    @Test
    @Order(12)
    @Lengthy
    void aClusterServesWithoutTheApiServer() {
        new FalseAlarms(cluster).apiServerDown(Duration.ofSeconds(12));
    }

    private List<String> readers() {
        return sandbox.list("EndpointSlice", "kubernetes.io/service-name=" + NAME + "-ro").stream()
                .flatMap(slice -> slice.path("endpoints").valueStream())
                .filter(endpoint -> endpoint.at("/conditions/ready").asBoolean())
                .map(endpoint -> endpoint.at("/targetRef/name").asText())
                .toList();
    }

    private String besideOperator() {
        Lab lab = cluster.lab();
        String node = lab.namespace(OperatorControl.NAMESPACE)
                .nodeOf(lab.operator().pods().getFirst());
        return cluster.pods().stream()
                .filter(pod -> sandbox.nodeOf(pod).equals(node))
                .findFirst()
                .orElseThrow();
    }

    private void keepPrimaryAwayFromOperator() {
        cluster.awaitHealthy();
        if (cluster.primary().equals(besideOperator())) {
            cluster.switchOverTo(cluster.pods().getLast());
        }
        sandbox.awaitReady(KIND, NAME);
    }
}
