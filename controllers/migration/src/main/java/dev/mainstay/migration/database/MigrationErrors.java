package dev.mainstay.migration.database;

import static java.util.Objects.requireNonNullElse;

import dev.mainstay.api.migration.MigrationFailure;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.flywaydb.core.internal.exception.FlywayMigrateException;
import org.flywaydb.core.internal.sqlscript.FlywaySqlScriptException;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Finds the file, the line and PostgreSQL's own words in a chain of exceptions. */
final class MigrationErrors {
    private MigrationErrors() {}

    /** PostgreSQL's DETAIL can quote rows, so it stays in the pod's log. */
    static MigrationFailure describe(Exception error, UnaryOperator<String> textOfFile) {
        Optional<ServerErrorMessage> server =
                cause(error, PSQLException.class).map(PSQLException::getServerErrorMessage);
        Optional<SQLException> sql = cause(error, SQLException.class);
        String message = server.map(it -> it.getMessage() + (it.getHint() == null ? "" : ". Hint: " + it.getHint()))
                .or(() -> sql.map(SQLException::getMessage))
                .orElseGet(() -> requireNonNullElse(error.getMessage(), error.toString()));
        // Flyway's own statements, such as those that create its table, come from a script without a name.
        Optional<FlywaySqlScriptException> script = cause(error, FlywaySqlScriptException.class)
                .filter(it -> !it.getResource().getFilename().isEmpty());
        Optional<String> file = script.map(it -> it.getResource().getFilename())
                .or(() -> cause(error, FlywayMigrateException.class)
                        .map(it -> it.getMigration().getScript()));
        Optional<Integer> line = script.map(it -> line(
                textOfFile.apply(file.orElseThrow()),
                it.getStatement(),
                it.getLineNumber(),
                server.map(ServerErrorMessage::getPosition).orElse(0)));
        return new MigrationFailure(
                file.orElse(null),
                line.orElse(null),
                sql.map(SQLException::getSQLState).orElse(null),
                MigrationReport.shorten(message.strip()));
    }

    /**
     * The line of the file that PostgreSQL points at.
     *
     * @param statement as it was sent, with the comments before it
     * @param firstLine that of its first word
     * @param position in characters of the statement, from 1; 0 if the error has none
     */
    static int line(String file, String statement, int firstLine, int position) {
        if (position < 1 || position > statement.codePointCount(0, statement.length()) + 1) {
            return firstLine;
        }
        int offset = statement.offsetByCodePoints(0, position - 1);
        for (int start = file.indexOf(statement); start >= 0; start = file.indexOf(statement, start + 1)) {
            if (lineAt(file, start + statement.length()) >= firstLine) {
                return lineAt(file, start + offset);
            }
        }
        return firstLine;
    }

    private static int lineAt(String text, int index) {
        return 1 + (int) text.chars().limit(index).filter(c -> c == '\n').count();
    }

    private static <T extends Throwable> Optional<T> cause(Throwable error, Class<T> type) {
        return Stream.iterate(error, Objects::nonNull, Throwable::getCause)
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst();
    }
}
