package dev.mainstay.e2e.postgres;

import dev.mainstay.e2e.Database;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.PgbenchPod;
import dev.mainstay.e2e.Program;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.Waits;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;

/** The source's pgbench rate and the lag, with a replica cluster and with a plain streaming standby at the same distance. */
final class ReplicaLag {
    private static final int ROUNDS = 3;
    private static final String SECONDS = "20";
    private static final String LAG = "SELECT extract(epoch FROM clock_timestamp() - pg_last_xact_replay_timestamp())";
    private static final String COPY = """
            export PGPASSWORD=plain
            pg_basebackup -h "$1" -U plain -D /tmp/data -R -c fast -C -S plain
            echo "listen_addresses = '*'" >/tmp/data/postgresql.conf
            echo "unix_socket_directories = '/tmp'" >>/tmp/data/postgresql.conf
            echo "max_connections = 500" >>/tmp/data/postgresql.conf
            echo "max_worker_processes = 64" >>/tmp/data/postgresql.conf
            echo "max_wal_senders = 20" >>/tmp/data/postgresql.conf
            echo "host all all all scram-sha-256" >/tmp/data/pg_hba.conf""";

    private record Run(double rate, double worstLag) {}

    private ReplicaLag() {}

    static void measure(Lab near, Lab far) throws SQLException {
        try (Sandbox here = near.sandbox("lag-east");
                Sandbox there = far.sandbox("lag-west")) {
            Site source = Site.source(
                    near, here, "version: '17', replicas: 3, hba: ['hostssl replication plain all scram-sha-256']");
            source.db().awaitReady();
            source.db().asSuperuser("CREATE ROLE plain LOGIN REPLICATION PASSWORD 'plain'");
            Program pgbench = PgbenchPod.start(near, here).against(source.database());
            pgbench.run("--initialize", "--init-steps=dtGp", "--scale=10", "--quiet")
                    .orThrow();
            Site replica = source.replica(far, there, "", "version: '17', replicas: 1");
            replica.awaitRole("Replica");
            there.runPod("plain", far.image("postgres-17"), "sleep", "infinity");
            there.exec("plain", "sh", "-ec", COPY, "-", source.address()).orThrow();
            there.kubectl("label", "pod", "plain", "app=plain").orThrow();
            there.kubectl("expose", "pod", "plain", "--port=5432").orThrow();
            String plain = there.get("Service", "plain").at("/spec/clusterIP").asText();

            double ours = 0;
            double theirs = 0;
            for (int round = 1; round <= ROUNDS; round++) {
                Run mainstay = run(pgbench, source, replica.address());
                replica.db().patch("stopped: true");
                replica.db().awaitReason("Stopped");
                there.exec("plain", "pg_ctl", "start", "-D", "/tmp/data", "-l", "/tmp/log")
                        .orThrow();
                Run peer = run(pgbench, source, plain);
                there.exec("plain", "pg_ctl", "stop", "-D", "/tmp/data").orThrow();
                replica.db().change("stopped: false");
                System.out.printf(
                        "lag, round %d: Mainstay %.0f tps, worst lag %.2f s; plain standby %.0f tps, worst lag %.2f s%n",
                        round, mainstay.rate, mainstay.worstLag, peer.rate, peer.worstLag);
                ours += mainstay.rate;
                theirs += peer.rate;
            }
            System.out.printf("lag: the source keeps %.0f%% of its rate with a plain standby%n", 100 * ours / theirs);
        }
    }

    /** The two labs share a clock, and pgbench commits all the time, so the age of the last replayed commit is the lag. */
    private static Run run(Program pgbench, Site source, String standby) throws SQLException {
        Database database = source.database();
        try (Connection connection = Waits.eventually()
                .until(
                        () -> DriverManager.getConnection(
                                "jdbc:postgresql://" + standby + "/app", database.user(), database.password()),
                        _ -> true)) {
            String written = database.sql("SELECT pg_current_wal_lsn()");
            Waits.eventually()
                    .until(() -> number(connection, "SELECT pg_last_wal_replay_lsn() - '" + written + "'") >= 0);
            source.db().asSuperuser("CHECKPOINT");
            double before = number(connection, "SELECT count(*) FROM pgbench_history");
            var report =
                    CompletableFuture.supplyAsync(() -> pgbench.run("--no-vacuum", "--client=4", "--time=" + SECONDS)
                            .orThrow());
            Waits.eventually().until(() -> number(connection, "SELECT count(*) FROM pgbench_history") > before);
            var lags = new ArrayList<Double>();
            Waits.eventually()
                    .pollInterval(Duration.ofMillis(200))
                    .until(() -> lags.add(number(connection, LAG)) && report.isDone());
            // The last samples are from after pgbench had stopped committing.
            double worst = Collections.max(lags.subList(0, lags.size() - 2));
            return new Run(PgbenchPod.rate(report.join()), worst);
        }
    }

    private static double number(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            row.next();
            return row.getDouble(1);
        }
    }
}
