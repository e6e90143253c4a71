package dev.mainstay.election.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.election.Ballot.Kind;
import dev.mainstay.election.ElectionRequest;
import dev.mainstay.election.Local.Server;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The promises about what does and does not happen, which random faults cannot check. Times are simulated. */
class ScenarioTest {
    private static final long MINUTE = 60_000;

    static Stream<Named<Consumer<Machine>>> faults() {
        return Stream.of(
                Named.of("powered off", Machine::powerOff),
                Named.of("cut", machine -> machine.cut = true),
                Named.of("frozen", machine -> machine.freezeAgent(MINUTE)),
                Named.of("suspended", machine -> machine.suspend(MINUTE)),
                Named.of("wiped", Machine::wipe),
                Named.of("crashed", machine -> machine.postgres.crash()),
                Named.of("deleted", Machine::deletePod));
    }

    @ParameterizedTest
    @MethodSource("faults")
    void writesResumeSoonAfterThePrimaryFails(Consumer<Machine> fault) {
        for (int size = 3; size <= 5; size++) {
            SimulatedCluster world = cluster(size, true);
            fault.accept(world.primary());
            assertThat(longestOutage(world, 20_000)).isLessThan(SimulatedCluster.FAILOVER_AFTER + 1_200);
        }
    }

    @ParameterizedTest
    @MethodSource("faults")
    void aStandbysFailurePromotesNothing(Consumer<Machine> fault) {
        SimulatedCluster world = cluster(3, true);
        fault.accept(world.standbys().getFirst());
        assertThat(longestOutage(world, 40_000)).isLessThan(500);
        assertThat(world.record().term()).isOne();
    }

    @ParameterizedTest
    @CsvSource({"2,true", "2,false", "3,true", "3,false"})
    void aPrimaryWithNoStandbyLeftServesOnTheLeasesWord(int size, boolean synchronous) {
        SimulatedCluster world = cluster(size, synchronous);
        Machine primary = world.primary();
        world.standbys().forEach(Machine::powerOff);
        assertThat(world.schedule.runUntil(MINUTE, () -> primary.postgres.server != Server.Primary))
                .isFalse();
    }

    @Test
    void anElectionDoesNotWaitForTheLosersToReplay() {
        SimulatedCluster world = cluster(3, true);
        Machine slow = world.standbys().getFirst();
        Machine quick = world.standbys().getLast();
        slow.postgres.backlog = 10_000;
        slow.lagging = true;
        world.schedule.run(1_000);
        world.primary().powerOff();
        world.schedule.run(SimulatedCluster.FAILOVER_AFTER + 1_200);
        assertThat(world.record().primary()).isEqualTo(quick.postgres.identity);
    }

    @Test
    void aStandbyThatWakesFromAPauseDoesNotBlameThePrimary() {
        SimulatedCluster world = cluster(2, true);
        world.standbys().getFirst().freezeAgent(10_000);
        world.schedule.run(20_000);
        assertThat(world.record().term()).isOne();
    }

    @ParameterizedTest
    @CsvSource({"1,true", "2,true", "3,true", "3,false"})
    void aHealthyClusterServesWithoutTheApiServer(int size, boolean synchronous) {
        SimulatedCluster world = cluster(size, synchronous);
        var lease = world.api.lease();
        world.api.down = true;
        assertThat(longestOutage(world, 2 * MINUTE)).isLessThan(500);
        world.api.down = false;
        assertThat(longestOutage(world, MINUTE)).isLessThan(500);
        assertThat(world.api.lease()).isEqualTo(lease);
    }

    @Test
    void aClusterStartsWithoutTheApiServer() {
        SimulatedCluster world = cluster(3, true);
        world.api.down = true;
        world.machines().forEach(Machine::killAgent);
        assertThat(world.commitsWithin(5_000)).isTrue();
    }

    @Test
    void aPrimaryCutFromTheApiServerHandsOverBeforeKubernetesGivesUpOnItsNode() {
        SimulatedCluster world = cluster(3, true);
        Machine old = world.primary();
        old.cutFromApi = true;
        assertThat(longestOutage(world, 30_000)).isLessThan(1_500);
        assertThat(world.primary()).isNotSameAs(old);
        assertThat(world.converged()).isTrue();
    }

