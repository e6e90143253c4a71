package dev.mainstay.election.simulation;

import dev.mainstay.election.Action;
import dev.mainstay.election.Decision;
import dev.mainstay.election.ElectionRecord;
import dev.mainstay.election.ElectionRequest;
import dev.mainstay.election.ElectionSettings;
import dev.mainstay.election.LeaseSnapshot;
import dev.mainstay.election.LinkSettings;
import dev.mainstay.election.Node;
import dev.mainstay.election.PollInterval;
import dev.mainstay.election.Position;
import dev.mainstay.election.Promotion;
import dev.mainstay.election.SideStatus;
import dev.mainstay.election.Status;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One pod: it drives a {@link Node} as the agent does, on a clock of its own, under a watchdog. */
final class Machine {
    private static final long PEER_TIMEOUT = 2_000;
    private static final long IN_FLIGHT = Long.MAX_VALUE;
    private static final String LEASE = "";
    private static final String PARTNER = "partner";

    final String name;
    final Postgres postgres;
    boolean cut;
    boolean cutFromApi;
    boolean lagging;

    private final SimulatedCluster world;
    /** When each peer, and the Lease, was last asked. */
    private final Map<String, Long> askedAt = new HashMap<>();

    private ElectionSettings settings;
    private ElectionRecord remembered;
    private Node node;
    private Node.Step last;
    private boolean powered = true;
    private boolean introduced;
    private long frozenUntil;
    private long suspendedUntil;
    private long watchdogAt;
    private long steppedAt;
    /** Until then, or the next step or settings, no question falls due. Most ticks end here. */
    private long nextQuestionAt;

    private double clockRate = 1;
    private long clockBase;
    private long clockSetAt;

    Machine(SimulatedCluster world, String name, ElectionSettings settings) {
        this.world = world;
        this.name = name;
        this.settings = settings;
        postgres = new Postgres(world, this);
        clockBase = world.schedule.between(-1_000_000, 1_000_000);
    }

    void configure(ElectionSettings next) {
        settings = next;
        nextQuestionAt = Long.MIN_VALUE;
    }

    /** Called every few milliseconds. */
    void tick() {
        if (!powered || suspended()) {
            return;
        }
        if (node == null) {
            node = new Node(name, remembered, clock());
            askedAt.clear();
            frozenUntil = 0;
            introduced = false;
            step();
        } else if (clock() > watchdogAt) {
            killAgent();
        } else if (!frozen()) {
            if (clock() - steppedAt >= (last.pace() == PollInterval.Urgent ? 20 : 300)) {
                step();
            }
            askAround();
        }
    }

    void step() {
        if (node == null || frozen()) {
            return;
        }
        steppedAt = clock();
        nextQuestionAt = Long.MIN_VALUE;
        ElectionSettings linked = world.link == null
                ? settings
                : settings.with(new LinkSettings(world.seed, "address", true, introduced, true));
        last = node.step(linked, postgres.observe(), steppedAt, world.schedule.now());
        watchdogAt = steppedAt + last.grace();
        remembered = last.record();
        Decision decision = last.decision();
        if (decision.write() != null) {
            write(decision.write());
        }
        if (decision.action() != null) {
            world.trace(name, decision.action());
            if (decision.action() instanceof Action.Exit) {
                powerOff();
                world.schedule.after(world.schedule.between(500, 5_000), this::powerOn);
            } else {
                postgres.begin(decision.action());
            }
        }
    }

    Optional<String> obstacle() {
        return node == null
                ? Optional.empty()
                : Optional.ofNullable(last.decision().obstacle());
    }

    /** Returns whether the agent took it up. */
    boolean request(ElectionRequest request) {
        return node != null && !frozen() && node.request(request, clock()).isEmpty();
    }

    void promote(Promotion request) {
        tell(node, agent -> agent.promote(request));
    }

    long generation() {
        return remembered == null || remembered.side() == null
                ? 0
                : remembered.side().generation().number();
    }

    long term() {
        return remembered == null ? 0 : remembered.term();
    }

    boolean remembersARemovedInstance() {
        return remembered != null
                && Stream.concat(Stream.of(remembered.primary()), remembered.quorum().voters().stream())
                        .anyMatch(it -> world.machine(it.instance()) == null);
    }

    void watched(LeaseSnapshot snapshot) {
        tell(node, agent -> agent.leaseWatched(snapshot, clock()));
    }

    void deletePod() {
        tell(node, agent -> agent.terminate(clock()));
    }

    /** Its init kills the server too, and starts the agent again. */
    void killAgent() {
        node = null;
        postgres.crash();
    }

    void powerOff() {
        killAgent();
        powered = false;
    }

    void powerOn() {
        powered = true;
    }

    void wipe() {
        postgres.wipe();
        killAgent();
        remembered = null;
    }

    /** The server carries on meanwhile. */
    void freezeAgent(long duration) {
        frozenUntil = world.schedule.now() + duration;
    }

