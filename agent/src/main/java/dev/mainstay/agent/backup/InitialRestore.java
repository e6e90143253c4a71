package dev.mainstay.agent.backup;

import dev.mainstay.agent.config.DesiredConfig;
import dev.mainstay.agent.sql.Session;
import dev.mainstay.agent.storage.DataVolume;
import dev.mainstay.agent.system.AgentPaths;
import dev.mainstay.agent.system.Disk;
import dev.mainstay.agent.system.Log;
import dev.mainstay.agent.system.PostgresBinaries;
import dev.mainstay.agent.system.Threads;
import dev.mainstay.wire.ClusterConfig;
import dev.mainstay.wire.WireJson;
import dev.mainstay.wire.backup.ArchiveReport.Restore;
import dev.mainstay.wire.backup.ArchiveReport.Stage;
import dev.mainstay.wire.backup.BackupConfig;
import dev.mainstay.wire.backup.BackupConfig.Restoring;
import dev.mainstay.wire.backup.RepositoryRole;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Makes a cluster's first data from a backup, in place of initdb.
 *
 * <p>It all happens in the incoming directory, which becomes the instance's data only once recovery has reached its
 * target and every check has passed. So nothing half-made, and nothing empty, can pass for restored.
 */
public final class InitialRestore {
    private static final Path REPORT = AgentPaths.VOLUME.resolve("restore.json");
    private static final long RETRY_AFTER = 10_000;

    private final PostgresBinaries programs;
    private final DataVolume volume;
    private final DesiredConfig desired;
    private final Restoring wanted;

    private InitialRestore(PostgresBinaries programs, DataVolume volume, DesiredConfig desired, Restoring wanted) {
        this.programs = programs;
        this.volume = volume;
        this.desired = desired;
        this.wanted = wanted;
    }

    /** Present if the cluster is to start from a backup. */
    public static Optional<InitialRestore> wanted(PostgresBinaries programs, DataVolume volume, DesiredConfig desired) {
        return Backups.config(desired)
                .map(BackupConfig::restoring)
                .map(wanted -> new InitialRestore(programs, volume, desired, wanted));
    }

    static Optional<Restore> report() throws IOException {
        return Disk.read(REPORT).map(json -> WireJson.read(Restore.class, json));
    }

    public void run() throws IOException, InterruptedException {
        volume.requireNoData("nothing is restored");
        try {
            restore();
        } catch (IOException | SQLException | IllegalArgumentException e) {
            tell(Restore.at(Stage.Failed, Log.describe(e), null));
            Thread.sleep(RETRY_AFTER);
            throw new IOException(Log.describe(e), e);
        }
    }

    private void restore() throws IOException, SQLException, InterruptedException {
        RestorePlan plan = RestorePlan.choose(
                new StoredArchives(wanted.source(), RepositoryRole.FIRST, false), wanted.target(), programs.major());
        String backup = plan.backup().name();
        String source = "backup " + backup + " of archive " + plan.inventory().archive();
        long began = Threads.now();
        // A failure stays on show while it is tried again, or a drill might never see it.
        if (report().filter(it -> it.stage() == Stage.Failed).isEmpty()) {
            tell(Restore.at(Stage.Restoring, "Restoring " + source, backup));
        }
        volume.clearIncoming();
        Disk.privateDirectory(volume.incoming());
        var repository = PgBackRest.ofEitherVersion(new BackrestConf("restore")
                .repository(wanted.source(), plan.inventory().archive(), false)
                .localInstance(volume.incoming())
                .asynchronous(RecoveryServer.SPOOL));
        repository.restore(backup);

        var evidence = new ArrayList<>(List.of("Restored " + source + ", with every file's checksum verified"));
        var warnings = new ArrayList<String>();
        long seconds;
        try (RecoveryServer recovery = RecoveryServer.run(
                programs,
                volume.incoming(),
                repository.conf(),
                plan,
                desired.config().parameters())) {
            seconds = Math.ceilDiv(Threads.now() - began, 1000);
            evidence.add(recovery.reached());
            plan.wal()
                    .overtaken()
                    .filter(_ -> plan.target().isEmpty())
                    .ifPresent(it -> warnings.add("WAL segment " + it.name()
                            + " had not reached the archive, so the later ones that had were not replayed"));
            try (var session = new Session(RecoveryServer.SOCKETS, "postgres")) {
                warnings.addAll(new RestoredCatalog(session)
                        .detach(desired.config().roles().stream()
                                .map(ClusterConfig.Role::name)
                                .toList()));
            }
            if (wanted.check() != null) {
                evidence.addAll(new DrillChecks(programs).check(wanted.check()));
            }
            recovery.shutDown();
        }
        tell(new Restore(Stage.Succeeded, "Restored from " + source, backup, seconds, evidence, warnings));
        volume.adoptIncoming();
    }

    private static void tell(Restore report) throws IOException {
        Log.info("restore: " + report.message());
        Disk.store(REPORT, WireJson.write(report));
    }
}
