package dev.mainstay.e2e.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.mainstay.e2e.Database;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Ledger;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.Waits;
import io.fabric8.kubernetes.client.dsl.LogWatch;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Promotions between two Kubernetes clusters, under the ledger. See dev/benchmarks/replica. */
final class ReplicaBenchmark {
    private static final String SPEC = "version: '17', replicas: 3";
    private static final List<String> PARTS = List.of("lag", "planned", "kills", "forced");

    /** The steps of a planned promotion, each with a side and a line that its leader logs on the way. */
    private enum Moment {
        ASKED(false, "the cluster is Replica"),
        YIELDED(true, "the cluster is Yielding"),
        STOPPED(true, "postgres ended"),
        TAKEN(false, "the cluster is Primary");

        final boolean onSource;
        final String line;

        Moment(boolean onSource, String line) {
            this.onSource = onSource;
            this.line = line;
        }
    }

    private Site source;
    private Site replica;

    private ReplicaBenchmark(Site source, Site replica) {
        this.source = source;
        this.replica = replica;
    }

    public static void main(String[] arguments) throws Exception {
        List<String> parts = arguments.length == 0 ? PARTS : List.of(arguments);
        assertThat(PARTS).as("the parts of this benchmark").containsAll(parts);
        Lab near = Lab.get();
        Lab far = near.joined("far");
        if (parts.contains("lag")) {
            ReplicaLag.measure(near, far);
        }
        if (!parts.equals(List.of("lag"))) {
            try (Sandbox here = near.sandbox("east");
                    Sandbox there = far.sandbox("west")) {
                Site east = Site.source(near, here, SPEC);
                east.db().awaitReady();
                new ReplicaBenchmark(east, east.replica(far, there, "", SPEC)).run(parts);
            }
        }
        System.exit(0);
    }

    private void run(List<String> parts) throws Exception {
        settle();
        for (int round = 0; parts.contains("planned") && round < 4; round++) {
            planned();
        }
        for (Moment moment : parts.contains("kills") ? Moment.values() : new Moment[0]) {
            killing(moment, "the source's primary", () -> primaryOf(source));
            killing(moment, "the replica's leader", () -> primaryOf(replica));
            killing(
                    moment,
                    "both operators",
                    () -> () -> List.of(source, replica)
                            .forEach(it -> it.lab().operator().kill()));
        }
        if (parts.contains("forced")) {
            forced();
        }
    }

    private void planned() {
        try (Ledger ledger = source.ledger(replica)) {
            replica.mainstay("promote", "--approve").orThrow();
            ledger.awaitWriting();
            Ledger.Report report = ledger.stop();
            System.out.printf(
                    "planned, to the %s side: writes paused for %d ms, %d of %d commits lost%n",
                    replica.lab().equals(Lab.get()) ? "ledger's" : "far",
                    report.outage().toMillis(),
                    report.lost(),
                    report.acknowledged());
            assertThat(report.lost()).isZero();
        }
        swap();
    }

    private void killing(Moment moment, String victim, Supplier<Runnable> aim) throws Exception {
        // Were both sides ever writable, each ledger would stay with its own, and one would lose commits.
        try (Ledger one = source.ledger(replica);
                Ledger other = replica.ledger(source)) {
            Runnable kill = aim.get();
            Site watched = moment.onSource ? source : replica;
            String operation;
            try (LogWatch log = watched.lab()
                            .client()
                            .pods()
                            .inNamespace(watched.db().sandbox().name())
                            .withName(watched.db().primary())
                            .inContainer("postgres")
                            .tailingLines(0)
                            .watchLog();
                    var lines = new BufferedReader(new InputStreamReader(log.getOutput(), UTF_8))) {
                operation = replica.submitPromotion("--approve");
                assertThat(lines.lines().anyMatch(it -> it.contains(moment.line)))
                        .isTrue();
                kill.run();
            }
            String outcome = replica.db()
                    .sandbox()
                    .await(
                            "Operation",
                            operation,
                            "end",
                            it -> it.at("/status/finishedAt").isTextual())
                    .at("/status/phase")
                    .asText();
            one.awaitWriting();
            other.awaitWriting();
            Ledger.Report first = one.stop();
            Ledger.Report second = other.stop();
            System.out.printf(
                    "%s killed at %s: %s, writes paused for %d ms, %d of %d commits lost%n",
                    victim,
                    moment,
                    outcome,
                    first.outage().toMillis(),
                    first.lost() + second.lost(),
                    first.acknowledged() + second.acknowledged());
            assertThat(first.lost() + second.lost()).isZero();
            if (outcome.equals("Succeeded")) {
                swap();
            } else {
                settle();
            }
        }
    }

