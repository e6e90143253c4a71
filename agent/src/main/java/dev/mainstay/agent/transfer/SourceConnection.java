package dev.mainstay.agent.transfer;

import dev.mainstay.agent.config.DesiredConfig;
import dev.mainstay.agent.sql.PeerSockets;
import dev.mainstay.agent.sql.Quote;
import dev.mainstay.agent.sql.Session;
import dev.mainstay.agent.system.AgentPaths;
import dev.mainstay.agent.system.Disk;
import dev.mainstay.agent.system.PostgresBinaries;
import dev.mainstay.wire.AgentSecret;
import dev.mainstay.wire.PodLayout;
import dev.mainstay.wire.transfer.ImportSource;
import dev.mainstay.wire.transfer.Transfer;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The way to the source of a transfer, for the agent and for PostgreSQL's own programs. */
record SourceConnection(List<String> hosts, int port, Map<String, String> forDriver, Map<String, String> forLibpq) {
    private static final Path PASSWORDS = AgentPaths.SETTINGS.resolve("import.pgpass");
    private static final Path AUTHORITY = AgentPaths.SETTINGS.resolve("import-ca.crt");

    /** The older instances, of which the primary is taken. Their Service would lead here after the cutover. */
    static SourceConnection formerInstances(Transfer transfer, DesiredConfig desired) {
        return new SourceConnection(
                transfer.hosts(),
                PodLayout.POSTGRES_PORT,
                with(
                        Map.of(
                                "user",
                                "postgres",
                                "targetServerType",
                                "primary",
                                "hostRecheckSeconds",
                                "0",
                                "sslmode",
                                "require"),
                        PeerSockets.settings(
                                desired.secretEntry(AgentSecret.PEER_CERTIFICATE),
                                desired.secretEntry(AgentSecret.PEER_KEY),
                                desired.secretEntry(AgentSecret.SERVER_CA))),
                Map.of(
                        "user",
                        "postgres",
                        "target_session_attrs",
                        "primary",
                        "sslmode",
                        "verify-ca",
                        "sslrootcert",
                        AgentPaths.SETTINGS.resolve(AgentSecret.SERVER_CA).toString(),
                        "sslcert",
                        AgentPaths.SETTINGS
                                .resolve(AgentSecret.PEER_CERTIFICATE)
                                .toString(),
                        "sslkey",
                        AgentPaths.SETTINGS.resolve(AgentSecret.PEER_KEY).toString()));
    }

    /** The password goes into a file off the volume, so that it is in no command line, catalog or backup. */
    static SourceConnection imported(ImportSource source) throws IOException {
        Disk.replace(
                PASSWORDS, "*:*:*:*:" + source.password().replace("\\", "\\\\").replace(":", "\\:") + "\n");
        var shared = new HashMap<>(Map.of("user", source.user(), "sslmode", source.sslMode()));
        // PostgreSQL 13 lacks this setting.
        shared.put("options", Session.OPTIONS.replace(" -c idle_session_timeout=0", ""));
        if (!source.authority().isEmpty()) {
            Disk.replace(AUTHORITY, source.authority());
            shared.put("sslrootcert", AUTHORITY.toString());
        }
        return new SourceConnection(
                List.of(source.host()),
                source.port(),
                with(shared, Map.of("password", source.password())),
                with(shared, Map.of("passfile", PASSWORDS.toString())));
    }

    Session session(String database) {
        String addresses = hosts.stream()
                .map(it -> (it.contains(":") ? "[" + it + "]" : it) + ":" + port)
                .collect(Collectors.joining(","));
        return new Session(
                addresses,
                database,
                with(forDriver, Map.of("connectTimeout", "5", "socketTimeout", "60", "tcpKeepAlive", "true")));
    }

    Psql psql(PostgresBinaries programs, String database) throws IOException, SQLException {
        return Psql.open(programs, connection(database));
    }

    String connection(String database) {
        return connection(Map.of("dbname", database, "options", options()));
    }

    String logicalReplication(String database) {
        return connection(Map.of("dbname", database, "options", options(), "replication", "database"));
    }

    /** With the server's and the database's own settings. */
    String asApplication(String database) {
        return connection(Map.of("dbname", database, "options", ""));
    }

    /** For a physical copy, which only the older instances give. */
    String replication() {
        return connection(Map.of("user", AgentSecret.PEER_NAME, "dbname", "postgres"));
    }

    private String options() {
        return forLibpq.getOrDefault("options", Session.OPTIONS) + " -c idle_in_transaction_session_timeout=0";
    }

    private String connection(Map<String, String> particular) {
        var usual = Map.of(
                "host",
                String.join(",", hosts),
                "port",
                String.valueOf(port),
                "application_name",
                Session.APPLICATION,
                "gssencmode",
                "disable",
                "connect_timeout",
                "5",
                "keepalives_idle",
                "10",
                "keepalives_interval",
                "5");
        return Quote.connection(with(with(usual, forLibpq), particular));
    }

    private static Map<String, String> with(Map<String, String> base, Map<String, String> more) {
        var all = new HashMap<>(base);
        all.putAll(more);
        return all;
    }

    @Override
    public String toString() {
        return String.join(",", hosts);
    }
}
