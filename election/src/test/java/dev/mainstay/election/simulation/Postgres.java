package dev.mainstay.election.simulation;

import dev.mainstay.election.Action;
import dev.mainstay.election.Identity;
import dev.mainstay.election.Local;
import dev.mainstay.election.Local.Leadership;
import dev.mainstay.election.Local.Server;
import dev.mainstay.election.Local.Task;
import dev.mainstay.election.Local.Upstream;
import dev.mainstay.election.Position;
import dev.mainstay.election.Quorum;
import dev.mainstay.election.Wal;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;

/** A data directory and its server. Actions take several steps, and a crash may fall between any two. */
final class Postgres {
    private static final long SENDER_TIMEOUT = 2_000;

    private record Ack(int size, long at) {}

    Identity identity;
    SimulatedWal log;
    Server server = Server.Stopped;

    /** How many more steps its replay takes when it is fenced. */
    int backlog;

    /** How many more steps its shutdown takes when it steps down, during which it answers no query. */
    int shutdown;

    private final SimulatedCluster world;
    private final Machine machine;
    private final Deque<SimulatedWal.Entry> waiting = new ArrayDeque<>();
    private final Map<Identity, Ack> acks = new LinkedHashMap<>();
    private Position origin;
    private Leadership reign;
    private int newestTimeline;
    private boolean needsWal;
    private Task task = Task.None;
    private int epoch;
    private Wal wal;
    private Position received;
    private Upstream upstream;
    private Upstream receiver;
    private long receivedAt = Long.MIN_VALUE / 2;
    private Quorum quorum;
    private Position barrier;
    private boolean writable;
    private boolean leading;
    private boolean relaying;
    /** The generation in which the action under way began. Terms begin anew on each side. */
    private long generation;

    private long era;

    Postgres(SimulatedCluster world, Machine machine) {
        this.world = world;
        this.machine = machine;
    }

    Local observe() {
        Local.Leading view = null;
        if (leading) {
            var replayed = new LinkedHashMap<Identity, Long>();
            acks.forEach((standby, ack) -> {
                if (world.schedule.now() - ack.at < SENDER_TIMEOUT) {
                    replayed.put(standby, 2L * ack.size);
                }
            });
            view = new Local.Leading(replayed, barrier, 0, 2L * log.size());
        }
        return new Local(
                identity,
                identity == null ? "" : "system",
                server,
                task,
                leading ? log.wal(newestTimeline) : wal,
                received,
                origin,
                upstream,
                streaming(),
                reign,
                view,
                identity == null || log.size() % 4 != 0);
    }

    boolean streaming() {
        return upstream != null && world.schedule.now() - receivedAt < SENDER_TIMEOUT;
    }

    boolean takesWrites() {
        return writable;
    }

    void begin(Action action) {
        if (action instanceof Action.Halt) {
            crash();
            return;
        }
        if (task != Task.None) {
            throw new AssertionError(action + " began during another action");
        }
        task = Task.Other;
        generation = machine.generation();
        switch (action) {
            case Action.Stop _ -> steps(this::sendLastWal, this::stopCleanly);
            case Action.StepDown _ -> stepDown();
            case Action.Initialize _ -> steps(this::initialize);
            case Action.StartStandby _ ->
                steps(() -> start(Server.Recovering), () -> server = needsWal ? Server.Recovering : Server.Standby);
            case Action.StartPrimary(Leadership next) ->
                steps(() -> start(Server.Primary), () -> acceptWrites(next), this::lead);
            case Action.Isolate _ -> isolate();
            case Action.Follow(Upstream next) -> steps(() -> follow(next));
            case Action.Promote(Leadership next, int timeline, boolean _) -> promote(next, timeline);
            case Action.Enforce(Leadership next) -> enforce(next);
            case Action.Rewind(Upstream source) -> replaceData(source, false, true);
            case Action.Copy(Upstream source, boolean keepOld) -> replaceData(source, keepOld, false);
            case Action.Relay(Leadership next, Upstream source) -> steps(() -> reign = next, () -> relay(source));
            case Action.Halt _, Action.Exit _ -> throw new AssertionError(action);
        }
        if (action instanceof Action.StartPrimary(Leadership next)) {
            reign = next;
        }
    }

