package dev.mainstay.e2e;

import java.util.regex.Pattern;

/** A pod from which to run pgbench. */
public record PgbenchPod(Sandbox sandbox) {
    private static final String NAME = "pgbench";
    private static final Pattern RATE = Pattern.compile("tps = ([0-9.]+)");

    public static PgbenchPod start(Lab lab, Sandbox sandbox) {
        sandbox.runPod(NAME, lab.image("postgres-17"), "sleep", "infinity");
        return new PgbenchPod(sandbox);
    }

    /** pgbench over TLS, to which its options are yet to be added. */
    public Program against(Database database) {
        return sandbox.inPod(NAME)
                .with(
                        "env",
                        "PGSSLMODE=require",
                        "PGHOST=" + database.host(),
                        "PGDATABASE=" + database.name(),
                        "PGUSER=" + database.user(),
                        "PGPASSWORD=" + database.password(),
                        "pgbench");
    }

    /** The transactions a second in pgbench's report. */
    public static double rate(String report) {
        return RATE.matcher(report)
                .results()
                .mapToDouble(match -> Double.parseDouble(match.group(1)))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("pgbench gave no rate: " + report));
    }
}
