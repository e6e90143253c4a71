package dev.mainstay.agent.backup;

import dev.mainstay.agent.sql.Session;
import java.sql.SQLException;

/**
 * Makes the restartpoint that a backup from a standby waits for. pgBackRest asks for one only once, when the standby has
 * replayed the start of the backup's checkpoint. A standby that lags has not replayed its end by then, and the next
 * restartpoint that comes by itself is too late for the backup.
 */
final class BackupRestartpoint {
    /** Lets {@link #AWAITED} see pgBackRest's queries, whatever the cluster's parameters say. */
    static final String OPTIONS = " -c track_activities=on";

    private static final String AWAITED = """
            select exists (select from pg_stat_activity
              where usename = current_user and application_name like 'pgBackRest%' and query like '%checkpoint_lsn%')""";

    private BackupRestartpoint() {}

    /** Until the standby has replayed another checkpoint, the command does nothing, so it may be repeated. */
    static void makeIfAwaited() throws SQLException {
        try (var session = new Session("postgres")) {
            if (session.row(AWAITED).flag(0)) {
                session.execute("checkpoint");
            }
        }
    }
}