    @Test
    void aCutOffPrimaryStops() {
        SimulatedCluster world = cluster(3, true);
        Machine old = world.primary();
        old.cut = true;
        world.schedule.run(SimulatedCluster.FAILOVER_AFTER + 2_500);
        assertThat(old.postgres.server).isEqualTo(Server.Stopped);
    }

    @Test
    void aDeadVoterIsDroppedSoThatASecondFailureCanBeSurvived() {
        SimulatedCluster world = cluster(4, true);
        world.standbys().getFirst().powerOff();
        world.schedule.run(25_000);
        world.primary().powerOff();
        assertThat(longestOutage(world, 20_000)).isLessThan(SimulatedCluster.FAILOVER_AFTER + 1_200);
    }

    @Test
    void aSwitchoverGoesToItsTarget() {
        SimulatedCluster world = cluster(4, true);
        for (Machine target : List.copyOf(world.standbys())) {
            assertThat(world.request(world.primary(), Kind.Switchover, target.name))
                    .isTrue();
            assertThat(longestOutage(world, 5_000)).isLessThan(1_000);
            assertThat(world.primary()).isSameAs(target);
            assertThat(world.converged()).isTrue();
        }
    }

    @Test
    void requestsThatCannotBeMetAreRefused() {
        SimulatedCluster world = cluster(3, true);
        Machine standby = world.standbys().getFirst();
        assertThat(world.primary().request(new ElectionRequest(Kind.Switchover, standby.name, 7, "stale")))
                .isFalse();
        assertThat(world.request(standby, Kind.Switchover, standby.name)).isFalse();
        assertThat(world.request(world.primary(), Kind.Switchover, "nobody")).isFalse();
        assertThat(world.request(world.primary(), Kind.Force, standby.name)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"30, Switchover", "1000, Failover"})
    void aShutdownThatOutlastsFailoverAfterIsNoFailureUnlessItHangs(int steps, Kind election) {
        var world = new SimulatedCluster(1, 3, true, SimulatedCluster.Flaw.NONE, 500);
        assertThat(world.schedule.runUntil(MINUTE, world::converged)).isTrue();
        world.schedule.run(5_000);
        Machine old = world.primary();
        old.postgres.shutdown = steps;

        assertThat(world.request(old, Kind.Switchover, world.standbys().getLast().name))
                .isTrue();

        assertThat(world.schedule.runUntil(5_000, () -> world.primary() != old)).isTrue();
        assertThat(world.record().elections().getLast().ballot().kind()).isEqualTo(election);
    }

    @RepeatedTest(20)
    void stoppingEveryPodElectsNobody(RepetitionInfo repetition) {
        SimulatedCluster world = cluster(3, true, repetition.getCurrentRepetition());
        world.machines().forEach(Machine::deletePod);
        world.schedule.run(400);
        // A deleted pod would come back, and a stopped cluster's do not.
        world.standbys().forEach(standby -> standby.cut = true);
        world.schedule.runUntil(5_000, () -> world.primary().postgres.server == Server.Stopped);
        world.schedule.run(300);
        assertThat(world.record().term()).isOne();
    }

    @ParameterizedTest
    @CsvSource({"true", "false"})
    void withoutProofNothingIsPromotedUntilEitherHolderReturns(boolean primaryReturns) {
        SimulatedCluster world = cluster(3, true);
        Machine primary = world.primary();
        Machine upToDate = world.standbys().getLast();
        Machine behind = strand(world);

        assertThat(world.commitsWithin(MINUTE)).isFalse();
        assertThat(behind.obstacle())
                .hasValueSatisfying(why -> assertThat(why).contains(primary.name + " or " + upToDate.name));
        (primaryReturns ? primary : upToDate).powerOn();
        assertThat(world.commitsWithin(10_000)).isTrue();
    }

    @Test
    void aPersonCanForceWhatCannotBeProved() {
        SimulatedCluster world = cluster(3, true);
        Machine behind = strand(world);
        world.acceptLoss();

        assertThat(world.request(behind, Kind.Force, behind.name)).isTrue();
        assertThat(world.commitsWithin(5_000)).isTrue();
        world.machines().forEach(Machine::powerOn);
        assertThat(world.schedule.runUntil(MINUTE, world::converged)).isTrue();
        assertThat(world.primary()).isSameAs(behind);
    }

