package dev.mainstay.election.simulation;

import dev.mainstay.election.Ballot;
import dev.mainstay.election.ElectionRecord;
import dev.mainstay.election.ElectionRequest;
import dev.mainstay.election.ElectionSettings;
import dev.mainstay.election.Identity;
import dev.mainstay.election.Side;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A cluster, its network, and an operator that does no more than the real one must. */
final class SimulatedCluster {
    static final long FAILOVER_AFTER = 3_000;

    private static final boolean TRACE = Boolean.getBoolean("simulation.trace");

    /** A rule of the protocol that the surroundings undo, to show that the checks would notice. */
    enum Flaw {
        NONE,
        /** Step 2: a standby reports, but its receiver goes on. */
        NO_FENCING,
        /** A standby that is still replaying claims to have received less than it has. */
        UNDERSTATED_WAL,
        /** The Lease forgets the floor. */
        NO_FLOOR,
        /** A side that has handed over claims that its log ended earlier. */
        UNDERSTATED_HANDOVER
    }

    final EventQueue schedule;
    final Promises promises;
    /** With the next, null for a cluster that stands alone. */
    final SimulatedLink link;

    final Side seed;
    final SimulatedApiServer api = new SimulatedApiServer(this);
    final Flaw flaw;
    final Set<Set<String>> partitions = new HashSet<>();
    /** Messages, actions and configuration all take longer, and by very different amounts. */
    boolean sluggish;
    /** A person has accepted the risk of loss, as by asking for Asynchronous or forcing an election. */
    boolean riskAccepted;

    private final Map<String, Machine> machines = new LinkedHashMap<>();
    private final Set<Integer> timelines = new HashSet<>();
    private ElectionSettings settings;
    private long serial;
    private int instances;
    private boolean retired;

    SimulatedCluster(long seed, int size, boolean synchronous, Flaw flaw) {
        this(seed, size, synchronous, flaw, FAILOVER_AFTER);
    }

    SimulatedCluster(long seed, int size, boolean synchronous, Flaw flaw, long failoverAfter) {
        this(new EventQueue(seed), null, null, size, synchronous, flaw, failoverAfter);
    }

    SimulatedCluster(SimulatedLink link, Side seed, int size, long failoverAfter) {
        this(link.schedule, link, seed, size, true, link.flaw, failoverAfter);
    }

    private SimulatedCluster(
            EventQueue schedule,
            SimulatedLink link,
            Side seed,
            int size,
            boolean synchronous,
            Flaw flaw,
            long failoverAfter) {
        this.flaw = flaw;
        this.schedule = schedule;
        this.link = link;
        this.seed = seed;
        promises = link == null ? new Promises() : link.promises;
        settings = new ElectionSettings(List.of(), Set.of(), synchronous, true, failoverAfter);
        for (int i = 0; i < size; i++) {
            addMember();
        }
        machines().forEach(machine -> machine.configure(settings));
        schedule.every(20, this::tick);
        schedule.every(100, this::work);
        schedule.every(500, this::operate);
    }

    /** Ends its pods for good. */
    void retire() {
        machines().forEach(Machine::powerOff);
        retired = true;
    }

    List<Machine> machines() {
        return List.copyOf(machines.values());
    }

    Machine machine(String name) {
        return machines.get(name);
    }

    ElectionRecord record() {
        return api.lease().record();
    }

    Machine primary() {
        return record() == null ? null : machine(record().primary().instance());
    }

    List<Machine> standbys() {
        return machines().stream().filter(machine -> machine != primary()).toList();
    }

    ElectionSettings settings() {
        return settings;
    }

    List<String> staying() {
        return settings.members().stream()
                .filter(member -> !settings.leaving().contains(member))
                .toList();
    }

    void addMember() {
        String name = (seed == null ? "db" : seed.id()) + "-" + ++instances;
        var members = new ArrayList<>(settings.members());
        members.add(name);
        configure(members, settings.leaving(), settings.automatic());
        machines.put(name, new Machine(this, name, settings));
    }

    void markLeaving(String name) {
        var leaving = new HashSet<>(settings.leaving());
        leaving.add(name);
        configure(settings.members(), leaving, settings.automatic());
    }

    void setAutomatic(boolean automatic) {
        configure(settings.members(), settings.leaving(), automatic);
    }

