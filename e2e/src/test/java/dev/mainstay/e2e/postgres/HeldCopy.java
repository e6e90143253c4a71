package dev.mainstay.e2e.postgres;

import static dev.mainstay.e2e.Waits.eventually;

import dev.mainstay.e2e.Sandbox;
import dev.mainstay.wire.PodLayout;

/** The primary of an upgrade's copy, on which a lock holds the cutover at a chosen step. */
record HeldCopy(Sandbox sandbox, String pod) {
    private static final String SLEEPERS = " FROM pg_stat_activity WHERE wait_event = 'PgSleep'";

    /** The source still serves at this step. */
    void holdVerification() {
        hold("LOCK accounts");
    }

    /** Sequences are carried over while the source is closed. */
    void holdCatchUp() {
        hold("ALTER SEQUENCE unused CACHE 1");
    }

    void release() {
        eventually().untilAsserted(() -> sql("SELECT pg_terminate_backend(pid)" + SLEEPERS));
    }

    void awaitFollowing() {
        awaitStage("Following");
    }

    void awaitCutover() {
        awaitStage("Closing");
    }

    private void awaitStage(String stage) {
        eventually().until(() -> sql("SELECT setconfig FROM pg_db_role_setting"), note -> note.contains(stage));
    }

    /** Leaves a transaction open, with the statement's locks. */
    private void hold(String statement) {
        eventually().until(() -> sql("SELECT count(*)" + SLEEPERS), "0"::equals);
        String script = "BEGIN; " + statement + "; SELECT pg_sleep(600)";
        Thread.ofVirtual().start(() -> sandbox.exec(pod, PodLayout.PSQL_COMMAND, "-d", "app", "-c", script));
        eventually().until(() -> sql("SELECT count(*)" + SLEEPERS), "1"::equals);
    }

    private String sql(String statement) {
        return sandbox.psql(pod, statement);
    }
}