    /** The agent's death takes PostgreSQL along. */
    private static Runnable primaryOf(Site site) {
        long agent = site.lab().faults().process(site.db().sandbox(), site.db().primary(), "java");
        return () -> ProcessHandle.of(agent).orElseThrow().destroyForcibly();
    }

    private void forced() {
        // The ledger is on the near side, and must reach the source while the link is cut.
        if (!source.lab().equals(Lab.get())) {
            planned();
        }
        // An automatic ANALYZE is a commit too, and leaves no row to count.
        source.db().change("parameters: {autovacuum: 'off'}");
        String primaryNode = source.db().sandbox().nodeOf(source.db().primary());
        Ledger.Report report;
        try (Ledger ledger = source.ledger(replica)) {
            // So that there is something to lose.
            Lab.get().verb("cut-link");
            ledger.awaitWriting();
            // The primary goes last, and so has commits that no standby confirmed and the ledger never heard of.
            source.lab().nodes().stream()
                    .sorted(Comparator.comparing(primaryNode::equals))
                    .forEach(source.lab().faults()::powerOff);
            source.lab().faults().stopApiServer();
            Lab.get().verb("heal-link");

            String operation = replica.submitPromotion("--force");
            replica.db().awaitProgress(operation, "last heard of");
            System.out.println("forced, before approval: "
                    + replica.db()
                            .sandbox()
                            .get("Operation", operation)
                            .at("/status/message")
                            .asText());
            Database database = replica.database();
            long approvedAt = System.nanoTime();
            replica.db().sandbox().mainstay("approve", operation, "--no-wait").orThrow();
            Waits.eventually()
                    .pollInterval(Duration.ofMillis(20))
                    .until(() -> database.sql("CREATE TABLE IF NOT EXISTS after_force ()")
                            .isEmpty());
            System.out.printf(
                    "forced: the first commit came %d ms after the approval%n",
                    (System.nanoTime() - approvedAt) / 1_000_000);
            report = ledger.stop();
        }
        long returnedAt = System.nanoTime();
        source.lab().faults().repair();
        JsonNode fenced = source.db()
                .sandbox()
                .await(
                        Cluster.KIND,
                        Site.NAME,
                        "count its loss",
                        it -> it.at("/status/replication/lostCommits").isNumber())
                .at("/status/replication");
        long secondsToCount = (System.nanoTime() - returnedAt) / 1_000_000_000;
        Set<String> kept = rows(replica, report.table());
        long stranded = rows(source, report.table()).stream()
                .filter(it -> !kept.contains(it))
                .count();
        System.out.printf(
                "forced: the ledger lost %d of %d commits, and %d rows are only on the old side;"
                        + " %d s after its return that reports %s%n",
                report.lost(), report.acknowledged(), stranded, secondsToCount, fenced);
        assertThat(fenced.path("lostCommits").asLong()).isEqualTo(stranded);
        assertThat(report.lost()).isBetween(1L, stranded);
        source.db()
                .sandbox()
                .mainstay("approve", source.db().awaitOperation("Rejoin", "AwaitingApproval"))
                .orThrow();
        swap();
        replica.expect("SELECT count(*) FROM after_force", "0");
        System.out.println("forced: the old side follows, and keeps "
                + replica.db().status().path("keptVolumes"));
    }

    private static Set<String> rows(Site site, String table) {
        return Waits.eventually()
                .until(() -> site.database().sql("SELECT id FROM " + table), _ -> true)
                .lines()
                .collect(Collectors.toSet());
    }

    private void swap() {
        Site former = source;
        source = replica;
        replica = former;
        settle();
    }

    private void settle() {
        source.awaitRole("Primary");
        replica.awaitRole("Replica");
    }
}