    /** Also abandons the action under way. */
    void crash() {
        epoch++;
        task = Task.None;
        stop();
    }

    void wipe() {
        crash();
        erase();
    }

    /** Clients commit, and the receiver fetches some WAL. */
    void work() {
        if (writable) {
            waiting.add(log.append(log.end().timeline(), world.nextSerial()));
            release();
        }
        if (receiver != null) {
            receive((int) world.schedule.between(1, 40));
        }
    }

    private void receive(int most) {
        Machine source = relaying ? world.link.reachedFrom(world, machine) : world.machine(receiver.instance());
        if (source == null
                || !(source.postgres.server == Server.Primary
                        || (world.link != null && source.postgres.server == Server.Standby))
                || !world.replicates(source, machine)
                || !log.isBeginningOf(source.postgres.log)) {
            return;
        }
        Postgres primary = source.postgres;
        log.extendFrom(primary.log, most);
        newestTimeline = Math.max(newestTimeline, primary.log.end().timeline());
        receivedAt = world.schedule.now();
        needsWal = false;
        server = task == Task.None ? Server.Standby : server;
        if (receiver.named()) {
            Identity me = identity;
            int size = log.size();
            int life = primary.epoch;
            world.schedule.after(world.latency(), () -> primary.acknowledged(life, me, size));
        }
    }

    private void acknowledged(int life, Identity standby, int size) {
        if (life == epoch && (writable || relaying) && !machine.suspended()) {
            acks.merge(
                    standby,
                    new Ack(size, world.schedule.now()),
                    (old, next) -> new Ack(Math.max(old.size, next.size), next.at));
            release();
        }
    }

    private void release() {
        while (!waiting.isEmpty() && holders(waiting.peek()) >= quorum.acks()) {
            world.promises.acknowledge(era, waiting.poll(), world.promising());
        }
    }

    private long holders(SimulatedWal.Entry commit) {
        long count = 0;
        for (Identity voter : quorum.voters()) {
            Ack ack = acks.get(voter);
            count += ack != null && ack.size > commit.index() ? 1 : 0;
        }
        return count;
    }

    private void relay(Upstream source) {
        barrier = log.end();
        wal = null;
        upstream = source;
        receiver = source.instance().equals(Action.Relay.NOBODY)
                        || source.instance().equals(Action.Relay.ARCHIVE)
                ? null
                : source;
        relaying = true;
        leading = true;
    }

    private void copySource() {
        Machine source = world.link.reachedFrom(world, machine);
        if (source != null && source.postgres.leading) {
            log = source.postgres.log.copy();
            origin = log.end();
            identity = new Identity(machine.name, "m" + world.nextSerial());
        }
    }

    private void initialize() {
        if (world.seed != null && !world.seed.writable()) {
            copySource();
            return;
        }
        world.promises.initialize();
        log = new SimulatedWal();
        // As if restored from a backup, half of the time.
        log.append(world.schedule.chance(0.5) ? 1 : 4, world.nextSerial());
        origin = log.end();
        identity = new Identity(machine.name, "m" + world.nextSerial());
    }

    private void start(Server as) {
        server = as;
        wal = null;
        newestTimeline = log.end().timeline();
    }

    private void acceptWrites(Leadership next) {
        quorum = next.quorum();
        writable = true;
        era = generation * 1_000_000 + next.term();
        if (world.link == null || !world.link.forced) {
            world.promises.beginWrites(era, identity, log);
        }
        if (world.link != null) {
            world.link.beginsWrites(world);
        }
    }

    private void lead() {
        leading = true;
        barrier = log.end();
    }

    private void promote(Leadership next, int timeline) {
        task = Task.Promoting;
        steps(
                () -> {
                    reign = next;
                    server = Server.Primary;
                    wal = null;
                    receiver = null;
                },
                () -> {
                    world.claimTimeline(timeline);
                    log.append(timeline, world.nextSerial());
                    acceptWrites(next);
                },
                () -> reign = new Leadership(next.term(), next.quorum(), true),
                this::lead);
    }

