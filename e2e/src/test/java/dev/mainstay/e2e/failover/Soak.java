package dev.mainstay.e2e.failover;

import static dev.mainstay.e2e.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Ledger;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.failover.Disturbances.Disturbance;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;

/** Rounds of random faults and changes under one ledger, for `dev/bench soak`. */
public final class Soak {
    /** A lost node comes back with its pods in back-off, and a rolling restart may have to follow. */
    private static final Duration TO_SETTLE = Duration.ofMinutes(10);

    private final Subject cluster;
    private final Instant began = Instant.now();

    private Soak(Subject cluster) {
        this.cluster = cluster;
    }

    public static void main(String[] arguments) {
        if (!String.join(" ", arguments).matches("( ?--(minutes|seed) [0-9]{1,9})*")) {
            System.err.println("usage: dev/bench soak [--minutes 30] [--seed N]");
            System.exit(2);
        }
        long minutes = option(arguments, "--minutes", 30);
        long seed = option(arguments, "--seed", new Random().nextInt(1_000_000));
        System.out.printf("Seed %d, for %d minutes%n", seed, minutes);
        Lab lab = Lab.get();
        try (Sandbox sandbox = lab.sandbox("soak")) {
            try {
                Subject cluster = Subject.create(lab, sandbox);
                cluster.patch("{\"backupSchedule\": \"*/10 * * * *\", \"policy\": {\"Rebuild\": \"Automatic\"}}");
                sandbox.awaitCondition(Subject.KIND, Subject.NAME, "BackupReady", "True");
                new Soak(cluster).run(Duration.ofMinutes(minutes), seed);
            } catch (RuntimeException | AssertionError e) {
                System.out.println(sandbox.diagnose(40));
                System.out.printf(
                        "FAILED after the rounds above. To repeat them: dev/bench soak --minutes %d --seed %d%n",
                        minutes, seed);
                throw e;
            }
        } finally {
            lab.faults().repair();
            lab.client().close();
        }
    }

    private void run(Duration length, long seed) {
        String firstBackup = cluster.status().at("/backup/backups/0/name").asText();
        Ledger.Report report = cluster.losesNothing("Seed " + seed, ledger -> {
            var disturbances = new Disturbances(cluster, ledger, seed);
            for (int round = 1; Instant.now().isBefore(began.plus(length)); round++) {
                List<Disturbance> steps = disturbances.nextRound();
                for (Disturbance step : steps) {
                    say(round, step.what());
                    step.cause().run();
                }
                settle(steps, ledger);
                eventually().untilAsserted(disturbances::checkLasting);
                say(round, "Ready, in term " + cluster.lease().term() + " under " + cluster.primary());
            }
        });
        settle(List.of());
        cluster.sandbox().awaitCondition(Subject.KIND, Subject.NAME, "Archiving", "True");
        rollForward(firstBackup, report.table());
        summarize();
    }

    /** Only a recovery through every timeline shows that the archive is whole. */
    private void rollForward(String backup, String table) {
        String count = "SELECT count(*) FROM " + table;
        String rows = cluster.database().sql(count);
        cluster.sandbox().apply("""
                apiVersion: mainstay.dev/v1
                kind: PostgresCluster
                metadata: {name: copy}
                spec: {version: "17", replicas: 1, restore: {cluster: %s, backup: %s, targetTime: "%s"}}
                """.formatted(Subject.NAME, backup, Instant.now()));
        cluster.sandbox().awaitReady(Subject.KIND, "copy");
        eventually()
                .untilAsserted(
                        () -> assertThat(cluster.sandbox().database("copy").sql(count))
                                .isEqualTo(rows));
        System.out.printf("The first backup, %s, rolls forward to all %s rows%n", backup, rows);
    }

    /** Writing comes between, since a status from before a fault would pass for settled. */
    private void settle(List<Disturbance> steps, Ledger ledger) {
        settle(steps);
        ledger.awaitWriting();
        settle(steps);
    }

    private void settle(List<Disturbance> steps) {
        eventually().atMost(TO_SETTLE).pollInterval(Duration.ofSeconds(2)).untilAsserted(() -> {
            JsonNode resource = cluster.sandbox().get(Subject.KIND, Subject.NAME);
            JsonNode status = resource.path("status");
            assertThat(status.path("observedGeneration")).isEqualTo(resource.at("/metadata/generation"));
            assertThat(Sandbox.condition(resource, "Ready")
                            .orElseThrow()
                            .path("status")
                            .asText())
                    .as(status.toString())
                    .isEqualTo("True");
            assertThat(cluster.sandbox().list("Operation"))
                    .allSatisfy(it -> assertThat(it.at("/status/finishedAt").asText())
                            .as(it.toString())
                            .isNotEmpty());
            cluster.assertVoters(resource.at("/spec/replicas").asInt() - 1);
            steps.forEach(step -> step.check().run());
        });
    }

    private void summarize() {
        var counts = new TreeMap<String, Integer>();
        for (JsonNode operation : cluster.sandbox().list("Operation")) {
            String outcome = operation.at("/spec/type").asText() + " "
                    + operation.at("/status/phase").asText();
            counts.merge(
                    outcome.endsWith("Succeeded")
                            ? outcome
                            : outcome + ": " + operation.at("/status/message").asText(),
                    1,
                    Integer::sum);
        }
        counts.forEach((outcome, count) -> System.out.printf("%4d %s%n", count, outcome));
        System.out.println("passed: it lost nothing, and is Ready");
    }

    private void say(int round, String what) {
        Duration elapsed = Duration.between(began, Instant.now());
        System.out.printf("%3d:%02d  round %d: %s%n", elapsed.toMinutes(), elapsed.toSecondsPart(), round, what);
    }

    private static long option(String[] arguments, String name, long otherwise) {
        int at = List.of(arguments).indexOf(name);
        return at < 0 ? otherwise : Long.parseLong(arguments[at + 1]);
    }
}
