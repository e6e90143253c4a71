package dev.mainstay.agent.postgres;

import dev.mainstay.agent.backup.InitialRestore;
import dev.mainstay.agent.config.DesiredConfig;
import dev.mainstay.agent.peer.Peers;
import dev.mainstay.agent.pooler.Poolers;
import dev.mainstay.agent.sql.DatabaseLocale;
import dev.mainstay.agent.sql.Session;
import dev.mainstay.agent.storage.ControlFile;
import dev.mainstay.agent.storage.DataVolume;
import dev.mainstay.agent.system.AgentPaths;
import dev.mainstay.agent.system.Disk;
import dev.mainstay.agent.system.Log;
import dev.mainstay.agent.system.PostgresBinaries;
import dev.mainstay.election.Action;
import dev.mainstay.election.Local;
import dev.mainstay.election.Local.Leadership;
import dev.mainstay.election.Local.Upstream;
import dev.mainstay.election.Position;
import dev.mainstay.election.Wal;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Carries out the protocol's actions, one at a time. */
public final class Transitions {
    /** Within the pod's grace period. */
    private static final long STOP_WITHIN = 45_000;
    /** Less than the time for which the standbys take a shutdown for good health. */
    private static final long STEP_DOWN_WITHIN = 2_000;
    /** About what recovery replays while an election and kube-proxy do their work. */
    private static final long QUICKLY_REPLAYED = 128 << 20;

    private static final long STABLE_AFTER = 10_000;
    private static final int BROKEN_AFTER = 5;

    /** The rest of the agent's care for the server. */
    public interface Care {
        /** Writes the keys and certificates that connecting to a primary needs. */
        void writeCredentials() throws IOException;

        /** Writes the configuration; if the last starts failed, one that has worked before. */
        void beforeStart(PostgresBinaries programs, boolean standby, boolean lastStartsFailed)
                throws IOException, InterruptedException;

        void answering();

        /** Lets applications in, if they were refused since it was last the primary. */
        void beforePromotion() throws IOException;

        /** Makes the slots that standbys are about to ask for. */
        void beforeLeading(Postmaster server);

        /** Whether the server runs with higher limits than it should, because it had to as a standby. */
        boolean limitsAreRaised(Postmaster server) throws IOException, SQLException;
    }

    /** Another way to the first data than initdb or a backup. */
    public interface FirstData {
        /** Returns false if it is not the way for this cluster. */
        boolean make(PostgresBinaries programs) throws IOException, InterruptedException;
    }

    /** The cluster that this one is a replica of. */
    public interface SourceCluster {
        /** Makes the first data. Returns false if this cluster is no replica. */
        boolean copy(PostgresBinaries programs) throws IOException, InterruptedException;

        /** The settings by which a relay takes WAL from what {@link Action.Relay} names. */
        String settingsToFollow(String partner);
    }

    private final DataVolume volume;
    private final SourceCluster sourceCluster;
    private final FirstData upgrade;
    private final Peers peers;
    private final Supplier<DesiredConfig> desired;
    private final Care care;
    private final Runnable news;
    private final CompatibilityCheck fitness;
    private volatile @Nullable RunningServer postgres;
    private volatile @Nullable Wal lastWal;
    private volatile boolean recoversQuickly = true;
    private volatile int earlyDeaths;
    private volatile String unfit = "";
    private long rewoundInTerm;

    public Transitions(
            DataVolume volume,
            Peers peers,
            Supplier<DesiredConfig> desired,
            Care care,
            FirstData upgrade,
            SourceCluster sourceCluster,
            Runnable news) {
        this.sourceCluster = sourceCluster;
        this.upgrade = upgrade;
        this.volume = volume;
        this.peers = peers;
        this.desired = desired;
        this.care = care;
        this.news = news;
        fitness = new CompatibilityCheck(volume);
    }

    @Nullable
    RunningServer postgres() {
        return postgres;
    }

    /** The log of a primary that has stopped cleanly. */
    @Nullable
    Wal lastWal() {
        return lastWal;
    }

    boolean recoversQuickly() {
        return recoversQuickly;
    }

    String broken() {
        RunningServer last = postgres;
        boolean recovered = last == null || (last.server.alive() && last.server.age() > STABLE_AFTER);
        if (!unfit.isEmpty() || earlyDeaths < BROKEN_AFTER || recovered) {
            return unfit;
        }
        return "PostgreSQL keeps failing; its log says why. A Rebuild replaces this instance.";
    }

