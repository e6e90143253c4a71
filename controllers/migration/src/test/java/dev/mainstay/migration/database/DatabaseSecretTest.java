package dev.mainstay.migration.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.ds.PGSimpleDataSource;

class DatabaseSecretTest {
    @Test
    void aStandbyServesThoseWhoWaitForASchemaButNotThoseWhoChangeIt(@TempDir Path home, @TempDir Path mount)
            throws Exception {
        LocalPostgres server = LocalPostgres.create(home);
        var entries = Map.of("host", "127.0.0.1", "port", server.port(), "username", "postgres", "password", "");
        for (var entry : entries.entrySet()) {
            Files.writeString(mount.resolve(entry.getKey()), entry.getValue().toString());
        }
        var secret = new DatabaseSecret(mount, Optional.of("postgres"));
        server.startAsStandby();
        try {
            assertThat(inRecovery(secret.source())).isTrue();
            assertThatThrownBy(() -> inRecovery(secret.primary())).hasMessageContaining("leads to a standby");

            server.promote();
            assertThat(inRecovery(secret.primary())).isFalse();

            PGSimpleDataSource readOnly = secret.primary();
            readOnly.setOptions("-c default_transaction_read_only=on");
            assertThat(inRecovery(readOnly)).isFalse();
        } finally {
            server.stop();
        }
    }

    private static boolean inRecovery(PGSimpleDataSource database) throws SQLException {
        database.setSslMode("disable");
        try (var connection = database.getConnection();
                var statement = connection.createStatement();
                var row = statement.executeQuery("select pg_is_in_recovery()")) {
            row.next();
            return row.getBoolean(1);
        }
    }
}
