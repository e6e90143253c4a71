package dev.mainstay.e2e;

import static dev.mainstay.e2e.Waits.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Runs dev/ledger, which commits numbered rows through a fault and then looks for each one that was acknowledged. */
public final class Ledger implements AutoCloseable {
    /**
     * What the ledger saw.
     *
     * @param acknowledged all commits, those on held sessions included
     * @param outage the longest time without a commit through the Service
     * @param recovered whether commits were being acknowledged at the end
     */
    public record Report(
            String table,
            long acknowledged,
            long acknowledgedOnHeldSessions,
            long lost,
            Duration outage,
            boolean recovered) {}

    private final Process process;

    private Ledger(Process process) {
        this.process = process;
    }

    /** Returns once commits are flowing. */
    public static Ledger start(Database database) {
        return start(database, Map.of());
    }

    /** The same at a slower pace, for a test that shares the machine and does not measure the outage. */
    public static Ledger startGently(Database database) {
        return start(database, Map.of("LEDGER_GENTLE", "true"));
    }

    /** Writes to the first of these addresses that takes writes. They must share the database's password. */
    public static Ledger startAcross(Database database, List<String> addresses) {
        String all = String.join(",", addresses);
        return start(
                database,
                Map.of(
                        "PGHOST",
                        all,
                        "PGHOSTADDR",
                        all,
                        "PGSSLMODE",
                        "require",
                        "PGSSLROOTCERT",
                        "",
                        "PGTARGETSESSIONATTRS",
                        "read-write"));
    }

    private static Ledger start(Database database, Map<String, String> overrides) {
        var builder = new ProcessBuilder(Lab.CHECKOUT.resolve("dev/ledger").toString()).redirectError(Redirect.INHERIT);
        Map<String, String> environment = builder.environment();

        URI server = URI.create("//" + database.host());
        environment.put("PGHOST", server.getHost());
        environment.put("PGPORT", String.valueOf(server.getPort() < 0 ? 5432 : server.getPort()));
        // Resolved once, so that an outage is the database's and never that of DNS.
        if (!overrides.containsKey("PGHOSTADDR")) {
            environment.put("PGHOSTADDR", eventually().until(() -> address(server.getHost()), _ -> true));
        }
        environment.put("PGDATABASE", database.name());
        environment.put("PGUSER", database.user());
        environment.put("PGPASSWORD", database.password());
        environment.put("PGSSLMODE", database.sslMode());
        database.authority().ifPresent(file -> environment.put("PGSSLROOTCERT", file.toString()));
        environment.putAll(overrides);
        try {
            var ledger = new Ledger(builder.start());
            ledger.awaitWriting();
            return ledger;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String address(String host) throws IOException {
        return InetAddress.getAllByName(host)[0].getHostAddress();
    }

    /**
     * Opens a session straight to the pod from its own node, so that cutting the node leaves it connected. Whatever
     * the pod acknowledges on it must survive too; it does not count towards the outage.
     */
    public void holdSessionOn(Sandbox sandbox, String pod) {
        String address = sandbox.get("Pod", pod).requiredAt("/status/podIP").asText();
        ask("hold %s-%s %s".formatted(System.getenv("LAB_NAME"), sandbox.nodeOf(pod), address));
    }

    /** Waits until commits that began after this call have flowed through the Service for a second. */
    public void awaitWriting() {
        ask("mark");
        eventually()
                .alias("commits through the Service")
                .failFast("the ledger ended", () -> !process.isAlive())
                .until(this::isWriting);
    }

    /** Whether commits have flowed through the Service for the last second. */
    public boolean isWriting() {
        return ask("steady").path("steady").asBoolean();
    }

    /** Stops writing, waits for a primary, and checks every acknowledged row against it. */
    public Report stop() {
        try {
            process.outputWriter(StandardCharsets.UTF_8).close();
            JsonNode result = reply();
            return new Report(
                    result.required("table").asText(),
                    result.required("acknowledged").asLong(),
                    result.required("acknowledged_on_held_sessions").asLong(),
                    result.required("lost").asLong(),
                    Duration.ofMillis(
                            Math.round(result.required("outage_seconds").asDouble() * 1000)),
                    result.required("recovered").asBoolean());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized JsonNode ask(String command) {
        try {
            process.outputWriter(StandardCharsets.UTF_8)
                    .append(command)
                    .append('\n')
                    .flush();
            return reply();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private JsonNode reply() throws IOException {
        String line = process.inputReader(StandardCharsets.UTF_8).readLine();
        if (line == null) {
            throw new IllegalStateException("The ledger ended early; its error is above.");
        }
        JsonNode reply = TestJson.parse(line);
        if (reply.has("error")) {
            throw new IllegalStateException("The ledger: " + reply.path("error").asText());
        }
        return reply;
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
