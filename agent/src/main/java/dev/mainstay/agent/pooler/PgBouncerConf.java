package dev.mainstay.agent.pooler;

import static java.util.stream.Collectors.joining;

import dev.mainstay.agent.config.DesiredConfig;
import dev.mainstay.agent.system.AgentPaths;
import dev.mainstay.agent.system.Disk;
import dev.mainstay.agent.system.Pod;
import dev.mainstay.wire.AgentSecret;
import dev.mainstay.wire.ClusterConfig;
import dev.mainstay.wire.PodLayout;
import dev.mainstay.wire.PoolerConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** PgBouncer's files. */
final class PgBouncerConf {

    private static final Path USERS = AgentPaths.SETTINGS.resolve("users.txt");
    private static final Path CERTIFICATE = AgentPaths.SETTINGS.resolve(AgentSecret.SERVER_CERTIFICATE);
    private static final Path KEY = AgentPaths.SETTINGS.resolve(AgentSecret.SERVER_KEY);
    private static final Path AUTHORITIES = AgentPaths.SETTINGS.resolve(AgentSecret.SERVER_CA);

    private static final Path PEER_CERTIFICATE = AgentPaths.SETTINGS.resolve(AgentSecret.PEER_CERTIFICATE);
    private static final Path PEER_KEY = AgentPaths.SETTINGS.resolve(AgentSecret.PEER_KEY);

    /**
     * A verifier that no password matches, for the replication role. No client may be that role, since the server would
     * take the pooler's certificate as its proof.
     */
    private static final String NO_PASSWORD =
            "SCRAM-SHA-256$4096:%s$%s:%2$s".formatted("A".repeat(22) + "==", "A".repeat(43) + "=");

    private static final String AUTH_QUERY =
            "select rolname, rolpassword from pg_catalog.pg_authid where rolname = $1 and rolcanlogin"
                    + " and rolpassword like 'SCRAM-SHA-256$%' and coalesce(rolvaliduntil > now(), true)"
                    + " and rolname not in ('postgres', '" + AgentSecret.PEER_NAME + "')";

    /** server_login_retry is also how long a login that was cut off delays the first one to a new primary. */
    private static final Map<String, String> DEFAULTS = Map.of(
            // The JDBC driver sends it.
            "ignore_startup_parameters", "extra_float_digits",
            "listen_backlog", "1024",
            "log_connections", "0",
            "log_disconnections", "0",
            "log_stats", "0",
            "server_connect_timeout", "10",
            "server_login_retry", "0.1",
            "tcp_keepidle", "30",
            "tcp_keepintvl", "10",
            "tcp_keepcnt", "3");

    private PgBouncerConf() {}

    /** Each of a pod's PgBouncers has a port of its own. */
    static Path file(int port) {
        return AgentPaths.SETTINGS.resolve("pgbouncer-" + port + ".ini");
    }

    /** Returns whether that changed anything. */
    static boolean write(Pod pod, DesiredConfig desired, PoolerConfig config, String authorities, PrimaryRoute route)
            throws IOException {
        boolean changed = Disk.replace(CERTIFICATE, desired.secretEntry(AgentSecret.SERVER_CERTIFICATE));
        changed |= Disk.replace(KEY, desired.secretEntry(AgentSecret.SERVER_KEY));
        changed |= Disk.replace(AUTHORITIES, authorities);
        changed |= Disk.replace(PEER_CERTIFICATE, desired.secretEntry(AgentSecret.PEER_CERTIFICATE));
        changed |= Disk.replace(PEER_KEY, desired.secretEntry(AgentSecret.PEER_KEY));
        changed |= Disk.replace(USERS, users(desired.verifiers()) + users(Map.of(AgentSecret.PEER_NAME, NO_PASSWORD)));
        var settings = new TreeMap<>(config.settings());
        settings.put("track_extra_parameters", trackedParameters(desired.config()));
        int port = PodLayout.POSTGRES_PORT;
        changed |= Disk.replace(file(port), ini(route.host(), route.sslMode(), port, settings));
        // A connection stays with its standby, so only new ones spread to a standby that has come since.
        settings.putIfAbsent("server_lifetime", "300");
        port = PoolerConfig.READ_ONLY_PORT;
        changed |= Disk.replace(file(port), ini(Poolers.standbyHost(pod), "verify-full", port, settings));
        return changed;
    }

    /**
     * PostgreSQL reports a change of these, so PgBouncer can keep one client's value from the next. It would silently
     * ignore a client's search_path on a version before 18, to which a revert window may return.
     */
    static String trackedParameters(ClusterConfig cluster) {
        return "IntervalStyle, default_transaction_read_only"
                + (cluster.majorVersion() >= 18 && !cluster.revertible() ? ", search_path" : "");
    }

    static String ini(String host, String sslMode, int port, Map<String, String> chosen) {
        var settings = new TreeMap<>(DEFAULTS);
        settings.putAll(chosen);
        settings.put("listen_addr", "*");
        settings.put("listen_port", Integer.toString(port));
        settings.put("unix_socket_dir", AgentPaths.SOCKETS.toString());
        settings.put("auth_type", "scram-sha-256");
        settings.put("auth_file", USERS.toString());
        // Roles that were made in SQL are looked up by the replication role, which shows the peer certificate.
        settings.put("auth_user", AgentSecret.PEER_NAME);
        settings.put("auth_dbname", "postgres");
        settings.put("auth_query", AUTH_QUERY);
        settings.put("server_tls_cert_file", PEER_CERTIFICATE.toString());
        settings.put("server_tls_key_file", PEER_KEY.toString());
        settings.put("client_tls_sslmode", "require");
        settings.put("client_tls_cert_file", CERTIFICATE.toString());
        settings.put("client_tls_key_file", KEY.toString());
        // No client is asked for a certificate, but without this it looks for the system's authorities.
        settings.put("client_tls_ca_file", AUTHORITIES.toString());
        settings.put("server_tls_sslmode", sslMode);
        settings.put("server_tls_ca_file", AUTHORITIES.toString());
        return "[databases]\n* = host=" + host + " port=" + PodLayout.POSTGRES_PORT + "\n[pgbouncer]\n"
                + settings.entrySet().stream()
                        .map(it -> it.getKey() + " = " + it.getValue() + "\n")
                        .collect(joining());
    }

    /** With a client's proof, a verifier is enough to log in to the server. The file has no way to spell a line break. */
    static String users(Map<String, String> verifiers) {
        return new TreeMap<>(verifiers)
                .entrySet().stream()
                        .filter(it -> it.getKey().chars().noneMatch(c -> c == '\n' || c == '\r'))
                        .map(it -> quoted(it.getKey()) + " " + quoted(it.getValue()) + "\n")
                        .collect(joining());
    }

    private static String quoted(String text) {
        return '"' + text.replace("\"", "\"\"") + '"';
    }
}