    @Test
    void aPolicyOtherThanAutomaticWaitsForARequest() {
        SimulatedCluster world = cluster(3, true);
        world.setAutomatic(false);
        world.schedule.run(1_000);
        Machine standby = world.standbys().getFirst();
        world.primary().powerOff();
        world.schedule.run(100);

        assertThat(world.commitsWithin(MINUTE)).isFalse();
        assertThat(standby.obstacle()).hasValueSatisfying(why -> assertThat(why).contains("policy"));
        assertThat(world.request(standby, Kind.Failover, "")).isTrue();
        assertThat(world.commitsWithin(2_000)).isTrue();
    }

    @Test
    void anAsynchronousSuccessorWaitsUntilTheOldPrimaryHasStopped() {
        for (double rate : List.of(0.92, 1.0, 1.5)) {
            SimulatedCluster world = cluster(3, false);
            Machine old = world.primary();
            old.setClockRate(rate);
            old.cut = true;
            world.schedule.run(15_000);
            assertThat(world.primary()).isNotSameAs(old);
            assertThat(world.commitsWithin(500)).isTrue();
            assertThat(world.promises.staleAcknowledgements()).isZero();
        }
    }

    @Test
    void anAsynchronousPrimaryWithASlowClockOverlapsItsSuccessor() {
        SimulatedCluster world = cluster(3, false);
        world.primary().setClockRate(0.2);
        world.primary().cut = true;
        world.schedule.run(15_000);
        assertThat(world.promises.staleAcknowledgements()).isPositive();
    }

    @Test
    void aLostLeaseStopsNothingWhileAnInstanceIsAway() {
        SimulatedCluster world = cluster(3, true);
        Machine away = world.standbys().getFirst();
        away.powerOff();
        world.api.deleteLease();

        assertThat(longestOutage(world, MINUTE)).isLessThan(500);
        assertThat(world.primary()).isNull();
        away.powerOn();
        assertThat(world.schedule.runUntil(MINUTE, world::converged)).isTrue();
        assertThat(world.record().term()).isGreaterThan(1);
    }

    @ParameterizedTest
    @CsvSource({"2, false", "3, true"})
    void anInstanceThatWasAwayIsNotPromotedOnceEveryTraceOfLaterCommitsIsGone(int size, boolean oneIsRemoved) {
        SimulatedCluster world = cluster(size, true);
        Machine away = world.primary();
        away.powerOff();
        assertThat(world.schedule.runUntil(MINUTE, () -> world.primary() != away))
                .isTrue();
        Machine successor = world.primary();
        Machine last =
                world.standbys().stream().filter(it -> it != away).findFirst().orElse(successor);
        if (oneIsRemoved) {
            assertThat(world.commitsWithin(MINUTE)).isTrue();
            successor.wipe();
            successor.powerOff();
            world.markLeaving(successor.name);
            assertThat(world.schedule.runUntil(MINUTE, () -> world.machine(successor.name) == null))
                    .isTrue();
        } else {
            // With one instance that stays, commits wait for no standby.
            world.markLeaving(successor.name);
            assertThat(world.commitsWithin(MINUTE)).isTrue();
        }
        world.api.deleteLease();
        world.schedule.run(1_000);
        last.wipe();
        away.powerOn();

        world.schedule.run(MINUTE);

        assertThat(world.record()).isNull();
        assertThat(away.obstacle()).hasValueSatisfying(why -> assertThat(why).contains(last.name, "forced Failover"));
    }

    @ParameterizedTest
    @CsvSource({"3,false,true", "3,true,false", "2,false,false", "2,true,false"})
    void aLostLeaseIsRebuiltWithoutAVolumeOnlyIfNoElectionCanHaveBeenMissed(
            int size, boolean ofPrimary, boolean rebuilt) {
        SimulatedCluster world = cluster(size, true);
        Machine emptied = ofPrimary ? world.primary() : world.standbys().getFirst();
        world.api.deleteLease();
        emptied.wipe();

        assertThat(world.schedule.runUntil(MINUTE, world::converged)).isEqualTo(rebuilt);
        assertThat(emptied.obstacle()
                        .filter(why -> why.contains("forced Failover"))
                        .isEmpty())
                .isEqualTo(rebuilt);
    }

