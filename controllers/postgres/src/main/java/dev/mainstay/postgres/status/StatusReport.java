package dev.mainstay.postgres.status;

import static java.util.stream.Collectors.joining;

import dev.mainstay.api.operation.Operation;
import dev.mainstay.api.operation.OperationType;
import dev.mainstay.api.postgres.Durability;
import dev.mainstay.api.postgres.InstanceStatus;
import dev.mainstay.api.postgres.PostgresClusterStatus;
import dev.mainstay.kit.operation.Cooldowns;
import dev.mainstay.kit.status.Conditions;
import dev.mainstay.kit.status.Health;
import dev.mainstay.kit.time.Times;
import dev.mainstay.postgres.backup.BackupReport;
import dev.mainstay.postgres.model.ClusterView;
import dev.mainstay.postgres.model.Instance;
import dev.mainstay.postgres.operations.DueOperations;
import dev.mainstay.postgres.operations.RevertWindows;
import dev.mainstay.postgres.pooler.PoolerReport;
import dev.mainstay.postgres.replica.ReplicaReport;
import dev.mainstay.postgres.storage.StorageReport;
import dev.mainstay.wire.backup.ArchiveReport;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A cluster's status, from a view of it. It holds no figure that keeps changing, so a quiet cluster causes no writes. */
public record StatusReport(ClusterView view, List<Operation> operations, Optional<PostgresClusterStatus> saved) {
    private static final String AVAILABLE = "Available";
    private static final long MIB = 1 << 20;

    public PostgresClusterStatus status(
            Health health, Conditions before, List<String> ignoredChildren, List<String> keptVolumes) {
        var backups = new BackupReport(view, operations);
        Conditions conditions = backups.conditions(spread(restart(available(before.with(health)))));
        conditions = new StorageReport(view).conditions(new PoolerReport(view).conditions(conditions));
        var failover = new FailoverReport(view, saved);
        var catalog = new CatalogStatus(view, saved);
        conditions = catalog.conditions(failover.conditions(conditions));
        return new PostgresClusterStatus(
                conditions.generation(),
                conditions.list(),
                view.saved().version(),
                view.saved().image(),
                view.saved().extensionImages(),
                view.saved().durability(),
                view.spec().stopped()
                        ? null
                        : view.primary().map(Instance::name).orElse(null),
                view.settledTerm(),
                view.instances().size(),
                (int) view.instances().stream().filter(Instance::serving).count(),
                view.names().podSelector().entrySet().stream()
                        .map(Object::toString)
                        .collect(joining(",")),
                view.instances().stream().map(this::instance).toList(),
                failoverLoss().orElse(null),
                pendingRestart(),
                catalog.roles().orElse(null),
                failover.logicalSlots().orElse(null),
                backups.status().orElse(null),
                backups.secondary().status().orElse(null),
                backups.restore()
                        .or(() -> saved.map(PostgresClusterStatus::restore)
                                .filter(it -> it.phase().equals(ArchiveReport.Stage.Succeeded.name())))
                        .orElse(null),
                new ReplicaReport(view, operations)
                        .status(saved.map(PostgresClusterStatus::replication))
                        .orElse(null),
                RevertWindows.status(view).orElse(null),
                keptVolumes,
                ignoredChildren,
                Cooldowns.lastFinished(
                        saved.map(PostgresClusterStatus::lastOperations).orElse(Map.of()), operations));
    }

    /** Whether the primary's own pod takes writes, which it may do before the -rw Service leads there. */
    public static boolean primaryTakesWrites(PostgresClusterStatus status) {
        return status.holds(AVAILABLE)
                || status.condition(AVAILABLE)
                        .filter(it -> it.getReason().equals(Diagnosis.ENDPOINTS_OUTDATED))
                        .isPresent();
    }

    private InstanceStatus instance(Instance instance) {
        return new InstanceStatus(
                instance.name(),
                view.role(instance),
                view.spec().stopped() && instance.pod().isEmpty() ? "Stopped" : instance.state(),
                instance.serving(),
                view.isVoter(instance),
                instance.node().orElse(null),
                instance.detail().orElse(null),
                instance.silentSince().map(Times::format).orElse(null));
    }

    private Conditions available(Conditions conditions) {
        if (view.isReplica()) {
            return conditions.with(AVAILABLE, false, "Replica", "A replica cluster serves reads alone");
        }
        return view.writingPrimary()
                .filter(_ -> !view.saved().importing())
                .map(primary -> view.primaryEndpointProblem()
                        .map(problem -> conditions.with(AVAILABLE, false, Diagnosis.ENDPOINTS_OUTDATED, problem))
                        .orElseGet(() -> conditions.with(
                                AVAILABLE,
                                true,
                                "PrimaryServing",
                                primary.name() + " serves behind "
                                        + view.names().primaryService())))
                .orElseGet(() -> conditions.with(AVAILABLE, false, "NoPrimary", "No primary is known to serve"));
    }

    private Conditions restart(Conditions conditions) {
        List<String> causes = DueOperations.restartCauses(view);
        String plan = operations.reversed().stream()
                .filter(it -> it.is(OperationType.Restart))
                .findFirst()
                .map(it -> ". " + ChangeDiagnosis.describe(it))
                .orElse("");
        return causes.isEmpty()
                ? conditions.without("RestartRequired")
                : conditions.with(
                        "RestartRequired",
                        true,
                        "ChangesPending",
                        "Waiting for a restart: " + String.join(", ", causes) + plan);
    }

    private Conditions spread(Conditions conditions) {
        var byNode = new TreeMap<String, List<String>>();
        view.instances()
                .forEach(it -> it.node()
                        .ifPresent(node -> byNode.computeIfAbsent(node, _ -> new ArrayList<>())
                                .add(it.name())));
        String shared = byNode.entrySet().stream()
                .filter(entry -> entry.getValue().size() > 1)
                .map(entry -> String.join(" and ", entry.getValue()) + " share the node " + entry.getKey())
                .collect(joining("; "));
        return shared.isEmpty()
                ? conditions.without("SharedNode")
                : conditions.with(
                        "SharedNode",
                        true,
                        "InstancesShareANode",
                        shared + ", so losing it takes more than one instance");
    }

    private List<String> pendingRestart() {
        return view.instances().stream()
                .flatMap(it -> it.report().stream())
                .flatMap(it -> it.pendingRestart().stream())
                .distinct()
                .sorted()
                .toList();
    }

    private Optional<Long> failoverLoss() {
        return view.standbys().stream()
                .filter(it -> view.saved().durability() == Durability.Asynchronous
                        && it.report().isPresent()
                        && view.isVoter(it))
                .map(Instance::lagBytes)
                .min(Comparator.naturalOrder())
                .map(lag -> lag <= 0 ? 0 : Math.max(MIB, Long.highestOneBit(lag - 1) << 1));
    }
}
