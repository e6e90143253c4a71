package dev.mainstay.agent.postgres;

import dev.mainstay.agent.sql.Session;
import dev.mainstay.agent.storage.DataVolume;
import dev.mainstay.agent.system.PostgresBinaries;
import dev.mainstay.wire.AgentSecret;
import java.io.IOException;
import java.util.List;

/** The three ways in which an instance gets its data. Each ends with a new identity. */
record DataInitialization(PostgresBinaries programs, DataVolume volume) {
    /** Besides replicating, the role may do what pg_rewind needs. */
    private static final String REPLICATION_ROLE = """
            create role %1$s login replication in role pg_checkpoint
            grant execute on function pg_ls_dir(text, boolean, boolean), pg_stat_file(text, boolean) to %1$s
            grant execute on function pg_read_binary_file(text), pg_read_binary_file(text, bigint, bigint, boolean) to %1$s
            """.formatted(AgentSecret.PEER_NAME);

    void initialize(List<String> localeOptions) throws IOException, InterruptedException {
        volume.requireNoData("initdb is not run");
        volume.clearIncoming();
        String directory = volume.incoming().toString();
        programs.initdb(volume.incoming(), localeOptions);
        var single = List.of("--single", "-D", directory, "-c", "exit_on_error=on", "postgres");
        PostgresBinaries.require(PostgresBinaries.asAnyUser(programs.command("postgres", single)), REPLICATION_ROLE);
        volume.adoptIncoming();
    }

    void copy(String address, boolean keepOld) throws IOException, InterruptedException {
        volume.clearIncoming();
        if (!keepOld) {
            volume.eraseData();
        }
        remote(programs.baseBackup(
                Replication.connection(address, "copying"), volume.incoming(), Replication.slot(volume.instance())));
        volume.adoptIncoming();
    }

    /** If pg_rewind fails, the data has no mark, and a copy follows. */
    void rewind(String address) throws IOException, InterruptedException {
        String source = Replication.connection(address, "rewinding");
        // Until its first checkpoint, a new primary's control file shows the old timeline.
        remote("psql", "--dbname=" + source, "--no-psqlrc", "--no-password", "--quiet", "--command=checkpoint");
        volume.eraseMark();
        remote("pg_rewind", "--source-server=" + source, "--target-pgdata=" + volume.data(), "--no-ensure-shutdown");
        volume.markAnew();
    }

    private void remote(String program, String... arguments) throws IOException, InterruptedException {
        remote(programs.command(program, List.of(arguments)));
    }

    private void remote(ProcessBuilder command) throws IOException, InterruptedException {
        command.environment().put("PGOPTIONS", Session.options(programs.major()));
        PostgresBinaries.require(command, "");
    }
}