    private void enforce(Leadership next) {
        if (relaying) {
            steps(() -> reign = next);
            return;
        }
        barrier = null;
        steps(() -> reign = next, () -> quorum = next.quorum(), () -> barrier = log.end());
    }

    private void stepDown() {
        Runnable[] steps = new Runnable[3 + shutdown];
        Arrays.fill(steps, (Runnable) () -> {});
        steps[1] = this::sendLastWal;
        steps[steps.length - 1] = this::stopCleanly;
        steps(steps);
    }

    private void isolate() {
        leading = false;
        Runnable[] steps = new Runnable[2 + backlog + (world.schedule.chance(0.2) ? 10 : 0)];
        Arrays.fill(steps, (Runnable) () -> {});
        steps[0] = this::stopReceiver;
        steps[steps.length - 1] = this::finishReplay;
        steps(steps);
    }

    private void stopReceiver() {
        // A real server knows this only if it has streamed since it started.
        received = receiver == null ? null : log.end();
        if (received != null && world.flaw == SimulatedCluster.Flaw.UNDERSTATED_WAL) {
            received = origin;
        }
        receiver = world.flaw == SimulatedCluster.Flaw.NO_FENCING ? receiver : null;
    }

    private void finishReplay() {
        received = null;
        relaying = false;
        upstream = null;
        wal = log.wal(newestTimeline);
    }

    private void follow(Upstream next) {
        upstream = next;
        receiver = next;
        wal = null;
        // The WAL that it needed may have come from the last upstream, while this action was under way.
        server = needsWal ? server : Server.Standby;
    }

    private void sendLastWal() {
        if (writable) {
            log.append(log.end().timeline(), world.nextSerial());
            for (Machine other : world.machines()) {
                if (other.postgres.receiver != null
                        && other.postgres.receiver.instance().equals(machine.name)) {
                    other.postgres.receive(Integer.MAX_VALUE);
                }
            }
            Machine replica =
                    world.link == null ? null : world.link.other(world).primary();
            if (replica != null && replica.postgres.receiver != null && replica.postgres.relaying) {
                replica.postgres.receive(Integer.MAX_VALUE);
            }
        }
        writable = false;
        leading = false;
    }

    private void stopCleanly() {
        boolean wasPrimary = server == Server.Primary;
        stop();
        if (wasPrimary) {
            Wal whole = log.wal(newestTimeline);
            wal = new Wal(
                    whole.forks(),
                    new Position(whole.end().timeline(), whole.end().lsn() - 1),
                    whole.newestTimeline());
        }
    }

    private void replaceData(Upstream from, boolean keepOld, boolean rewind) {
        stop();
        task = Task.Seeding;
        upstream = from;
        Runnable pause = () -> {};
        steps(keepOld ? pause : this::erase, pause, pause, pause, () -> {
            upstream = null;
            Machine source = world.machine(from.instance());
            if (source != null && source.postgres.leading && world.replicates(source, machine)) {
                erase();
                log = source.postgres.log.copy();
                identity = new Identity(machine.name, "m" + world.nextSerial());
                origin = log.end();
                needsWal = rewind;
            }
        });
    }

    private void stop() {
        received = null;
        server = Server.Stopped;
        relaying = false;
        writable = false;
        leading = false;
        wal = null;
        upstream = null;
        receiver = null;
        barrier = null;
        waiting.clear();
        acks.clear();
    }

    private void erase() {
        identity = null;
        log = null;
        reign = null;
        needsWal = false;
        newestTimeline = 0;
    }

    private void steps(Runnable... steps) {
        step(epoch, steps, 0);
    }

    private void step(int life, Runnable[] steps, int index) {
        world.schedule.after(
                world.actionTime(),
                () -> machine.whenAwake(() -> {
                    if (life == epoch) {
                        steps[index].run();
                        if (index + 1 < steps.length) {
                            step(life, steps, index + 1);
                        } else {
                            task = Task.None;
                        }
                        machine.step();
                    }
                }));
    }
}
