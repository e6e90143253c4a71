package dev.mainstay.e2e.failover;

import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Sandbox;
import java.time.Duration;
import java.util.List;

/** The fault tests that take too long for every commit, for `dev/bench faults`. */
public final class LongFaults {
    private static final List<String> TRIALS = List.of("pgbench", "no-operator", "no-api");

    private LongFaults() {}

    public static void main(String[] arguments) throws Exception {
        List<String> wanted = arguments.length == 0 ? TRIALS : List.of(arguments);
        if (!TRIALS.containsAll(wanted)) {
            System.err.println("usage: dev/bench faults [TRIAL...], each one of " + TRIALS);
            System.exit(2);
        }
        Lab lab = Lab.get();
        // As a resource, so that a failure to repair does not hide the trial's own.
        try (AutoCloseable _ = () -> restore(lab);
                Sandbox sandbox = lab.sandbox("faults")) {
            Subject cluster = Subject.create(lab, sandbox);
            for (String trial : wanted) {
                run(trial, cluster);
                System.out.println("passed: " + trial);
            }
        }
    }

    private static void restore(Lab lab) {
        lab.faults().repair();
        lab.operator().scale(1);
        lab.client().close();
    }

    private static void run(String trial, Subject cluster) {
        switch (trial) {
            case "pgbench" -> {
                cluster.patch("{\"failoverAfter\": \"1s\"}");
                cluster.sandbox().awaitReady(Subject.KIND, Subject.NAME);
                new FalseAlarms(cluster).saturated(Duration.ofMinutes(10));
                cluster.patch("{\"failoverAfter\": null}");
            }
            case "no-api" -> new FalseAlarms(cluster).apiServerDown(Duration.ofMinutes(2));
            default -> {
                cluster.lab().operator().scale(0);
                for (Fault fault : Fault.values()) {
                    fault.survive(cluster);
                }
                cluster.lab().operator().scale(1);
            }
        }
    }
}
