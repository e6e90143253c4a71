package dev.mainstay.postgres.backup;

import dev.mainstay.api.operation.Operation;
import dev.mainstay.api.operation.OperationParameters;
import dev.mainstay.api.postgres.BackupSpec;
import dev.mainstay.api.postgres.PostgresClusterSpec;
import dev.mainstay.postgres.model.BackupView;
import dev.mainstay.postgres.model.ClusterView;
import dev.mainstay.wire.backup.RepositoryRole;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A cluster as seen from one of its repositories, so that whatever decides about backups serves for both. */
public final class RepositoryViews {
    private RepositoryViews() {}

    /** The first, and the secondary if the spec has one. */
    public static List<ClusterView> all(ClusterView view) {
        return Stream.concat(
                        Stream.of(view),
                        view.backups().secondary().map(_ -> of(RepositoryRole.SECONDARY, view)).stream())
                .toList();
    }

    public static ClusterView of(RepositoryRole role, ClusterView view) {
        return role == RepositoryRole.FIRST
                ? view
                : view.with(
                        view.backups()
                                .secondary()
                                .orElseGet(() ->
                                        BackupView.unseen(role, view.backups().scratch())),
                        view.changes(),
                        view.pooler(),
                        view.trust());
    }

    public static RepositoryRole roleOf(Operation operation) {
        return operation.flag(OperationParameters.SECONDARY) ? RepositoryRole.SECONDARY : RepositoryRole.FIRST;
    }

    /** The Operations that are about the view's repository. */
    static List<Operation> operations(ClusterView view, List<Operation> all) {
        return all.stream().filter(it -> roleOf(it) == view.backups().role()).toList();
    }

    /** Empty if the spec has no such repository. */
    public static Optional<BackupSpec> settings(RepositoryRole role, PostgresClusterSpec spec) {
        return Optional.of(spec.backupSettings())
                .filter(_ -> spec.backsUp())
                .flatMap(it -> role == RepositoryRole.FIRST ? Optional.of(it) : it.ofSecondary());
    }

    static Optional<BackupSpec> settings(ClusterView view) {
        return settings(view.backups().role(), view.spec());
    }

    /** Why an Operation has no repository to act on, if that is so. */
    public static Optional<String> absence(Operation operation, ClusterView view) {
        if (operation
                .parameter(OperationParameters.SECONDARY)
                .filter(it -> !List.of("true", "false").contains(it))
                .isPresent()) {
            return Optional.of("The parameter secondary is true or false");
        }
        return settings(view).isPresent()
                ? Optional.empty()
                : Optional.of(
                        view.spec().backsUp()
                                ? "The cluster has no secondary repository. Set spec.backup.secondary."
                                : "The cluster has no repository. Set spec.backupSchedule.");
    }
}
