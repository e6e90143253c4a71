package dev.mainstay.e2e.failover;

import static dev.mainstay.e2e.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.mainstay.e2e.Database;
import dev.mainstay.e2e.Faults;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Ledger;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.wire.LeaseRecords;
import dev.mainstay.wire.LeaseSummary;
import dev.mainstay.wire.PodLayout;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A cluster of three to do harm to. It is judged by its Lease and its servers, since the operator may be down. */
public record Subject(Lab lab, Sandbox sandbox) {
    public static final String NAME = "db";
    public static final String KIND = "PostgresCluster";

    static Subject create(Lab lab, Sandbox sandbox) {
        sandbox.apply("""
                apiVersion: mainstay.dev/v1
                kind: PostgresCluster
                metadata: {name: %s}
                spec: {version: "17", replicas: 3}
                """.formatted(NAME));
        sandbox.awaitReady(KIND, NAME);
        return new Subject(lab, sandbox);
    }

    Faults faults() {
        return lab.faults();
    }

    public Database database() {
        return sandbox.database(NAME);
    }

    LeaseSummary lease() {
        var lease = lab.client()
                .leases()
                .inNamespace(sandbox.name())
                .withName(PodLayout.leaseName(NAME))
                .require();
        return LeaseRecords.summarize(lease.getMetadata().getAnnotations()).orElseThrow();
    }

    public String primary() {
        return lease().primary();
    }

    public List<String> pods() {
        LeaseSummary lease = lease();
        return Stream.concat(Stream.of(lease.primary()), lease.voters().stream())
                .toList();
    }

    @CanIgnoreReturnValue
    String sql(String pod, String statement) {
        return sandbox.psql(pod, statement);
    }

    void awaitHealthy() {
        awaitVoters(2);
    }

    /** Waits until that many voters have replayed what the primary has written. */
    void awaitVoters(int count) {
        eventually().untilAsserted(() -> assertVoters(count));
    }

    void assertVoters(int count) {
        LeaseSummary lease = lease();
        assertThat(lease.electing()).as("electing").isFalse();
        assertThat(lease.voters()).hasSize(count);
        assertThat(lease.acks()).isOne();
        assertThat(sql(lease.primary(), """
                            select count(*) from pg_stat_replication
                            where sync_state = 'quorum' and state = 'streaming' and reply_time > now() - interval '2 s'""")).as("streaming voters").isEqualTo(Integer.toString(count));
    }

    public void patch(String spec) {
        sandbox.patch(KIND, NAME, "{\"spec\": " + spec + "}");
    }

    public void switchOverTo(String pod) {
        awaitHealthy();
        if (!primary().equals(pod)) {
            sandbox.awaitReady(KIND, NAME);
            sandbox.mainstay("switchover", NAME, "--to", pod).orThrow();
            eventually().until(this::primary, pod::equals);
            awaitHealthy();
        }
    }

    String claimOf(String pod) {
        return sandbox.get("Pod", pod)
                .at("/spec/volumes")
                .findValuesAsText("claimName")
                .getFirst();
    }

    /** Changes with any election, and with any restart of an agent or a server on these pods. */
    public List<Object> lifeSigns(List<String> pods) {
        Stream<Long> processes = pods.stream()
                .flatMap(pod -> Stream.of("java", "postgres").map(program -> faults().process(sandbox, pod, program)));
        return List.of(lease().term(), processes.toList());
    }

    JsonNode status() {
        return sandbox.get(KIND, NAME).path("status");
    }

    /** Runs the trial while the ledger writes, and demands that writes resume and that none is lost. */
    @CanIgnoreReturnValue
    public Ledger.Report losesNothing(String what, Consumer<Ledger> trial) {
        awaitHealthy();
        try (Ledger ledger = Ledger.start(database())) {
            trial.accept(ledger);
            ledger.awaitWriting();
            Ledger.Report report = ledger.stop();
            System.out.printf(
                    "%s: outage %d ms, %d of %d commits lost%n",
                    what, report.outage().toMillis(), report.lost(), report.acknowledged());
            assertThat(report.lost()).as("commits lost").isZero();
            return report;
        }
    }
}
