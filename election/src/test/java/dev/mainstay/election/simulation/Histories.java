package dev.mainstay.election.simulation;

import java.util.Optional;
import java.util.stream.LongStream;

/** The long run of the simulator, on every core: the histories of a synchronous cluster from one seed to another. */
final class Histories {
    private static final long BATCH = 10_000;

    private Histories() {}

    public static void main(String[] arguments) {
        long first = Long.parseLong(arguments[0]);
        long last = Long.parseLong(arguments[1]);
        long failed = 0;
        for (long from = first; from <= last; from += BATCH) {
            long to = Math.min(last, from + BATCH - 1);
            var failures = LongStream.rangeClosed(from, to)
                    .parallel()
                    .mapToObj(seed -> failure(seed, true))
                    .flatMap(Optional::stream)
                    .toList();
            failures.forEach(System.out::println);
            failed += failures.size();
            System.out.printf("seeds %d to %d: %d failed%n", first, to, failed);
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
