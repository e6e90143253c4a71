package dev.mainstay.e2e.peer;

import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.PgbenchPod;
import dev.mainstay.e2e.Samples;
import dev.mainstay.e2e.Writes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Compares Mainstay and Patroni when nothing goes wrong: what they cost at rest, and how fast PostgreSQL runs. */
@Command(name = "dev/bench rest")
public final class RestBenchmark implements Callable<Integer> {
    private static final Duration SETTLING = Duration.ofSeconds(15);

    private final Lab lab = Lab.get();
    private final List<String> table =
            new ArrayList<>(List.of("| | Mainstay | Patroni | ratio |", "|---|--:|--:|--:|"));

    @Option(names = "--rest-seconds")
    private int restSeconds = 60;

    @Option(names = "--rounds")
    private int rounds = 5;

    @Option(names = "--seconds")
    private int seconds = 15;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new RestBenchmark()).execute(arguments));
    }

    @Override
    public Integer call() throws InterruptedException {
        if (rounds < 1 || seconds < 1 || restSeconds < 1) {
            System.err.println("--rounds, --seconds and --rest-seconds must be at least 1");
            return 2;
        }
        try (var mainstay = new MainstayCluster(lab);
                var patroni = new PatroniCluster(lab, mainstay.settings());
                var client = lab.sandbox("bench-client")) {
            List<Contestant> both = List.of(mainstay, patroni);
            PgbenchPod pgbench = PgbenchPod.start(lab, client);
            both.forEach(Contestant::awaitHealthy);
            measureRest(both);
            measureLoad(both, pgbench);
            System.out.printf("%nBoth ran with TLS and %s.%n", String.join(", ", mainstay.settings()));
        }
        System.out.printf(
                "Rest lasted %d s. pgbench ran %d times for %d s on each, in turn, at scale 10 with 4 clients.%n",
                restSeconds, rounds, seconds);
        System.out.printf(
                "The supervisor is every process in a database pod but PostgreSQL's; the largest of three counts.%n%n");
        table.forEach(System.out::println);
        return 0;
    }

    private void measureRest(List<Contestant> both) throws InterruptedException {
        Thread.sleep(SETTLING);
        Map<Contestant, List<SupervisorProcesses>> supervisors = new HashMap<>();
        both.forEach(contestant -> supervisors.put(contestant, supervisors(contestant)));
        Map<SupervisorProcesses, Duration> cpuBefore = new HashMap<>();
        supervisors.values().stream().flatMap(List::stream).forEach(it -> cpuBefore.put(it, it.cpu()));
        Writes writes = lab.writesFromNow();

        Thread.sleep(Duration.ofSeconds(restSeconds));

        row(
                "supervisor's CPU at rest, % of a core",
                both,
                contestant -> largest(
                        supervisors.getOrDefault(contestant, List.of()),
                        it -> it.cpu().minus(cpuBefore.get(it)).toMillis() / (restSeconds * 10.0)));
        row("API writes a minute at rest", both, it -> writes.in(it.sandbox()).size() * 60.0 / restSeconds);
        row("supervisor's RSS at rest, MiB", both, RestBenchmark::largestResident);
    }

    private void measureLoad(List<Contestant> both, PgbenchPod pgbench) {
        record Run(Contestant contestant, double rate) {}
        both.forEach(contestant -> pgbench.against(contestant.database())
                .run("--initialize", "--scale=10", "--quiet")
                .orThrow());
        // The first run writes a full image of each page that it touches, and is thrown away.
        both.forEach(contestant -> rate(pgbench, contestant));
        List<Run> runs = new ArrayList<>();
        for (int round = 1; round <= rounds; round++) {
            // Each goes first in every other round, so that a drift in the machine favours neither.
            for (Contestant contestant : round % 2 == 1 ? both : both.reversed()) {
                runs.add(new Run(contestant, rate(pgbench, contestant)));
                System.err.printf(
                        "pgbench, round %d: %s %.0f a second%n",
                        round, contestant.name(), runs.getLast().rate());
            }
        }
        Function<Contestant, Samples> rates = contestant -> Samples.of(
                runs.stream().filter(run -> run.contestant().equals(contestant)).mapToDouble(Run::rate));
        row("supervisor's RSS after pgbench, MiB", both, RestBenchmark::largestResident);
        row("pgbench transactions a second, median", both, it -> rates.apply(it).median());
        row("slowest round", both, it -> rates.apply(it).min());
        row("fastest round", both, it -> rates.apply(it).max());
    }

    private double rate(PgbenchPod pgbench, Contestant contestant) {
        return PgbenchPod.rate(pgbench.against(contestant.database())
                .run("--client=4", "--jobs=1", "--time=" + seconds)
                .orThrow());
    }

    private static List<SupervisorProcesses> supervisors(Contestant contestant) {
        return contestant.pods().stream()
                .map(pod -> SupervisorProcesses.of(contestant, pod))
                .toList();
    }

    private static double largestResident(Contestant contestant) {
        return largest(supervisors(contestant), SupervisorProcesses::residentMebibytes);
    }

    private static double largest(
            List<SupervisorProcesses> supervisors, ToDoubleFunction<SupervisorProcesses> measure) {
        return supervisors.stream().mapToDouble(measure).max().orElseThrow();
    }

    private void row(String title, List<Contestant> both, ToDoubleFunction<Contestant> measure) {
        double ours = measure.applyAsDouble(both.getFirst());
        double theirs = measure.applyAsDouble(both.getLast());
        table.add("| %s | %.1f | %.1f | %.2f |".formatted(title, ours, theirs, ours / theirs));
    }
}
