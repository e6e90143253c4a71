package dev.mainstay.election.simulation;

import java.util.Optional;

/** One core's share of the simulator's long run: the histories of a synchronous cluster, for seeds FIRST LAST STRIDE. */
final class Histories {
    private static final long REPORT_EVERY = 10_000;

    private Histories() {}

    public static void main(String[] arguments) {
        long last = Long.parseLong(arguments[1]);
        long stride = Long.parseLong(arguments[2]);
        long run = 0;
        long failed = 0;
        for (long seed = Long.parseLong(arguments[0]); seed <= last; seed += stride) {
            Optional<String> failure = failure(seed, true);
            failure.ifPresent(System.out::println);
            failed += failure.isPresent() ? 1 : 0;
            if (++run % REPORT_EVERY == 0 || seed + stride > last) {
                System.out.printf("up to seed %d, this core has run %d histories: %d failed%n", seed, run, failed);
            }
        }
        System.exit(failed == 0 ? 0 : 1);
    }

    static Optional<String> failure(long seed, boolean synchronous) {
        try {
            new Chaos(seed, synchronous, SimulatedCluster.Flaw.NONE).run();
            return Optional.empty();
        } catch (AssertionError | RuntimeException e) {
            return Optional.of("seed " + seed + ": " + e + " at " + e.getStackTrace()[0]);
        }
    }
}