    void perform(Action action, String system) throws IOException, SQLException, InterruptedException {
        switch (action) {
            case Action.Stop _ -> stopServing(STOP_WITHIN);
            case Action.StepDown _ -> stepDown();
            case Action.Initialize _ -> initialize(system);
            case Action.StartStandby _ -> start(null, system);
            case Action.StartPrimary(Leadership reign) -> startPrimary(reign, system);
            case Action.Isolate _ -> running().isolate();
            case Action.Follow(Upstream upstream) -> follow(upstream);
            case Action.Promote promote -> promote(promote);
            case Action.Relay(Leadership reign, Upstream source) -> relay(reign, source);
            case Action.Enforce(Leadership reign) -> enforce(reign);
            case Action.Rewind(Upstream source) -> rewind(source, system);
            case Action.Copy(Upstream source, boolean keepOld) -> copy(source, keepOld, system);
            case Action.Halt _, Action.Exit _ -> throw new IllegalArgumentException(action + " cannot wait its turn");
        }
    }

    private void initialize(String system) throws IOException, InterruptedException {
        PostgresBinaries programs = fitPrograms(system);
        if (sourceCluster.copy(programs)) {
            return;
        }
        Optional<InitialRestore> restoration = InitialRestore.wanted(programs, volume, desired.get());
        if (restoration.isPresent()) {
            restoration.get().run();
        } else if (!upgrade.make(programs)) {
            seeding(system, "running initdb")
                    .initialize(DatabaseLocale.initdbOptions(
                            desired.get().catalog().bootstrap(),
                            desired.get().config().locale()));
        }
    }

    private void start(@Nullable Leadership reign, String system) throws IOException, InterruptedException {
        PostgresBinaries programs = fitPrograms(system);
        Thread.sleep(Math.min(5_000, 250L * Math.max(0, earlyDeaths - 1) * earlyDeaths));
        RunningServer previous = postgres;
        care.beforeStart(programs, reign == null, earlyDeaths >= 2 && previous != null && !previous.server.answered());
        if (reign == null) {
            volume.wal().forgetTimelinesWithoutWal();
            Disk.store(volume.data().resolve("standby.signal"), "");
            Disk.replace(AgentPaths.REPLICATION_CONF, Replication.isolated());
        } else {
            if (!reign.equals(mark().reign())) {
                volume.storeLeadership(reign);
            }
            Disk.delete(volume.data().resolve("standby.signal"));
            Disk.replace(AgentPaths.REPLICATION_CONF, Replication.primary(reign.quorum(), programs.major()));
        }
        Log.info("starting PostgreSQL as " + (reign == null ? "a standby" : "the primary of term " + reign.term()));
        var started = new RunningServer(programs, volume, reign != null, news);
        lastWal = null;
        postgres = started;
        started.server.supervise(() -> ended(started), news);
        started.monitor.start(care::answering);
    }

    private void startPrimary(Leadership reign, String system) throws IOException, SQLException, InterruptedException {
        start(reign, system);
        RunningServer started = running();
        while (started.server.alive() && !started.server.answered()) {
            Thread.sleep(10);
        }
        if (!started.server.answered()) {
            started.server.awaitEnd();
            throw new IOException("PostgreSQL does not start: " + started.server.lastFatal());
        }
        lead(started);
    }

    private void promote(Action.Promote promote) throws IOException, SQLException, InterruptedException {
        RunningServer standby = running();
        if (promote.planned() && care.limitsAreRaised(standby.server)) {
            // Standbys can lower them only after their primary, so switchovers alone would never get there.
            try (var _ = Poolers.hold(desired.get())) {
                promote(standby, promote);
                Log.info("restarting at once, to lower the limits that it had to keep as a standby");
                stop(STOP_WITHIN);
            }
        } else {
            promote(standby, promote);
            lead(standby);
        }
    }

    private void promote(RunningServer standby, Action.Promote promote)
            throws IOException, SQLException, InterruptedException {
        Log.info("promoting onto timeline " + promote.timeline() + " in term "
                + promote.reign().term());
        care.beforePromotion();
        try {
            standby.promote(promote.reign(), promote.timeline());
        } catch (IOException | SQLException e) {
            standby.server.kill();
            throw e;
        }
    }

    private void lead(RunningServer primary) throws IOException, SQLException {
        try {
            care.beforeLeading(primary.server);
            primary.lead();
        } catch (IOException | SQLException e) {
            primary.server.kill();
            throw e;
        }
        Log.info("accepting writes");
    }

    String settingsToFollow(Upstream source) {
        return sourceCluster.settingsToFollow(source.instance());
    }

    private void relay(Leadership reign, Upstream source) throws IOException, InterruptedException {
        Log.info("leading a cluster that takes no writes, in term " + reign.term());
        care.beforePromotion();
        running().relay(reign, new RunningServer.Link(source, settingsToFollow(source), true));
        care.beforeLeading(running().server);
    }

