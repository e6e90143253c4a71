package dev.mainstay.e2e.peer;

import static dev.mainstay.e2e.Waits.eventually;

import dev.mainstay.api.Names;
import dev.mainstay.e2e.Database;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.wire.PodLayout;
import java.util.List;
import java.util.Optional;

/** A PostgresCluster with every default that a benchmark does not set. */
final class MainstayCluster implements Contestant {
    private static final String NAME = "measured";

    private final Sandbox sandbox;
    private final boolean pooled;

    MainstayCluster(Lab lab) {
        this(lab, Optional.empty(), false);
    }

    /** With a pooler, clients connect through that. */
    MainstayCluster(Lab lab, Optional<String> failoverAfter, boolean pooled) {
        this.pooled = pooled;
        if (lab.nodes().size() < 3) {
            throw new IllegalStateException("This benchmark needs a lab of three nodes.");
        }
        sandbox = lab.sandbox("bench");
        sandbox.apply("""
                apiVersion: mainstay.dev/v1
                kind: PostgresCluster
                metadata: {name: %s}
                spec: {version: "17", replicas: 3%s%s}
                """.formatted(
                        NAME, failoverAfter.map(", failoverAfter: "::concat).orElse(""), pooled ? ", pooler: {}" : ""));
    }

    @Override
    public String name() {
        return "Mainstay";
    }

    @Override
    public Sandbox sandbox() {
        return sandbox;
    }

    @Override
    public Database database() {
        return pooled ? sandbox.database(NAME + "-pooler", NAME + "-app") : sandbox.database(NAME);
    }

    @Override
    public List<String> pods() {
        return sandbox.list("Pod", Names.CLUSTER + "=" + NAME + "," + Names.ROLE).stream()
                .map(pod -> pod.at("/metadata/name").asText())
                .toList();
    }

    @Override
    public String awaitHealthy() {
        String voters = "SELECT count(*) FROM pg_stat_replication WHERE state = 'streaming' AND sync_state = 'quorum'";
        return eventually()
                .alias("two voters that stream from Mainstay's primary")
                .until(
                        () -> sandbox.awaitReady("PostgresCluster", NAME)
                                .at("/status/primary")
                                .asText(),
                        primary -> sandbox.exec(primary, PodLayout.PSQL_COMMAND, "-Atc", voters)
                                .out()
                                .strip()
                                .equals("2"));
    }

    @Override
    public void switchOver() {
        sandbox.mainstay("switchover", NAME).orThrow();
    }

    /** The Service sends all of this machine's connections to one pooler, whose address the server sees. */
    String nodeOfPoolerInUse() {
        awaitHealthy();
        String address = database().sql("SELECT host(inet_client_addr())");
        return sandbox.list("Pod").stream()
                .filter(pod -> pod.at("/status/podIP").asText().equals(address))
                .map(pod -> pod.at("/spec/nodeName").asText())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No pooler has the address " + address));
    }

    void movePrimaryTo(String node) {
        if (!sandbox.nodeOf(awaitHealthy()).equals(node)) {
            String target = pods().stream()
                    .filter(pod -> sandbox.nodeOf(pod).equals(node))
                    .findFirst()
                    .orElseThrow(() -> new IllegalStateException("No instance runs on " + node));
            sandbox.mainstay("switchover", NAME, "--to", target).orThrow();
            eventually().until(this::awaitHealthy, target::equals);
        }
    }

    /** The settings that bear on speed, as NAME=VALUE, for the peer to run with. */
    List<String> settings() {
        String query = """
                SELECT name || '=' || setting FROM pg_settings WHERE setting <> '' AND name IN (
                  'shared_buffers', 'effective_cache_size', 'work_mem', 'maintenance_work_mem', 'max_connections',
                  'wal_buffers', 'wal_level', 'wal_compression', 'min_wal_size', 'max_wal_size', 'checkpoint_timeout',
                  'fsync', 'full_page_writes', 'synchronous_commit', 'hot_standby_feedback', 'track_io_timing',
                  'shared_preload_libraries')
                """;
        return sandbox.psql(awaitHealthy(), query).lines().toList();
    }

    @Override
    public void close() {
        sandbox.close();
    }
}
