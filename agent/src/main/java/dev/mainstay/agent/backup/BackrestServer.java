package dev.mainstay.agent.backup;

import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps pgBackRest's TLS server running with the current certificate. */
final class BackrestServer {
    private @Nullable Process process;

    /** A connection that is open outlives a restart, since each has a process of its own. */
    void keep(BackrestConf conf, Map<String, String> variables) throws IOException, InterruptedException {
        if (conf.write()) {
            stop();
        }
        if (process == null || !process.isAlive()) {
            process = new PgBackRest(conf).serve(variables);
        }
    }

    boolean hasClients() {
        return process != null && process.children().findAny().isPresent();
    }

    void stop() throws InterruptedException {
        if (process != null) {
            process.destroyForcibly().waitFor();
            process = null;
        }
    }
}