    private void enforce(Leadership reign) throws IOException, InterruptedException {
        if (running().state() != Local.Server.Primary) {
            // A relay has no commits to hold back. Its quorum takes effect when it is promoted.
            volume.storeLeadership(reign);
            return;
        }
        Leadership before = mark().reign();
        Log.info("commits now wait for "
                + (reign.quorum().acks() == 0 ? "no standby" : Replication.standbyNames(reign.quorum())));
        running().enforce(reign, before == null ? 0 : before.quorum().acks());
    }

    private void follow(Upstream upstream) throws IOException, InterruptedException {
        Log.info("following " + upstream.instance() + " in term " + upstream.term());
        running().follow(new RunningServer.Link(upstream, address(upstream), false), mark().identity());
    }

    private void stepDown() throws IOException, InterruptedException {
        Log.info("stepping down");
        RunningServer current = running();
        Session control = current.server.control();
        try {
            // While clients are still served, so that little is left for the shutdown's own checkpoint.
            control.execute("checkpoint");
            if (current.state() == Local.Server.Primary) {
                new SegmentPadding(control).fill();
                current.server.endWith(
                        control.rows("select pid from pg_stat_replication where state = 'streaming'").stream()
                                .map(row -> row.number(0))
                                .toList());
            }
        } catch (SQLException e) {
            Log.warn("preparing to step down failed: " + Log.describe(e));
        }
        stopServing(STEP_DOWN_WITHIN);
    }

    /** A primary first has the poolers pause. They stay so until there is a primary again. */
    private void stopServing(long limit) throws IOException, InterruptedException {
        RunningServer current = postgres;
        if (current == null || current.state() != Local.Server.Primary) {
            stop(limit);
            return;
        }
        try (var _ = Poolers.hold(desired.get())) {
            stop(limit);
        }
    }

    private void stop(long limit) throws IOException, InterruptedException {
        RunningServer current = postgres;
        if (current != null && !current.server.ended()) {
            current.server.stop(limit);
        }
    }

    private void rewind(Upstream source, String system) throws IOException, InterruptedException {
        if (rewoundInTerm == source.term()) {
            copy(source, false, system);
            return;
        }
        DataInitialization seeding = seeding(system, "rewinding to " + source.instance());
        stop(STOP_WITHIN);
        seeding.rewind(address(source));
        rewoundInTerm = source.term();
    }

    private void copy(Upstream source, boolean keepOld, String system) throws IOException, InterruptedException {
        DataInitialization seeding = seeding(system, "copying " + source.instance());
        stop(STOP_WITHIN);
        seeding.copy(address(source), keepOld);
        earlyDeaths = 0;
    }

    private DataInitialization seeding(String system, String purpose) throws IOException, InterruptedException {
        PostgresBinaries programs = fitPrograms(system);
        Log.info(purpose);
        care.writeCredentials();
        lastWal = null;
        return new DataInitialization(programs, volume);
    }

    private void ended(RunningServer over) {
        earlyDeaths = over.server.stopping()
                ? 0
                : over.server.age() > STABLE_AFTER && over.server.answered() ? 1 : earlyDeaths + 1;
        try {
            ControlFile control = volume.control();
            Monitor.Sample sample = over.monitor.sample();
            recoversQuickly =
                    control.shutDown() || sample == null || sample.flushed() - control.redo() < QUICKLY_REPLAYED;
            if (control.shutDown() && over.server.stopping() && over.wal() != null) {
                // One byte into the checkpoint's record: beyond every commit, and reached only by a standby that has it
                // all.
                Position checkpoint = control.checkpoint();
                lastWal = volume.wal().upTo(new Position(checkpoint.timeline(), checkpoint.lsn() + 1));
            }
        } catch (IOException e) {
            Log.warn("the control file cannot be read: " + Log.describe(e));
        }
    }

    private PostgresBinaries fitPrograms(String system) throws IOException, InterruptedException {
        var programs = new PostgresBinaries(desired.get().config().majorVersion());
        unfit = fitness.problem(programs, system).orElse("");
        if (!unfit.isEmpty()) {
            throw new IOException(unfit);
        }
        return programs;
    }

    private RunningServer running() throws IOException {
        RunningServer current = postgres;
        if (current == null || current.server.ended()) {
            throw new IOException("PostgreSQL is not running");
        }
        return current;
    }

    private DataVolume.Mark mark() throws IOException {
        DataVolume.Mark mark = volume.mark();
        if (mark == null) {
            throw new IOException("the data directory has vanished");
        }
        return mark;
    }

    private String address(Upstream upstream) throws IOException {
        return peers.address(upstream.instance())
                .orElseThrow(() -> new IOException(upstream.instance() + " has no address"));
    }
}
