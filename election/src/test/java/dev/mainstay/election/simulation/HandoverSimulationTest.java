package dev.mainstay.election.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.election.Promotion;
import dev.mainstay.election.simulation.Chaos.Fault;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Two whole clusters hand the right to take writes back and forth. The options are those of {@link SimulationTest}. */
class HandoverSimulationTest {
    private static final long FIRST = Long.getLong("simulation.first", 1);
    private static final long SEEDS = Long.getLong("simulation.seeds", 400) / 5;
    private static final long STORM = 90_000;
    private static final long SETTLES_WITHIN = 240_000;
    /** Lost volumes can need a forced election, which the other test covers. */
    private static final List<Fault> FAULTS =
            List.copyOf(EnumSet.complementOf(EnumSet.of(Fault.WIPE, Fault.SCALE_UP, Fault.SCALE_DOWN)));

    @Test
    void aPlannedHandoverLosesNoCommitAndEndsByItself() {
        assertThat(runSeeds(SEEDS, false)).as("handovers").isGreaterThanOrEqualTo(SEEDS);
    }

    @Test
    void afterAnyForcedPromotionsOneSideTakesWritesAndTheOtherFollows() {
        assertThat(runSeeds(SEEDS / 2, true)).isPositive();
    }

    @Test
    void aCommitIsLostIfTheSourceUnderstatesItsLastWal() {
        assertThat(LongStream.rangeClosed(1, 500)
                        .filter(HandoverSimulationTest::losesACommit)
                        .findFirst())
                .isPresent();
    }

    private static boolean losesACommit(long seed) {
        try {
            run(new SimulatedLink(seed, SimulatedCluster.Flaw.UNDERSTATED_HANDOVER), false);
            return false;
        } catch (AssertionError e) {
            return e instanceof Promises.LostCommit;
        }
    }

    /** Returns how many generations passed. */
    private static long runSeeds(long count, boolean forcing) {
        long generations = 0;
        var failures = new ArrayList<String>();
        for (long seed = FIRST; seed < FIRST + count && failures.size() < 10; seed++) {
            try {
                generations += run(new SimulatedLink(seed, SimulatedCluster.Flaw.NONE), forcing);
            } catch (AssertionError | RuntimeException e) {
                failures.add("seed " + seed + ": " + e + " at " + e.getStackTrace()[0]);
            }
        }
        assertThat(failures).isEmpty();
        return generations;
    }

    private static long run(SimulatedLink link, boolean forcing) {
        EventQueue schedule = link.schedule;
        settle(link);
        List<Fault> kinds = Stream.concat(
                        Stream.of(Fault.KILL_AGENT), FAULTS.stream().filter(_ -> schedule.chance(0.3)))
                .toList();
        for (long end = schedule.now() + STORM; schedule.now() < end; schedule.run(schedule.between(0, 15_000))) {
            promote(link, forcing && schedule.chance(0.4) ? Promotion.Kind.Forced : Promotion.Kind.Planned);
            // A handover takes about half a second, so these fall on each of its steps.
            for (long faults = schedule.between(0, 3); faults > 0; faults--) {
                schedule.run(schedule.between(0, 400));
                if (schedule.chance(0.3)) {
                    link.cut = true;
                    schedule.after(schedule.between(100, 20_000), () -> link.cut = false);
                } else {
                    inflict(schedule.any(link.sides()), schedule.any(kinds));
                }
            }
        }
        schedule.run(Chaos.LONGEST_FAULT);
        settle(link);
        return link.sides().getFirst().record().side().generation().number() - 1;
    }

    /** A side that is being copied anew is as one with lost volumes, if it loses its Lease too. */
    private static void inflict(SimulatedCluster side, Fault fault) {
        if (fault != Fault.LOSE_LEASE || side.machines().stream().allMatch(it -> it.postgres.identity != null)) {
            new Chaos(side).inflict(fault);
        }
    }

    private static void promote(SimulatedLink link, Promotion.Kind kind) {
        for (SimulatedCluster side : link.sides()) {
            if (side.primary() != null && !side.record().writable()) {
                if (kind == Promotion.Kind.Forced) {
                    link.forced = true;
                    link.promises.release();
                }
                side.primary().promote(new Promotion("operation-" + link.nextSerial(), kind, true));
            }
        }
    }

    private static void settle(SimulatedLink link) {
        if (!link.schedule.runUntil(
                SETTLES_WITHIN,
                () -> link.converged() && link.sides().getFirst().commitsWithin(1_000))) {
            throw new AssertionError("the sides did not converge: "
                    + link.sides().stream()
                            .map(it ->
                                    it.record() == null ? "none" : it.record().side() + " " + it.converged())
                            .toList());
        }
    }
}
