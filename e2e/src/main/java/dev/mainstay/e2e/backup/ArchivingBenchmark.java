package dev.mainstay.e2e.backup;

import dev.mainstay.cli.support.Table;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.Waits;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** Times how long a backlog of WAL takes to reach a distant S3 store, pushed in parallel and one segment at a time. */
public final class ArchivingBenchmark implements Callable<Integer> {
    private static final String PRIMARY = "db-1-0";
    private static final double LEAST_SPEEDUP = 4;

    private static final String PARALLEL = "/mainstay/bin/archive";

    /** What the first release's archive_command runs. */
    private static final String ONE_AT_A_TIME =
            "/mainstay/bin/pgbackrest --config=/run/mainstay/backup/archive/pgbackrest.conf --stanza=db --no-archive-async archive-push";

    /** Does what PostgreSQL's archiver does, while that is frozen. It prints the number of files and the milliseconds. */
    private static final String ARCHIVER = """
            set -e
            cd /var/lib/mainstay/data
            files=0 start=$(date +%s%3N)
            for ready in pg_wal/archive_status/*.ready; do
              name=${ready##*/}
              $1 "pg_wal/${name%.ready}"
              mv "$ready" "${ready%.ready}.done"
              files=$((files + 1))
            done
            echo "$files $(($(date +%s%3N) - start))"
            """;

    private static final String SIGNAL_ARCHIVER =
            "kill -s $1 $(grep -l '^postgres: .*archive[r]' /proc/[0-9]*/cmdline | cut -d/ -f3)";

    @Option(names = "--rounds")
    private int rounds = 2;

    @Option(names = "--segments", description = "How many wait in each backlog.")
    private int segments = 40;

    @Option(names = "--delay", description = "The round trip to the store, in milliseconds.")
    private int delay = 50;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new ArchivingBenchmark()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        try (Sandbox sandbox = Lab.get().sandbox("bench-archiving")) {
            S3Server.start(Lab.get(), sandbox).grant(sandbox, "right", "unused");
            try (var proxy = new DelayingProxy("store." + sandbox.name() + ".svc", 8443, Duration.ofMillis(delay))) {
                sandbox.apply("""
                        {apiVersion: mainstay.dev/v1, kind: PostgresCluster, metadata: {name: db}, spec: {version: '17', replicas: 1,
                          storage: {size: 4Gi}, policy: {Backup: Never},
                          backup: {s3: {endpoint: '%s', bucket: backups, pathStyle: true, credentialsSecret: s3, caSecret: s3}}}}""".formatted(proxy.endpoint()));
                sandbox.awaitReady("PostgresCluster", "db");
                sql(sandbox, "CREATE TABLE filler (id bigint, note text); SELECT pg_switch_wal()");
                Waits.eventually()
                        .until(() -> !sql(sandbox, "SELECT string_agg(name, ' ') FROM pg_ls_archive_statusdir()")
                                .contains(".ready"));
                sandbox.exec(PRIMARY, "sh", "-c", SIGNAL_ARCHIVER, "sh", "STOP").orThrow();
                return compare(sandbox) >= LEAST_SPEEDUP ? 0 : 1;
            }
        }
    }

    /** Returns the lowest speedup. The two take turns at going first. */
    private double compare(Sandbox sandbox) {
        var table = new Table("ROUND", "PARALLEL", "ONE AT A TIME", "SPEEDUP");
        double lowest = Double.MAX_VALUE;
        for (int round = 1; round <= rounds; round++) {
            boolean parallelFirst = round % 2 == 1;
            double first = millisPerSegment(sandbox, parallelFirst ? PARALLEL : ONE_AT_A_TIME);
            double second = millisPerSegment(sandbox, parallelFirst ? ONE_AT_A_TIME : PARALLEL);
            double parallel = parallelFirst ? first : second;
            double serial = parallelFirst ? second : first;
            table.row(
                    round,
                    "%.0f ms".formatted(parallel),
                    "%.0f ms".formatted(serial),
                    "%.1f".formatted(serial / parallel));
            lowest = Math.min(lowest, serial / parallel);
        }
        System.out.print(table);
        return lowest;
    }

    private double millisPerSegment(Sandbox sandbox, String command) {
        sql(sandbox, """
                TRUNCATE filler;
                DO $$ DECLARE start pg_lsn := pg_current_wal_insert_lsn(); BEGIN
                  WHILE pg_current_wal_insert_lsn() - start < %d * 2 ^ 24 LOOP
                    INSERT INTO filler SELECT i, repeat(md5(i::text), 8) FROM generate_series(1, 10000) i;
                  END LOOP;
                END $$""".formatted(segments));
        String[] result = sandbox.exec(PRIMARY, "sh", "-c", ARCHIVER, "sh", command)
                .orThrow()
                .strip()
                .split(" ", 2);
        return Double.parseDouble(result[1]) / Integer.parseInt(result[0]);
    }

    private static String sql(Sandbox sandbox, String statements) {
        return sandbox.psql(PRIMARY, statements);
    }
}
