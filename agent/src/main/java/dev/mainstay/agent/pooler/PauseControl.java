package dev.mainstay.agent.pooler;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets clients through only while the pooler reaches the primary that the -rw Service selects, and nobody holds the poolers.
 * At all other times they wait.
 */
final class PauseControl {
    private static final long WHILE_HELD = 20;

    /** A server that accepts writes, on one session. */
    interface Server extends AutoCloseable {
        String instance();

        /** Differs after a restart. */
        String life();

        /** One of the {@link PauseSessions}. */
        void show(String sign) throws SQLException;

        boolean held() throws SQLException;

        /** Returns when a hold may have begun, and in time to renew the session. */
        void awaitNews() throws SQLException;

        /** From any thread. */
        @Override
        void close();
    }

    /** The clients' connections to the server. */
    interface Pool {
        /** Open transactions go on, and new ones wait. */
        void pause() throws IOException, InterruptedException;

        /** The same, without waiting for logins to a server that may never answer them. */
        void pauseAtOnce() throws IOException, InterruptedException;

        boolean busy() throws IOException;

        /** Ends the clients that are still tied to a server, and forgets what that server said of itself. */
        void forgetServer() throws IOException;

        void resume() throws IOException;
    }

    private final Pool pool;
    private final Supplier<Optional<String>> selection;
    private volatile @Nullable Server attended;
    private volatile @Nullable Server deposed;
    private volatile boolean hasOpened;
    private String lastLife = "";

    /** The pool starts paused. The selection is empty when it cannot be read, and then any primary will do. */
    PauseControl(Pool pool, Supplier<Optional<String>> selection) {
        this.pool = pool;
        this.selection = selection;
    }

    boolean hasOpened() {
        return hasOpened;
    }

    /** A primary that has lost power closes no connection, so its successor's selection is the first sign of that. */
    void selected(String instance) {
        Server current = attended;
        if (current != null && !current.instance().equals(instance)) {
            deposed = current;
            current.close();
        }
    }

    /**
     * Returns, with the pool paused, when a hold has ended. A new session must then find the primary, since a server
     * that shuts down ends its sessions in any order, and may end the holder's first.
     */
    void attend(Server server, Runnable opened) throws SQLException, IOException, InterruptedException {
        attended = server;
        try {
            server.show(PauseSessions.OPEN);
            // In this order: whoever moves the Service does so before releasing the hold.
            if (!server.held()) {
                requireSelected(server);
                serve(server, opened);
            }
            attended = null;
            while (pool.busy() && server.held()) {
                Thread.sleep(WHILE_HELD);
            }
            server.show(PauseSessions.PAUSED);
            while (server.held()) {
                Thread.sleep(WHILE_HELD);
            }
        } finally {
            attended = null;
        }
    }

    private void requireSelected(Server server) throws SQLException {
        String selected = selection.get().orElse(server.instance());
        if (!selected.equals(server.instance())) {
            throw new SQLException("it selects " + selected + ", but still leads to " + server.instance());
        }
    }

    private void serve(Server server, Runnable opened) throws SQLException, IOException, InterruptedException {
        if (!server.life().equals(lastLife)) {
            pool.forgetServer();
            lastLife = server.life();
        }
        pool.resume();
        try {
            hasOpened = true;
            opened.run();
            do {
                server.awaitNews();
            } while (!server.held());
        } finally {
            if (server.equals(deposed)) {
                pool.pauseAtOnce();
            } else {
                pool.pause();
            }
        }
    }
}
