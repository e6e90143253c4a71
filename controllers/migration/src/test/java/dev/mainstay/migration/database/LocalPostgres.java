package dev.mainstay.migration.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.postgresql.ds.PGSimpleDataSource;

/** A real PostgreSQL on loopback, which trusts every role and has no TLS. */
record LocalPostgres(Path home, int port) {
    private static final Path PROGRAMS =
            Path.of(System.getenv().getOrDefault("LAB_TOOLS", "/var/cache/lab-tools"), "postgresql/17/bin");

    static LocalPostgres create(Path home) throws IOException, InterruptedException {
        assumeTrue(Files.isDirectory(PROGRAMS), PROGRAMS + " is missing; dev/test installs it");
        Files.setPosixFilePermissions(home, PosixFilePermissions.fromString("rwxrwxrwx"));
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            var server = new LocalPostgres(home, free.getLocalPort());
            server.run("initdb", "--username=postgres", "--auth=trust", "--no-sync", "--locale=C");
            return server;
        }
    }

    void start() throws IOException, InterruptedException {
        run("pg_ctl", "start", "--log=log", "--options=-F -h 127.0.0.1 -k '' -p " + port);
    }

    void startAsStandby() throws IOException, InterruptedException {
        Files.createFile(home.resolve("data/standby.signal"));
        start();
    }

    void promote() throws IOException, InterruptedException {
        run("pg_ctl", "promote");
    }

    void stop() throws IOException, InterruptedException {
        run("pg_ctl", "stop", "--mode=immediate");
    }

    PGSimpleDataSource as(String user) {
        var source = new PGSimpleDataSource();
        source.setURL("jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=" + user);
        return source;
    }

    /** PostgreSQL refuses to run as root. */
    private void run(String program, String... arguments) throws IOException, InterruptedException {
        var command = new ArrayList<String>(
                System.getProperty("user.name").equals("root")
                        ? List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups")
                        : List.of());
        command.addAll(List.of(PROGRAMS.resolve(program).toString(), "--pgdata=data"));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }
}
