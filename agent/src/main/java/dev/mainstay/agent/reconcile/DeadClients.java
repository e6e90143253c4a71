package dev.mainstay.agent.reconcile;

import dev.mainstay.agent.sql.Session;
import dev.mainstay.agent.system.Disk;
import dev.mainstay.agent.system.Log;
import dev.mainstay.wire.PodLayout;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Ends the sessions of clients that have stopped acknowledging what the server sends, so that their locks are released.
 * Keepalives cover only an idle connection; with data in flight, Linux retries for a quarter of an hour. tcp_user_timeout
 * would shorten that, but would also end a client that merely reads slowly.
 *
 * <p>WAL senders count too. wal_sender_timeout covers neither a base backup nor a sender that is writing its last error,
 * and a checkpoint that gives up a slot waits for that slot's sender.
 */
final class DeadClients {
    /** The kernel doubles its pause from 200 ms, so this many take about 25 seconds. */
    private static final int UNANSWERED = 7;

    private static final String ESTABLISHED = "01";

    record Client(String address, int port) {}

    private DeadClients() {}

    static void endSessions(Session session) throws IOException, SQLException {
        for (String table : List.of("/proc/net/tcp", "/proc/net/tcp6")) {
            for (Client client : in(Disk.read(Path.of(table)).orElse(""))) {
                session.texts(
                                "select pid, pg_terminate_backend(pid) from pg_stat_activity"
                                        + " where backend_type in ('client backend', 'walsender')"
                                        + " and client_addr = ?::inet and client_port = ?::int",
                                client.address(),
                                String.valueOf(client.port()))
                        .forEach(pid -> Log.warn(
                                "ended session " + pid + ", whose client at " + client.address() + " does not answer"));
            }
        }
    }

    /** From the kernel's table of TCP sockets, whose seventh and ninth columns count retransmissions and probes. */
    static List<Client> in(String table) throws IOException {
        var dead = new ArrayList<Client>();
        for (String line : table.lines().skip(1).toList()) {
            String[] columns = line.strip().split(" +", -1);
            int unanswered = Math.max(Integer.parseInt(columns[6], 16), Integer.parseInt(columns[8]));
            if (columns[3].equals(ESTABLISHED)
                    && unanswered >= UNANSWERED
                    && parse(columns[1]).port() == PodLayout.POSTGRES_PORT) {
                dead.add(parse(columns[2]));
            }
        }
        return dead;
    }

    /** An address is printed as 32-bit words, each in the machine's byte order. */
    private static Client parse(String socket) throws IOException {
        int colon = socket.indexOf(':');
        ByteBuffer address = ByteBuffer.allocate(colon / 2).order(ByteOrder.nativeOrder());
        for (int word = 0; word < colon; word += 8) {
            address.putInt(Integer.parseUnsignedInt(socket, word, word + 8, 16));
        }
        return new Client(
                InetAddress.getByAddress(address.array()).getHostAddress(),
                Integer.parseInt(socket.substring(colon + 1), 16));
    }
}
