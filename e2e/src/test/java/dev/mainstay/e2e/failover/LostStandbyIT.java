package dev.mainstay.e2e.failover;

import static dev.mainstay.e2e.Waits.eventually;
import static dev.mainstay.e2e.failover.Subject.KIND;
import static dev.mainstay.e2e.failover.Subject.NAME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.e2e.Disruptive;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Sandbox;
import org.junit.jupiter.api.Test;

/** A standby whose node goes silent while the primary writes more WAL than a slot may keep. */
@Disruptive
class LostStandbyIT {
    /**
     * To give up the slot, a checkpoint ends its WAL sender and waits for that. The sender first writes its error to a
     * socket that is full.
     */
    @Test
    void holdsUpNoCheckpointAndVotesAgainAfterwards(Lab lab, Sandbox sandbox) {
        Subject cluster = Subject.create(lab, sandbox);
        // The long time-out keeps the sender alive until the checkpoint, on a slow machine too.
        cluster.patch("""
                {"parameters": {"max_slot_wal_keep_size": "32MB", "wal_keep_size": "0", "wal_sender_timeout": "10min"}}""");
        sandbox.awaitReady(KIND, NAME);
        cluster.awaitHealthy();
        String primary = cluster.primary();
        String standby = cluster.pods().getLast();
        String node = sandbox.nodeOf(standby);
        cluster.sql(primary, "create table written (n int)");

        cluster.faults().cut(node);
        for (int segment = 0; segment < 8; segment++) {
            cluster.sql(primary, "insert into written values (1); select pg_switch_wal()");
        }
        cluster.sql(primary, "set statement_timeout = '80s'; checkpoint");
        assertThat(cluster.sql(primary, "select count(*) from pg_replication_slots where active"))
                .isEqualTo("1");

        cluster.faults().heal(node);
        eventually().until(() -> cluster.sql(standby, "select count(*) from written"), "8"::equals);
        cluster.awaitHealthy();
    }
}
