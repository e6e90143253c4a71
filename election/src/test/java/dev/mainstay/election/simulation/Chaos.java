package dev.mainstay.election.simulation;

import dev.mainstay.election.Ballot;
import dev.mainstay.election.Local;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One seeded run: overlapping faults, of kinds and at a rate that the seed picks, and then a calm in which to converge. */
final class Chaos {
    private static final long STORM = 70_000;
    static final long LONGEST_FAULT = 25_000;
    private static final long CONVERGES_WITHIN = 120_000;

    enum Fault {
        CRASH,
        KILL_AGENT,
        FREEZE_AGENT,
        SUSPEND,
        POWER_OFF,
        DELETE_POD,
        WIPE,
        CUT,
        CUT_API,
        PARTITION,
        LAG,
        API_DOWN,
        API_ERRATIC,
        SLUGGISH,
        SKEW,
        LOSE_LEASE,
        SCALE_UP,
        SCALE_DOWN,
        SWITCHOVER,
        ELECT
    }

    final SimulatedCluster world;

    private final EventQueue schedule;
    private int wipesSinceConverged;
    private boolean leaseLost;
    private boolean grown;

    /** For the faults alone. */
    Chaos(SimulatedCluster world) {
        this.world = world;
        schedule = world.schedule;
    }

    Chaos(long seed, boolean synchronous, SimulatedCluster.Flaw flaw) {
        var choices = new EventQueue(~seed);
        int size = choices.any(List.of(1, 2, 3, 3, 3, 3, 4, 5));
        long failoverAfter = choices.any(List.of(500L, 1_000L, SimulatedCluster.FAILOVER_AFTER));
        world = new SimulatedCluster(seed, size, synchronous, flaw, failoverAfter);
        world.riskAccepted = !synchronous;
        schedule = world.schedule;
    }

    void run() {
        List<Fault> kinds = Stream.concat(
                        Stream.of(Fault.PARTITION), Stream.of(Fault.values()).filter(_ -> schedule.chance(0.45)))
                .toList();
        long pause = schedule.between(1_000, 9_000);
        schedule.run(schedule.chance(0.2) ? 0 : 4_000);
        while (schedule.now() < STORM) {
            if (world.converged()) {
                wipesSinceConverged = world.machines().size() > 2 ? 0 : wipesSinceConverged;
                leaseLost = false;
                grown = false;
            }
            inflict(schedule.any(kinds));
            // Faults often come while the last one's election is under way.
            long term = world.record() == null ? 0 : world.record().term();
            boolean pounce = schedule.chance(0.4);
            schedule.runUntil(
                    schedule.between(0, pause),
                    () -> pounce && world.record() != null && world.record().term() > term);
            schedule.run(schedule.between(0, 400));
        }
        schedule.run(LONGEST_FAULT);
        converge();
    }

    private void converge() {
        if (settles()) {
            return;
        }
        // A lost Lease may need force if an instance cannot report, being new, just rewound or removed.
        boolean reportMissing = world.machines().stream()
                .anyMatch(it -> it.postgres.identity == null
                        || it.postgres.server == Local.Server.Recovering
                        || it.remembersARemovedInstance());
        if (wipesSinceConverged == 0 && !(leaseLost && (grown || reportMissing))) {
            throw new AssertionError("no volume was lost, yet the cluster did not converge: " + world.record());
        }
        if (!schedule.runUntil(
                5_000,
                () -> world.machines().stream()
                        .anyMatch(machine -> machine.obstacle().isPresent()))) {
            throw new AssertionError("the cluster is stuck, and nobody says why: " + world.record());
        }
        world.acceptLoss();
        boolean forced = world.machines().stream()
                .filter(machine -> machine.postgres.observe().wal() != null)
                .anyMatch(machine -> world.request(machine, Ballot.Kind.Force, machine.name));
        if (forced && !settles()) {
            throw new AssertionError("the cluster did not converge after a forced election: " + world.record());
        }
    }

    private boolean settles() {
        if (!schedule.runUntil(CONVERGES_WITHIN, this::staysConverged)) {
            return false;
        }
        return world.commitsWithin(1_000);
    }

    /** And writes nothing more. */
    private boolean staysConverged() {
        var lease = world.api.lease();
        return world.converged()
                && !schedule.runUntil(
                        6_000, () -> !world.converged() || !world.api.lease().equals(lease));
    }

    void inflict(Fault fault) {
        Machine victim =
                world.primary() != null && schedule.chance(0.5) ? world.primary() : schedule.any(world.machines());
        Machine other = schedule.any(world.machines());
        long duration = schedule.between(200, schedule.chance(0.5) ? 6_000 : LONGEST_FAULT);
        world.trace("fault", fault + " " + victim.name + " " + other.name + " for " + duration);
        switch (fault) {
            case CRASH -> victim.postgres.crash();
            case KILL_AGENT -> victim.killAgent();
            case FREEZE_AGENT -> victim.freezeAgent(duration);
            case SUSPEND -> victim.suspend(duration);
            case POWER_OFF ->
                during(duration, on -> (on ? (Runnable) victim::powerOff : (Runnable) victim::powerOn).run());
            case DELETE_POD -> victim.deletePod();
            case WIPE -> wipe(victim);
            case CUT -> during(duration, on -> victim.cut = on);
            case CUT_API -> during(duration, on -> victim.cutFromApi = on);
            case PARTITION -> partition(victim, other, duration);
            case LAG -> during(duration, on -> other.lagging = on);
            case API_DOWN -> during(duration, on -> world.api.down = on);
            case API_ERRATIC -> during(duration, on -> world.api.erratic = on);
            case SLUGGISH -> during(duration, on -> world.sluggish = on);
            case SKEW ->
                during(duration, on -> victim.setClockRate(on ? schedule.any(List.of(0.1, 0.5, 2.0, 8.0)) : 1));
            case LOSE_LEASE -> loseLease();
            case SCALE_UP -> scaleUp();
            case SCALE_DOWN -> scaleDown(victim);
            case SWITCHOVER -> world.request(victim, Ballot.Kind.Switchover, other.name);
            case ELECT -> world.request(other, Ballot.Kind.Failover, "");
        }
    }

    private void during(long duration, Consumer<Boolean> fault) {
        fault.accept(true);
        schedule.after(duration, () -> fault.accept(false));
    }

    private void wipe(Machine victim) {
        wipesSinceConverged++;
        victim.wipe();
    }

    private void partition(Machine one, Machine other, long duration) {
        if (one != other) {
            Set<String> pair = Set.of(one.name, other.name);
            world.partitions.add(pair);
            schedule.after(duration, () -> world.partitions.remove(pair));
        }
    }

    /** Before anybody has seen the first record, its loss rightly leaves a cluster that nobody dares to initialize. */
    private void loseLease() {
        if (world.machines().stream().anyMatch(machine -> machine.term() > 0)) {
            leaseLost = true;
            world.api.deleteLease();
        }
    }

    private void scaleUp() {
        if (world.record() != null && world.machines().size() < 5) {
            grown = true;
            world.addMember();
        }
    }

    private void scaleDown(Machine victim) {
        if (world.record() != null && world.staying().size() > 1) {

            world.markLeaving(victim.name);
        }
    }
}
