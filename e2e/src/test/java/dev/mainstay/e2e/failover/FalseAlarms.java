package dev.mainstay.e2e.failover;

import static dev.mainstay.e2e.Waits.eventually;
import static dev.mainstay.e2e.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.mainstay.e2e.Database;
import dev.mainstay.e2e.PgbenchPod;
import dev.mainstay.e2e.Program;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Troubles during which nothing may be promoted and nothing may restart. */
record FalseAlarms(Subject cluster) {
    /** Longer than both the silence that starts an election and that after which a primary fences itself. */
    private static final Duration LONG_ENOUGH = Duration.ofSeconds(7);

    void apiServerDown(Duration outage) {
        cluster.losesNothing(
                "API server down",
                ledger -> undisturbed(cluster.pods(), () -> {
                    cluster.faults().stopApiServer();
                    for (long end = System.nanoTime() + outage.toNanos(); System.nanoTime() - end < 0; ) {
                        ledger.awaitWriting();
                    }
                    cluster.faults().startApiServer();
                    // A primary that finds the API server later than its standbys must not take that for a reason to
                    // hand over.
                    throughout(
                            Duration.ofSeconds(12),
                            () -> assertThat(cluster.lease().electing()).isFalse());
                }));
    }

    void standbyDies() {
        cluster.losesNothing("standby dead", ledger -> {
            List<String> pods = cluster.pods();
            String node = cluster.sandbox().nodeOf(pods.getLast());
            undisturbed(pods.subList(0, 2), () -> {
                cluster.faults().cut(node);
                ledger.awaitWriting();
                eventually()
                        .untilAsserted(
                                () -> assertThat(cluster.lease().voters()).containsExactly(pods.get(1)));
                cluster.faults().heal(node);
                cluster.awaitHealthy();
            });
        });
    }

    void connectionsExhausted() throws SQLException {
        cluster.awaitHealthy();
        Database database = cluster.database();
        var hoard = new ArrayList<Connection>();
        try {
            undisturbed(cluster.pods(), () -> {
                assertThatThrownBy(() -> {
                            while (hoard.size() < 1_000) {
                                hoard.add(database.connect());
                            }
                        })
                        .isInstanceOfSatisfying(
                                SQLException.class,
                                e -> assertThat(e.getSQLState()).isEqualTo("53300"));
                throughout(
                        LONG_ENOUGH,
                        () -> assertThat(cluster.lease().electing()).isFalse());
            });
        } finally {
            for (Connection connection : hoard) {
                connection.close();
            }
        }
    }

    void saturated(Duration period) {
        cluster.awaitHealthy();
        Program pgbench = PgbenchPod.start(cluster.lab(), cluster.sandbox()).against(cluster.database());
        undisturbed(cluster.pods(), () -> {
            pgbench.run("--initialize", "--scale=20", "--quiet").orThrow();
            String clients =
                    Integer.toString(Math.min(80, 16 * Runtime.getRuntime().availableProcessors()));
            System.out.println(pgbench.lasting(period)
                    .run("--client=" + clients, "--jobs=4", "--time=" + period.toSeconds())
                    .orThrow());
        });
    }

    private void undisturbed(List<String> pods, Runnable trouble) {
        List<Object> before = cluster.lifeSigns(pods);
        trouble.run();
        assertThat(cluster.lifeSigns(pods)).as("the term and the process ids").isEqualTo(before);
    }
}