    boolean request(Machine agent, Ballot.Kind kind, String target) {
        return agent.request(new ElectionRequest(kind, target, agent.term(), "operation"));
    }

    /** Everybody who stays is the primary or a streaming voter, and commits wait for as many as they should. */
    boolean converged() {
        ElectionRecord record = record();
        if (record == null || record.electing() || !settings.leaving().isEmpty() || primary() == null) {
            return false;
        }
        List<Identity> voters = record.quorum().voters();
        int acks = settings.synchronous() && !voters.isEmpty() ? Math.max(1, voters.size() / 2) : 0;
        var local = primary().postgres.observe();
        return local.leading() != null
                && record.primary().equals(local.identity())
                && local.reign().term() == record.term()
                && local.reign().quorum().equals(record.quorum())
                && record.quorum().acks() == acks
                && voters.size() == standbys().size()
                && standbys().stream()
                        .map(standby -> standby.postgres)
                        .allMatch(standby ->
                                standby.identity != null && voters.contains(standby.identity) && standby.streaming());
    }

    /** Returns whether a commit was acknowledged in time. */
    boolean commitsWithin(long limit) {
        long before = promises.acknowledged();
        return schedule.runUntil(limit, () -> promises.acknowledged() > before);
    }

    /** As a person does who forces an election. */
    void acceptLoss() {
        riskAccepted = true;
        promises.release();
        promises.forgetPrimariesExcept(
                machines().stream().map(machine -> machine.postgres.identity).toList());
    }

    boolean promising() {
        return !riskAccepted && (link == null || !link.forced);
    }

    boolean connected(Machine one, Machine other) {
        return !one.cut && !other.cut && (partitions.isEmpty() || !partitions.contains(Set.of(one.name, other.name)));
    }

    boolean replicates(Machine primary, Machine standby) {
        return connected(primary, standby) && !primary.suspended() && !standby.suspended() && !standby.lagging;
    }

    long latency() {
        return sluggish && schedule.chance(0.1) ? schedule.between(50, 1_900) : schedule.between(1, 5);
    }

    long actionTime() {
        return sluggish && schedule.chance(0.2) ? schedule.between(200, 3_000) : schedule.between(5, 80);
    }

    long nextSerial() {
        return link == null ? ++serial : link.nextSerial();
    }

    void claimTimeline(int timeline) {
        if (!timelines.add(timeline)
                && machines().stream()
                        .anyMatch(machine -> machine.postgres.log != null
                                && machine.postgres.log.end().timeline() == timeline)) {
            throw new AssertionError("two servers promoted onto timeline " + timeline);
        }
    }

    void trace(String who, Object what) {
        if (TRACE) {
            System.out.printf("%7d %-6s %s%n", schedule.now(), who, what);
        }
    }

    private void configure(List<String> members, Set<String> leaving, boolean automatic) {
        settings = new ElectionSettings(
                List.copyOf(members), Set.copyOf(leaving), settings.synchronous(), automatic, settings.failoverAfter());
    }

    private void tick() {
        if (!retired) {
            for (Machine machine : machines.values()) {
                machine.tick();
            }
        }
    }

    private void work() {
        for (Machine machine : machines.values()) {
            if (!machine.suspended()) {
                machine.postgres.work();
            }
        }
    }

    private void operate() {
        api.recreateLease();
        for (Machine machine : machines()) {
            if (!api.down && !machine.cut && !machine.cutFromApi && (!sluggish || schedule.chance(0.2))) {
                machine.configure(settings);
            }
        }
        ElectionRecord record = record();
        if (record != null && !record.electing() && !api.down) {
            settings.members().stream()
                    .filter(settings.leaving()::contains)
                    .filter(name -> isIdle(record, name))
                    .toList()
                    .forEach(this::remove);
        }
    }

    private static boolean isIdle(ElectionRecord record, String name) {
        return !record.primary().instance().equals(name)
                && record.quorum().voters().stream()
                        .noneMatch(voter -> voter.instance().equals(name));
    }

    private void remove(String name) {
        trace("remove", name);
        machines.remove(name).powerOff();
        configure(
                settings.members().stream().filter(machines::containsKey).toList(),
                Set.copyOf(settings.leaving().stream()
                        .filter(machines::containsKey)
                        .toList()),
                settings.automatic());
    }
}
