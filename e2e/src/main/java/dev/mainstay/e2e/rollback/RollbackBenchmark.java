package dev.mainstay.e2e.rollback;

import com.fasterxml.jackson.databind.JsonNode;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Samples;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.Waits;
import dev.mainstay.e2e.prometheus.LabPrometheus;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * Rolls out bad releases, each twice: under a RollbackPolicy with the default signals, and under a baseline that knows
 * what is coming and undoes it the moment the evidence is there. One observer times both.
 */
public final class RollbackBenchmark {
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final Duration LIMIT = Duration.ofSeconds(2);
    private static final int DEFAULT_MAX_RESTARTS = 3;

    private final Sandbox sandbox;
    private final LabPrometheus prometheus;

    private RollbackBenchmark(Sandbox sandbox, LabPrometheus prometheus) {
        this.sandbox = sandbox;
        this.prometheus = prometheus;
    }

    private enum Fault {
        CRASH_LOOP,
        BAD_IMAGE,
        ERRORS;

        AppVersion version() {
            return switch (this) {
                case CRASH_LOOP -> AppVersion.CRASHING;
                case BAD_IMAGE -> AppVersion.MISSPELT_IMAGE;
                case ERRORS -> AppVersion.ERRORING;
            };
        }
    }

    /** In seconds from the bad apply. */
    private record Timing(double evidence, double started, double healthy) {
        double reaction() {
            return started - evidence;
        }
    }

    public static void main(String[] arguments) {
        if (arguments.length > 1 || (arguments.length == 1 && !arguments[0].matches("[1-9][0-9]?"))) {
            System.err.println("usage: dev/bench rollback [ROUNDS], with 1 to 99 rounds");
            System.exit(2);
        }
        int rounds = arguments.length == 0 ? 3 : Integer.parseInt(arguments[0]);
        Lab lab = Lab.get();
        lab.image("receipts");
        double worst = 0;
        try (Sandbox sandbox = lab.sandbox("bench-rollback")) {
            var benchmark = new RollbackBenchmark(sandbox, LabPrometheus.start(lab));
            System.out.printf(
                    "Medians of %d rounds, in seconds%n%-12s %22s %18s %10s %7s%n",
                    rounds, "release", "evidence to rollback", "apply to healthy", "baseline", "ratio");
            for (Fault fault : Fault.values()) {
                worst = Math.max(worst, benchmark.compare(fault, rounds));
            }
        }
        boolean met = worst <= LIMIT.toSeconds();
        System.out.printf(
                Locale.ROOT,
                "The slowest rollback started %.2f s after its evidence: %s %d s%n",
                worst,
                met ? "within" : "NOT within",
                LIMIT.toSeconds());
        System.exit(met ? 0 : 1);
    }

    /** Prints one row, and returns the slowest reaction. */
    private double compare(Fault fault, int rounds) {
        String name = fault.name().toLowerCase(Locale.ROOT).replace('_', '-');
        var ours = new ArrayList<Timing>();
        var baseline = new ArrayList<Timing>();
        for (int round = 1; round <= rounds; round++) {
            var twin = new App(sandbox, name + "-baseline-" + round);
            CompletableFuture<Timing> beside =
                    CompletableFuture.supplyAsync(() -> time(twin, fault, false), Thread::startVirtualThread);
            ours.add(time(new App(sandbox, name + "-" + round), fault, true));
            baseline.add(beside.join());
        }
        double worst = ours.stream().mapToDouble(Timing::reaction).max().orElseThrow();
        System.out.printf(
                Locale.ROOT,
                "%-12s %9.2f (worst %.2f) %18.1f %10.1f %7.2f%n",
                name,
                median(ours, Timing::reaction),
                worst,
                median(ours, Timing::healthy),
                median(baseline, Timing::healthy),
                median(ours, Timing::healthy) / median(baseline, Timing::healthy));
        return worst;
    }

    private Timing time(App app, Fault fault, boolean underPolicy) {
        app.create(AppVersion.GOOD, App::scraped);
        try (Load _ = app.load(50)) {
            App.eventually().until(() -> requests(app, "", ".+") > 100);
            if (underPolicy) {
                app.watch("stableAfter: 3s");
                app.awaitPhase("Healthy");
            }
            String goodPod = app.pods().getFirst().at("/metadata/name").asText();
            long applied = System.nanoTime();
            app.deploy(fault.version());
            CompletableFuture<Double> started = CompletableFuture.supplyAsync(
                    () -> when(
                            app,
                            applied,
                            deployment -> AppVersion.of(deployment).equals(AppVersion.GOOD)),
                    Thread::startVirtualThread);
            Waits.eventually()
                    .pollInterval(Duration.ofMillis(50))
                    .until(() -> evident(app, fault, goodPod) || started.isDone());
            double evidence = secondsSince(applied);
            if (!underPolicy) {
                app.deploy(AppVersion.GOOD);
            }
            return new Timing(evidence, started.join(), when(app, applied, App::settled));
        } finally {
            Lab.get().client().resource(app.deployment()).delete();
        }
    }

    /** For errors, the first moment at which Prometheus shows over 5% of 20 requests. The operator wants more than that. */
    private boolean evident(App app, Fault fault, String goodPod) {
        return switch (fault) {
            case BAD_IMAGE ->
                containers(app)
                        .anyMatch(it -> it.at("/state/waiting/reason").asText().equals("InvalidImageName"));
            case CRASH_LOOP ->
                containers(app)
                        .anyMatch(it -> it.path("restartCount").asInt() >= DEFAULT_MAX_RESTARTS
                                && !it.path("state").has("running"));
            case ERRORS -> {
                double all = requests(app, goodPod, ".+");
                yield all >= 20 && requests(app, goodPod, "5..") > 0.05 * all;
            }
        };
    }

    private static Stream<JsonNode> containers(App app) {
        return app.pods().stream().map(pod -> pod.at("/status/containerStatuses/0"));
    }

    private double requests(App app, String exceptPod, String codes) {
        return prometheus
                .value(
                        "sum(increase(http_requests_total{namespace=\"%s\",pod=~\"%s-.+\",pod!=\"%s\",code=~\"%s\"}[2m]))"
                                .formatted(sandbox.name(), app.name(), exceptPod, codes))
                .orElse(0);
    }

    private static double when(App app, long start, Predicate<Deployment> condition) {
        Lab.get()
                .client()
                .resource(app.deployment())
                .waitUntilCondition(condition, PATIENCE.toSeconds(), TimeUnit.SECONDS);
        return secondsSince(start);
    }

    private static double secondsSince(long start) {
        return (System.nanoTime() - start) / 1e9;
    }

    private static double median(List<Timing> timings, ToDoubleFunction<Timing> measure) {
        return Samples.of(timings.stream().mapToDouble(measure)).median();
    }
}