    @Test
    void anEmptiedInstanceTakesNoCopyOfADeposedPrimary() {
        SimulatedCluster world = cluster(2, true);
        Machine first = world.primary();
        Machine deposed = world.standbys().getFirst();
        first.cut = true;
        assertThat(world.schedule.runUntil(MINUTE, () -> deposed.postgres.takesWrites()))
                .isTrue();
        // Without voters it has no reason to stop, and misses the next election.
        deposed.cut = true;
        first.cut = false;
        assertThat(world.schedule.runUntil(MINUTE, () -> first.postgres.takesWrites() && world.primary() == first))
                .isTrue();
        // With one instance that stays, commits wait for no standby.
        world.markLeaving(first.name);
        assertThat(world.commitsWithin(MINUTE)).isTrue();
        world.api.deleteLease();
        first.wipe();
        deposed.cut = false;

        world.schedule.run(MINUTE);

        assertThat(first.postgres.identity).isNull();
        assertThat(world.record()).isNull();
    }

    @Test
    void anInstanceThatSleptThroughTheBeginningDoesNotBeginAgain() {
        for (int seed = 1; seed <= 10; seed++) {
            var world = new SimulatedCluster(seed, 2, true, SimulatedCluster.Flaw.NONE);
            Machine first = world.machines().getFirst();
            Machine sleeper = world.machines().getLast();
            while (first.postgres.identity == null) {
                world.schedule.run(1);
            }
            sleeper.suspend(10_000);
            sleeper.cut = true;
            world.schedule.run(3_000);
            world.markLeaving(first.name);
            // The watch of its configuration delivers before that of the Lease.
            sleeper.configure(world.settings());
            world.schedule.run(10_000);
            sleeper.cut = false;

            assertThat(world.schedule.runUntil(MINUTE, world::converged))
                    .as("seed %d", seed)
                    .isTrue();
        }
    }

    @Test
    void aClusterThatHasLostEverythingIsNotInitializedAgain() {
        SimulatedCluster world = cluster(3, true);
        world.api.deleteLease();
        world.machines().forEach(Machine::wipe);
        world.schedule.run(MINUTE);
        assertThat(world.machines())
                .allSatisfy(machine -> assertThat(machine.postgres.identity).isNull());
        assertThat(world.machines().getFirst().obstacle()).isPresent();
    }

    @ParameterizedTest
    @CsvSource({"3,2", "2,1", "3,1", "1,3", "5,3", "3,5"})
    void scalingAwayFromThePrimaryHardlyPausesWrites(int from, int to) {
        SimulatedCluster world = cluster(from, true);
        world.machines().stream().limit(Math.max(0, from - to)).forEach(machine -> world.markLeaving(machine.name));
        IntStream.range(from, to).forEach(_ -> world.addMember());
        assertThat(longestOutage(world, 30_000)).isLessThan(2_500);
        assertThat(world.converged()).isTrue();
        assertThat(world.machines()).hasSize(to);
    }

    private static SimulatedCluster cluster(int size, boolean synchronous) {
        return cluster(size, synchronous, size);
    }

    private static SimulatedCluster cluster(int size, boolean synchronous, long seed) {
        var world = new SimulatedCluster(seed, size, synchronous, SimulatedCluster.Flaw.NONE);
        world.riskAccepted = !synchronous;
        assertThat(world.schedule.runUntil(MINUTE, world::converged)).isTrue();
        world.schedule.run(5_000);
        return world;
    }

    /** Leaves only a standby that lacks some commits. */
    private static Machine strand(SimulatedCluster world) {
        Machine behind = world.standbys().getFirst();
        behind.lagging = true;
        world.schedule.run(1_000);
        world.machines().stream().filter(machine -> machine != behind).forEach(Machine::powerOff);
        behind.lagging = false;
        return behind;
    }

    private static long longestOutage(SimulatedCluster world, long period) {
        long longest = 0;
        for (long end = world.schedule.now() + period; world.schedule.now() < end; ) {
            long began = world.schedule.now();
            world.commitsWithin(period);
            longest = Math.max(longest, world.schedule.now() - began);
        }
        return longest;
    }
}
