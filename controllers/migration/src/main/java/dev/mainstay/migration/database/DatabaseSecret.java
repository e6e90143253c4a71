package dev.mainstay.migration.database;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * The way into a database: a mounted Secret that is shaped like a cluster's -app one.
 *
 * @param database in place of the Secret's
 */
public record DatabaseSecret(Path secret, Optional<String> database) {
    public static final String MOUNT = "/var/run/mainstay/database";

    /** As PGOPTIONS takes them. With the second, a statement ends when its pod does, and lets go of its locks. */
    public static String options(long lockTimeoutMillis) {
        return "-c lock_timeout=" + lockTimeoutMillis + " -c client_connection_check_interval=1000";
    }

    public PGSimpleDataSource source() {
        return configure(new PGSimpleDataSource());
    }

    /** After a switchover, a node's kube-proxy may still lead to the former primary, which is now a standby. */
    PGSimpleDataSource primary() {
        return configure(new PrimaryDataSource());
    }

    /** The files are read anew each time, so a password or CA that has changed is picked up. */
    private PGSimpleDataSource configure(PGSimpleDataSource source) {
        source.setServerNames(new String[] {entry("host")});
        source.setPortNumbers(new int[] {Integer.parseInt(entry("port"))});
        source.setDatabaseName(database.orElseGet(() -> entry("dbname")));
        source.setUser(entry("username"));
        source.setPassword(entry("password"));
        Path authority = secret.resolve("ca.crt");
        boolean verifiable = authority.toFile().length() > 0;
        source.setSslMode(requireNonNullElse(System.getenv("PGSSLMODE"), verifiable ? "verify-full" : "require"));
        source.setSslRootCert(authority.toString());
        source.setConnectTimeout(5);
        source.setTcpKeepAlive(true);
        source.setApplicationName("mainstay-migration");
        return source;
    }

    private String entry(String key) {
        try {
            return Files.readString(secret.resolve(key));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
