package dev.mainstay.election.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * -Dsimulation.seeds=N runs more seeds, and -Dsimulation.first=S begins at another. To see why a seed fails, run it
 * alone with -Dsimulation.trace=true.
 */
class SimulationTest {
    private static final long FIRST = Long.getLong("simulation.first", 1);
    private static final long SEEDS = Long.getLong("simulation.seeds", 400);

    @Test
    void synchronousClustersLoseNoCommitAndConverge() {
        runSeeds(SEEDS, true);
    }

    @Test
    void asynchronousClustersConverge() {
        runSeeds(Math.ceilDiv(SEEDS, 4), false);
    }

    @ParameterizedTest
    @EnumSource(names = {"NO_FENCING", "NO_FLOOR", "UNDERSTATED_WAL"})
    void aCommitIsLostWithoutAnyOfTheRules(SimulatedCluster.Flaw flaw) {
        assertThat(LongStream.rangeClosed(1, 2_000)
                        .filter(seed -> losesACommit(seed, flaw))
                        .findFirst())
                .isPresent();
    }

    @Test
    void aSeedAlwaysGivesTheSameRun() {
        var once = new Chaos(7, true, SimulatedCluster.Flaw.NONE);
        var again = new Chaos(7, true, SimulatedCluster.Flaw.NONE);
        once.run();
        again.run();
        assertThat(again.world.record()).isEqualTo(once.world.record());
        assertThat(again.world.promises.acknowledged()).isEqualTo(once.world.promises.acknowledged());
    }

    private static void runSeeds(long count, boolean synchronous) {
        assertThat(LongStream.range(FIRST, FIRST + count)
                        .boxed()
                        .flatMap(seed -> Histories.failure(seed, synchronous).stream())
                        .limit(10))
                .isEmpty();
    }

    private static boolean losesACommit(long seed, SimulatedCluster.Flaw flaw) {
        try {
            new Chaos(seed, true, flaw).run();
            return false;
        } catch (AssertionError e) {
            return e instanceof Promises.LostCommit;
        }
    }
}