    /** Everything stands still, the clock too, so that nothing here can tell. */
    void suspend(long duration) {
        setClockRate(clockRate);
        suspendedUntil = world.schedule.now() + duration;
        clockSetAt = suspendedUntil;
    }

    void setClockRate(double rate) {
        clockBase = clock();
        clockSetAt = Math.max(clockSetAt, world.schedule.now());
        clockRate = rate;
    }

    boolean suspended() {
        return world.schedule.now() < suspendedUntil;
    }

    void whenAwake(Runnable work) {
        if (frozen()) {
            world.schedule.after(50, () -> whenAwake(work));
        } else {
            work.run();
        }
    }

    private boolean frozen() {
        return suspended() || world.schedule.now() < frozenUntil;
    }

    private long clock() {
        return clockBase + (long) (Math.max(0, world.schedule.now() - clockSetAt) * clockRate);
    }

    private void askAround() {
        long now = clock();
        if (node == null || now < nextQuestionAt) {
            return;
        }
        nextQuestionAt = Long.MAX_VALUE;
        Node agent = node;
        if (due(LEASE, now, last.pace().leaseInterval(last.leads()))) {
            Runnable over = () -> tell(agent, _ -> askedAt.put(LEASE, now));
            world.api.read(
                    this,
                    snapshot -> {
                        tell(agent, _ -> agent.leaseRead(snapshot, now, clock()));
                        over.run();
                    },
                    () -> tell(agent, _ -> askedAt.remove(LEASE)));
        }
        if (last.toPartners() != null && (last.leads() || !introduced) && due(PARTNER, now, 60)) {
            callPartner(agent, now);
        }
        String primary = remembered == null ? null : remembered.primary().instance();
        for (String member : settings.members()) {
            if (!member.equals(name)
                    && due(member, now, last.pace().peerInterval(last.leads(), member.equals(primary), settings))) {
                ask(agent, member, now);
            }
        }
    }

    private boolean due(String whom, long now, long interval) {
        Long asked = askedAt.get(whom);
        boolean due = asked == null || (asked != IN_FLIGHT && now - asked >= interval);
        if (due) {
            askedAt.put(whom, IN_FLIGHT);
        } else if (asked != IN_FLIGHT) {
            nextQuestionAt = Math.min(nextQuestionAt, asked + interval);
        }
        return due;
    }

    private void ask(Node agent, String member, long now) {
        Machine peer = world.machine(member);
        boolean answers = peer != null && peer.node != null && !peer.frozen() && world.connected(this, peer);
        Status status = answers ? peer.last.status() : null;
        long delay = answers ? world.latency() : world.schedule.any(List.of(100L, PEER_TIMEOUT));
        world.schedule.after(
                delay,
                () -> tell(agent, _ -> {
                    askedAt.put(member, now);
                    if (status != null) {
                        agent.peerAnswered(status, now, clock());
                    }
                }));
    }

    private void callPartner(Node agent, long now) {
        Machine partner = world.link.reachedFrom(world, this);
        boolean answers =
                partner != null && partner.node != null && partner.last.leads() && partner.last.toPartners() != null;
        SideStatus theirs = answers ? partner.toPartners() : null;
        if (answers) {
            SideStatus own = toPartners();
            world.schedule.after(
                    25 + world.latency(),
                    () -> partner.tell(partner.node, it -> it.partnerAnswered(own, partner.clock())));
        }
        world.schedule.after(
                answers ? 50 + world.latency() : world.schedule.any(List.of(100L, PEER_TIMEOUT)),
                () -> tell(agent, _ -> {
                    askedAt.put(PARTNER, now);
                    introduced = true;
                    if (theirs != null) {
                        agent.partnerAnswered(theirs, clock());
                    }
                }));
    }

    private SideStatus toPartners() {
        SideStatus it = last.toPartners();
        return world.flaw != SimulatedCluster.Flaw.UNDERSTATED_HANDOVER || it.last() == null
                ? it
                : new SideStatus(
                        it.id(),
                        it.address(),
                        it.system(),
                        it.role(),
                        it.generation(),
                        it.timeline(),
                        it.asks(),
                        new Position(it.last().timeline(), it.last().lsn() - 40));
    }

    private void write(LeaseSnapshot wanted) {
        Node agent = node;
        long now = clock();
        world.api.write(
                this,
                wanted,
                result -> tell(agent, _ -> agent.leaseWritten(result, now, clock())),
                () -> tell(agent, _ -> {
                    agent.leaseWriteFailed(clock());
                    askedAt.computeIfPresent(LEASE, (_, asked) -> asked == IN_FLIGHT ? asked : null);
                }));
    }

    /** News for an agent that has died since is lost. */
    private void tell(Node agent, Consumer<Node> news) {
        if (frozen()) {
            whenAwake(() -> tell(agent, news));
        } else if (agent != null && agent == node) {
            news.accept(agent);
            step();
        }
    }
}
