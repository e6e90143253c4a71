package dev.mainstay.agent.postgres;

import static java.util.Objects.requireNonNull;

import dev.mainstay.agent.sql.Session;
import dev.mainstay.agent.storage.DataVolume;
import dev.mainstay.agent.system.AgentPaths;
import dev.mainstay.agent.system.Disk;
import dev.mainstay.agent.system.PostgresBinaries;
import dev.mainstay.agent.system.RetryLog;
import dev.mainstay.election.Identity;
import dev.mainstay.election.Local;
import dev.mainstay.election.Local.Leadership;
import dev.mainstay.election.Local.Upstream;
import dev.mainstay.election.Position;
import dev.mainstay.election.Quorum;
import dev.mainstay.election.Wal;
import dev.mainstay.wire.AgentSecret;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The role of one server from its start to its end, and the changes of role that need no restart. */
final class RunningServer {
    /** A primary and the address at which it is followed; or a relay's source, and the settings by which it is. */
    record Link(Upstream upstream, String address, boolean relayed) {}

    final Postmaster server;
    final Monitor monitor;

    private final DataVolume volume;

    private volatile boolean primary;
    private volatile @Nullable Wal wal;
    private volatile @Nullable Position received;
    private volatile @Nullable Link link;
    private volatile @Nullable Position barrier;

    RunningServer(PostgresBinaries programs, DataVolume volume, boolean primary, Runnable news) throws IOException {

        server = new Postmaster(programs, volume);
        this.volume = volume;
        this.primary = primary;
        monitor = new Monitor(server, volume, news);
    }

    Local.Server state() {
        if (server.ended()) {
            return Local.Server.Stopped;
        }
        return primary ? Local.Server.Primary : server.answered() ? Local.Server.Standby : Local.Server.Recovering;
    }

    /** On a primary, the log as it was when writes began. */
    @Nullable
    Wal wal() {
        return wal;
    }

    @Nullable
    Position received() {
        return received;
    }

    @Nullable
    Link link() {
        return link;
    }

    @Nullable
    Position barrier() {
        return barrier;
    }

    void isolate() throws IOException, SQLException, InterruptedException {
        monitor.become(Monitor.Role.STANDBY);
        try {
            wal = WalReceiverFence.isolate(server, volume.wal(), position -> received = position);
        } finally {
            received = null;
        }
        link = null;
        monitor.expectChange();
    }

    void follow(Link next, Identity me) throws IOException, InterruptedException {
        wal = null;
        link = next;
        WalReceiverFence.allowReceiver(AgentPaths.SETTINGS.resolve(AgentSecret.PEER_KEY));
        String name = next.upstream.named() ? Replication.name(me) : "recovering";
        Disk.replace(
                AgentPaths.REPLICATION_CONF,
                Replication.following(
                        next.address, name, me.instance(), server.programs().major()));
        server.reload();
        monitor.expectChange();
    }

    /** Call it on a server that is isolated. No commit happens on it, so none lies beyond the end of its log. */
    void relay(Leadership reign, Link source) throws IOException, InterruptedException {
        volume.storeLeadership(reign);
        barrier = requireNonNull(wal).end();
        wal = null;
        WalReceiverFence.allowReceiver(AgentPaths.LINK_KEY);
        Disk.replace(AgentPaths.REPLICATION_CONF, Replication.relaying(source.address));
        server.reload();
        link = source;
        monitor.become(Monitor.Role.RELAY);
    }

    /** Call it on a server that is isolated. */
    void promote(Leadership reign, int timeline) throws IOException, SQLException, InterruptedException {
        Wal replayed = requireNonNull(wal);
        volume.storeLeadership(reign);
        primary = true;
        wal = null;
        volume.wal().reserveBelow(timeline, replayed.forks());
        volume.wal().exemptUnfinishedFromArchiving(replayed);
        configure(reign.quorum());
        server.control().rows("select pg_promote(false)");
        while (server.control().row("select pg_is_in_recovery()").flag(0)) {
            Thread.sleep(5);
        }
        if (position().timeline() != timeline) {
            throw new IOException("PostgreSQL did not promote onto timeline " + timeline);
        }
        volume.storeLeadership(new Leadership(reign.term(), reign.quorum(), true));
    }

    /** From here on the agent tells its peers that this primary is healthy. */
    void lead() throws IOException, SQLException {
        Position now = position();
        wal = volume.wal().upTo(now);
        barrier = now;
        monitor.become(Monitor.Role.PRIMARY);
    }

    /** Tries until it works or the server ends, since the stored reign already says that it has. */
    void enforce(Leadership reign, int acksBefore) throws IOException, InterruptedException {
        barrier = null;
        volume.storeLeadership(reign);
        var trouble = new RetryLog("changing the quorum");
        while (server.alive() && barrier == null) {
            try {
                configure(reign.quorum());
                awaitQuorum(reign.quorum(), acksBefore);
                barrier = position();
            } catch (SQLException | IOException e) {
                trouble.failed(e);
                Thread.sleep(250);
            }
        }
        monitor.expectChange();
    }

    private void configure(Quorum quorum) throws IOException, SQLException, InterruptedException {
        Disk.replace(
                AgentPaths.REPLICATION_CONF,
                Replication.primary(quorum, server.programs().major()));
        String wanted = Replication.standbyNames(quorum);
        server.reload();
        for (int round = 1;
                !server.control().row("show synchronous_standby_names").text(0).equals(wanted);
                round++) {
            Thread.sleep(2);
            if (round % 500 == 0) {
                // Somebody has used ALTER SYSTEM.
                Disk.replace(volume.data().resolve("postgresql.auto.conf"), "");
                server.reload();
            }
        }
    }

    /** Each process reloads in its own time, and until it has, it lets commits through by the old rule. */
    private void awaitQuorum(Quorum quorum, int acksBefore) throws SQLException, InterruptedException {
        Session session = server.control();
        if (quorum.acks() > acksBefore && acksBefore == 0) {
            // The checkpointer tells backends whether to wait at all, and it reloads before it begins a checkpoint.
            session.execute("checkpoint");
        } else if (quorum.acks() > acksBefore) {
            // Nothing shows which number a sender counts to, so they are replaced.
            session.rows("select pg_terminate_backend(pid, 10000) from pg_stat_replication where sync_priority > 0");
        }
        List<String> names = quorum.voters().stream().map(Replication::name).toList();
        while (!session.rows("select application_name from pg_stat_replication where sync_priority > 0").stream()
                .allMatch(row -> names.contains(row.text(0)))) {
            Thread.sleep(10);
        }
    }

    private Position position() throws SQLException {
        var row = server.control()
                .row("select (lsn - '0/0')::bigint, pg_walfile_name(lsn) from pg_current_wal_flush_lsn() as lsn");
        return new Position(Integer.parseInt(row.text(1), 0, 8, 16), row.number(0));
    }
}
