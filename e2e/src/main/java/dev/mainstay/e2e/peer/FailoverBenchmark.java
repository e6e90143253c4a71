package dev.mainstay.e2e.peer;

import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Ledger;
import dev.mainstay.e2e.Ledger.Report;
import dev.mainstay.e2e.Samples;
import dev.mainstay.e2e.peer.Comparison.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Puts Mainstay and Patroni through the same faults under the ledger. Fails if Mainstay loses a commit. */
@Command(name = "dev/bench failover")
public final class FailoverBenchmark implements Callable<Integer> {
    private record Round(Report mainstay, Report patroni) {}

    private final Lab lab = Lab.get();

    @Option(names = "--rounds")
    private int rounds = 5;

    @Option(names = "--faults", split = ",")
    private List<BenchmarkFault> faults = new ArrayList<>(EnumSet.complementOf(EnumSet.of(BenchmarkFault.POOLER_LOSS)));

    @Option(names = "--failover-after")
    private Optional<String> failoverAfter = Optional.empty();

    @Option(names = "--pooler")
    private boolean pooled;

    @Option(names = "--chart")
    private Path chart = Path.of("docs/failover.svg");

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new FailoverBenchmark()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        if (rounds < 1) {
            System.err.println("--rounds must be at least 1");
            return 2;
        }
        if (faults.contains(BenchmarkFault.POOLER_LOSS) && !pooled) {
            System.err.println("the fault pooler-loss needs --pooler");
            return 2;
        }
        List<Comparison> comparisons = new ArrayList<>();
        try (var mainstay = new MainstayCluster(lab, failoverAfter, pooled);
                var patroni = new PatroniCluster(lab, mainstay.settings())) {
            for (BenchmarkFault fault : faults) {
                comparisons.add(compare(fault, mainstay, patroni));
            }
        }
        print(comparisons);
        Files.writeString(chart, OutageChart.draw(comparisons));
        System.out.println("\nThe chart is " + chart);
        return comparisons.stream().allMatch(it -> it.mainstay().lost() == 0) ? 0 : 1;
    }

    private Comparison compare(BenchmarkFault fault, MainstayCluster mainstay, PatroniCluster patroni) {
        List<Round> results = new ArrayList<>();
        while (results.size() < rounds) {
            Round round = switch (fault) {
                case POWER_OFF -> breakSharedNode(mainstay, patroni, lab.faults()::powerOff);
                case POOLER_LOSS -> loseNodeOfPooler(mainstay, patroni);
                case CUT -> breakSharedNode(mainstay, patroni, lab.faults()::cut);
                case SWITCHOVER -> inTurn(mainstay, patroni, this::switchOver);
                case CRASH -> inTurn(mainstay, patroni, this::crash);
            };
            results.add(round);
            System.err.printf(
                    "%s, round %d: Mainstay %d ms, %d lost; Patroni %d ms, %d lost%n",
                    fault.description,
                    results.size(),
                    round.mainstay().outage().toMillis(),
                    round.mainstay().lost(),
                    round.patroni().outage().toMillis(),
                    round.patroni().lost());
        }
        return new Comparison(
                fault,
                Outcome.of(results.stream().map(Round::mainstay).toList()),
                Outcome.of(results.stream().map(Round::patroni).toList()));
    }

    // One fault serves both. Mainstay's primary is the one to move, since Patroni's may go only to one of its standbys.
    private Round breakSharedNode(MainstayCluster mainstay, PatroniCluster patroni, Consumer<String> fault) {
        String node = patroni.sandbox().nodeOf(patroni.awaitHealthy());
        mainstay.movePrimaryTo(node);
        try (Ledger ours = startOn(node, mainstay);
                Ledger theirs = startOn(node, patroni)) {
            fault.accept(node);
            return new Round(finish(ours), finish(theirs));
        } finally {
            lab.faults().repair();
        }
    }

    // The pooler decides which node is lost, and Patroni's primary may be on another.
    private Round loseNodeOfPooler(MainstayCluster mainstay, PatroniCluster patroni) {
        String node = mainstay.nodeOfPoolerInUse();
        lab.operator().moveTo(node);
        mainstay.movePrimaryTo(node);
        if (!mainstay.nodeOfPoolerInUse().equals(node)) {
            throw new IllegalStateException("The Service has moved its client to another pooler");
        }
        Report ours = powerOff(node, mainstay);
        return new Round(ours, powerOff(patroni.sandbox().nodeOf(patroni.awaitHealthy()), patroni));
    }

    private Report powerOff(String node, Contestant contestant) {
        try (Ledger ledger = startOn(node, contestant)) {
            lab.faults().powerOff(node);
            return finish(ledger);
        } finally {
            lab.faults().repair();
        }
    }

    private static Ledger startOn(String node, Contestant contestant) {
        String primary = contestant.awaitHealthy();
        if (!contestant.sandbox().nodeOf(primary).equals(node)) {
            throw new IllegalStateException(contestant.name() + "'s primary has left " + node + " unasked");
        }
        Ledger ledger = Ledger.start(contestant.database());
        ledger.holdSessionOn(contestant.sandbox(), primary);
        return ledger;
    }

    // These outages are mostly work rather than waiting, so each gets the machine while the other cluster is idle.
    private static Round inTurn(Contestant mainstay, Contestant patroni, Function<Contestant, Report> trial) {
        patroni.awaitHealthy();
        Report ours = trial.apply(mainstay);
        mainstay.awaitHealthy();
        return new Round(ours, trial.apply(patroni));
    }

    private Report switchOver(Contestant contestant) {
        String before = contestant.awaitHealthy();
        try (Ledger ledger = Ledger.start(contestant.database())) {
            contestant.switchOver();
            Report report = finish(ledger);
            if (contestant.awaitHealthy().equals(before)) {
                throw new IllegalStateException(contestant.name() + " did not switch over");
            }
            return report;
        }
    }

    private Report crash(Contestant contestant) {
        String primary = contestant.awaitHealthy();
        try (Ledger ledger = Ledger.start(contestant.database())) {
            lab.faults().signal(contestant.sandbox(), primary, "postgres", "KILL");
            return finish(ledger);
        }
    }

    private static Report finish(Ledger ledger) {
        ledger.awaitWriting();
        return ledger.stop();
    }

    private void print(List<Comparison> comparisons) {
        System.out.printf(
                "%nWrite outage in seconds over %d rounds, and acknowledged commits that were lost.%n%n", rounds);
        System.out.println(
                "| fault | Mainstay median | worst | lost | Patroni median | worst | lost | ratio of medians |");
        System.out.println("|---|--:|--:|--:|--:|--:|--:|--:|");
        for (Comparison it : comparisons) {
            System.out.printf(
                    "| %s | %s | %s | %.2f |%n",
                    it.fault().description, cells(it.mainstay()), cells(it.patroni()), it.ratio());
        }
    }

    private static String cells(Outcome outcome) {
        Samples seconds = outcome.outageSeconds();
        return "%.2f | %.2f | %d of %d"
                .formatted(seconds.median(), seconds.max(), outcome.lost(), outcome.acknowledged());
    }
}
