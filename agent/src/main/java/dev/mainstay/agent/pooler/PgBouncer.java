package dev.mainstay.agent.pooler;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.mainstay.agent.system.AgentPaths;
import dev.mainstay.agent.system.Log;
import dev.mainstay.agent.system.Threads;
import dev.mainstay.wire.PoolerConfig;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A PgBouncer process. The pod ends when it does. */
final class PgBouncer implements PauseControl.Pool {
    private static final String HOME = "/opt/mainstay/pgbouncer";
    private static final long LOGINS_END_WITHIN = 2_000;
    private static final Pattern LOG_LINE = Pattern.compile(".*? \\[\\d+] ([A-Z]+) (.*)");

    private final Process process;
    private final PgBouncerConsole console;
    private String poolSize;
    private String firstError = "";

    /** Starts it, paused. */
    PgBouncer(int port, String poolSize) throws IOException, InterruptedException {
        this.poolSize = poolSize;
        process = new ProcessBuilder(
                        HOME + "/loader",
                        "--library-path",
                        HOME,
                        HOME + "/pgbouncer",
                        PgBouncerConf.file(port).toString())
                .redirectErrorStream(true)
                .start();
        Threads.start("pgbouncer", () -> {
            process.inputReader(UTF_8).lines().forEach(this::log);
            Log.warn("PgBouncer ended with status " + process.waitFor() + ". " + firstError);
            Runtime.getRuntime().halt(1);
        });
        console = awaitConsole(port);
        pause();
    }

    synchronized void reload(String newPoolSize) throws IOException, InterruptedException {
        poolSize = newPoolSize;
        stopLogins();
        console.ask("RELOAD");
    }

    @Override
    public synchronized void pause() throws IOException, InterruptedException {
        stopLogins();
        pauseAtOnce();
    }

    @Override
    public synchronized void pauseAtOnce() throws IOException, InterruptedException {
        // The PAUSE command would occupy the console until the last transaction has ended.
        new ProcessBuilder("kill", "-USR1", Long.toString(process.pid()))
                .start()
                .waitFor();
        while (!paused()) {
            Thread.sleep(2);
        }
        console.ask("SET " + PoolerConfig.POOL_SIZE + " = " + poolSize);
    }

    @Override
    public synchronized boolean busy() throws IOException {
        return anyPoolHas("sv_active");
    }

    @Override
    public synchronized void forgetServer() throws IOException {
        for (Map<String, String> client : console.ask("SHOW CLIENTS")) {
            if (!client.getOrDefault("link", "").isEmpty()) {
                try {
                    console.ask("KILL_CLIENT " + client.get("id"));
                } catch (IOException expected) {
                    // It has left meanwhile.
                }
            }
        }
        reconnect();
    }

    /** Closes each server connection once its transaction has ended. */
    synchronized void reconnect() throws IOException {
        console.ask("RECONNECT");
    }

    @Override
    public synchronized void resume() throws IOException {
        console.ask("RESUME");
    }

    synchronized List<Map<String, String>> show(String command) throws IOException {
        return console.ask(command);
    }

    synchronized boolean hasClients() throws IOException {
        return anyPoolHas("cl_active") || anyPoolHas("cl_waiting");
    }

    /** Lets open transactions end, until the deadline. */
    synchronized void drain(long deadline) throws IOException, InterruptedException {
        pause();
        while (busy() && Threads.now() < deadline) {
            Thread.sleep(20);
        }
    }

    /**
     * A pause or a reload cuts off a login to the server that is under way. PgBouncer takes that for a failure, and
     * turns clients away until the next login succeeds. A pool that is over its size begins none.
     */
    private void stopLogins() throws IOException, InterruptedException {
        console.ask("SET " + PoolerConfig.POOL_SIZE + " = 1");
        for (long deadline = Threads.now() + LOGINS_END_WITHIN; anyPoolHas("sv_login") && Threads.now() < deadline; ) {
            Thread.sleep(5);
        }
    }

    private boolean anyPoolHas(String column) throws IOException {
        return console.ask("SHOW POOLS").stream()
                .anyMatch(pool ->
                        !PgBouncerConsole.DATABASE.equals(pool.get("database")) && !"0".equals(pool.get(column)));
    }

    private boolean paused() throws IOException {
        return console.ask("SHOW STATE").contains(Map.of("key", "paused", "value", "yes"));
    }

    private static PgBouncerConsole awaitConsole(int port) throws InterruptedException {
        while (true) {
            try {
                return new PgBouncerConsole(AgentPaths.SOCKETS.resolve(".s.PGSQL." + port));
            } catch (IOException notYet) {
                Thread.sleep(50);
            }
        }
    }

    private void log(String text) {
        var line = LOG_LINE.matcher(text);
        boolean parsed = line.matches();
        String level = switch (parsed ? line.group(1) : "") {
            case "ERROR", "FATAL" -> "error";
            case "WARNING" -> "warn";
            default -> "info";
        };
        String message = parsed ? line.group(2) : text;
        firstError = !level.equals("error") ? "" : firstError.isEmpty() ? message : firstError;
        Log.write("pgbouncer", level, message, Map.of());
    }
}
