package dev.mainstay.migration.database;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.mainstay.api.migration.SqlSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.OffsetDateTime;
import java.util.Optional;
import org.postgresql.ds.PGSimpleDataSource;

/** The program of a migration's own pods. It knows nothing of Kubernetes but the termination message. */
public final class Main {
    private static final Path TERMINATION_MESSAGE = Path.of("/dev/termination-log");
    private static final int CONNECTION_ATTEMPTS = 60;

    private Main() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        MigrationTask task = new ObjectMapper().readValue(arguments[0], MigrationTask.class);
        MigrationReport report = run(task);
        System.out.println(report.json());
        Files.writeString(TERMINATION_MESSAGE, report.json());
        System.exit(report.failure() == null ? 0 : 1);
    }

    private static MigrationReport run(MigrationTask task) throws InterruptedException {
        boolean connected = false;
        try {
            PGSimpleDataSource database = awaitDatabase(task);
            connected = true;
            return task.sql() == null ? forJob(task, database) : forSql(task, task.sql(), database);
        } catch (SQLException | IOException | RuntimeException e) {
            System.err.println(e);
            return MigrationReport.failed(
                    MigrationErrors.describe(e, _ -> ""), connected && task.verb() == MigrationTask.Verb.Apply);
        }
    }

    private static MigrationReport forSql(MigrationTask task, SqlSource source, PGSimpleDataSource database)
            throws SQLException, IOException {
        // The real directory, or Flyway would find each file twice: a volume's entries are links into it.
        Path directory = Path.of(MigrationTask.SQL_MOUNT, "..data").toRealPath();
        var migrator = new Migrator(database, source, directory, task.repair());
        return task.verb() == MigrationTask.Verb.Apply ? migrator.apply() : migrator.inspect(clock(database));
    }

    private static MigrationReport forJob(MigrationTask task, PGSimpleDataSource database) throws SQLException {
        try (Connection connection = database.getConnection()) {
            if (task.verb() == MigrationTask.Verb.Record) {
                SchemaHistory.recordJob(connection, task.migration(), task.version());
            }
            SchemaHistory history = SchemaHistory.ofJob(connection, task.migration());
            String work = history.reaches(task.version()) ? "" : "the job for version " + task.version();
            return new MigrationReport(history.version().orElse(null), clock(database), work, false, false, null);
        }
    }

    /** A new database, its role, or the Service's route may be a moment behind the cluster's status. */
    private static PGSimpleDataSource awaitDatabase(MigrationTask task) throws SQLException, InterruptedException {
        for (int attempt = 1; ; attempt++) {
            PGSimpleDataSource database =
                    new DatabaseSecret(Path.of(DatabaseSecret.MOUNT), Optional.of(task.database())).primary();
            database.setOptions(DatabaseSecret.options(task.lockTimeoutMillis()));
            try (var _ = database.getConnection()) {
                return database;
            } catch (SQLException e) {
                if (attempt == CONNECTION_ATTEMPTS) {
                    throw e;
                }
                System.err.println(e.getMessage());
                Thread.sleep(1000);
            }
        }
    }

    /** Commits get their times from this clock, so a restore to it has all that came before and nothing after. */
    private static String clock(PGSimpleDataSource database) throws SQLException {
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("select clock_timestamp()")) {
            row.next();
            return row.getObject(1, OffsetDateTime.class).toInstant().toString();
        }
    }
}
