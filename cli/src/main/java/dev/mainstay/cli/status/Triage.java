package dev.mainstay.cli.status;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import dev.mainstay.api.Names;
import dev.mainstay.api.ObservedStatus;
import dev.mainstay.api.operation.Operation;
import dev.mainstay.api.operation.OperationType;
import dev.mainstay.api.operation.Phase;
import dev.mainstay.api.operation.TargetRef;
import dev.mainstay.api.postgres.PostgresCluster;
import dev.mainstay.api.rollback.RollbackPhase;
import dev.mainstay.api.rollback.RollbackPolicy;
import dev.mainstay.api.telemetry.Telemetry;
import dev.mainstay.cli.operation.OperationLookup;
import dev.mainstay.cli.status.Concern.Level;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.CustomResource;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides from a resource's status, and its unfinished Operations, whether it needs a person. */
record Triage(CustomResource<?, ? extends ObservedStatus> resource, List<Operation> operations, Instant now) {
    /** How long the operator may take to notice a change. */
    private static final Duration TO_OBSERVE = Duration.ofMinutes(2);

    /** How long a resource may reconcile with no Operation to explain it. */
    private static final Duration TO_SETTLE = Duration.ofMinutes(15);

    /** Reasons for not being Ready that mean that something which worked has stopped working. */
    private static final Set<String> FAILING =
            Set.of("NoPrimary", "EndpointsOutdated", "BackendUnreachable", "ExportsFailing", "QueueGrowing");

    /** Reasons that last as long as the data is large. */
    private static final Set<String> SLOW = Set.of("Importing", "Restoring");

    private static final Set<String> LOST_INSTANCE = Set.of("Unreachable", "Broken", "Disconnected");

    /** The conditions that warn when they are true. */
    private static final Set<String> ALARMS = Set.of("Degraded", "LowDiskSpace", "LowDurability", "Misconfigured");

    /** The conditions that warn when they are false, each with the reasons for which that is normal. */
    private static final Map<String, Set<String>> GUARANTEES = Map.of(
            "BackupReady",
            Set.of("NoBackupYet"),
            "Archiving",
            Set.of("NoPrimary"),
            "DrillPassed",
            Set.of(),
            "Monitored",
            Set.of(),
            "UpToDate",
            Set.of("Pending", "Pinned"),
            "RollbackReady",
            Set.of("NoStableRevision"),
            "NotificationsReady",
            Set.of(),
            "Instrumented",
            Set.of("Instrumenting", "Removing", "Waiting"));

    /** A row for each resource, and for each Operation that awaits approval on a target that is not among them. */
    static List<StatusRow> of(StatusSnapshot snapshot, Instant now) {
        Map<Target, List<Operation>> unclaimed = snapshot.operations().stream()
                .collect(groupingBy(Target::ofOperation, HashMap::new, Collectors.toList()));
        List<Triage> all = new ArrayList<>();
        for (var resource : snapshot.resources()) {
            all.add(new Triage(resource, requireNonNullElse(unclaimed.remove(Target.of(resource)), List.of()), now));
        }
        // In parallel, since working out when a thousand backups are due takes a while.
        List<StatusRow> rows = all.parallelStream().map(Triage::row).collect(Collectors.toCollection(ArrayList::new));
        if (!snapshot.filtered()) {
            unclaimed.values().stream()
                    .flatMap(List::stream)
                    .filter(OperationLookup::awaitsApproval)
                    .forEach(it ->
                            rows.add(new StatusRow(it, "False", Phase.AwaitingApproval.name(), List.of(approval(it)))));
        }
        rows.sort(StatusRow.MOST_URGENT_FIRST);
        return rows;
    }

    /** What ties an Operation to the resource that runs it. */
    record Target(@Nullable String namespace, TargetRef reference) {
        static Target of(HasMetadata resource) {
            return new Target(
                    resource instanceof Telemetry
                            ? Telemetry.NAMESPACE
                            : resource.getMetadata().getNamespace(),
                    resource instanceof RollbackPolicy policy
                            ? policy.getSpec().targetRef().asTarget()
                            : TargetRef.of(resource));
        }

        static Target ofOperation(Operation operation) {
            return new Target(
                    operation.getMetadata().getNamespace(), operation.getSpec().targetRef());
        }
    }

    StatusRow row() {
        Condition ready = condition(ObservedStatus.READY).orElseGet(Condition::new);
        Concern health = health(ready);
        List<Concern> concerns = new ArrayList<>(List.of(health));
        for (Operation operation : operations) {
            if (OperationLookup.awaitsApproval(operation)) {
                // A resource that is stalled for want of this approval has said so already.
                if (health.level().needsAttention()
                        && health.message().contains("mainstay approve " + operation.name())) {
                    concerns.set(
                            0,
                            new Concern(
                                    health.level(),
                                    health.message(),
                                    approval(operation).next(),
                                    approval(operation).namespace()));
                } else {
                    concerns.add(approval(operation));
                }
            }
        }
        if (expectedToWork(health, ready)) {
            concerns.addAll(warnings());
            if (resource instanceof PostgresCluster cluster) {
                concerns.addAll(new OverdueBackups(cluster, operations, now).concerns());
            }
        }
        concerns.sort(Comparator.comparing(Concern::level));
        String status =
                ObservedStatus.current(resource) || resource.getStatus() == null ? ready.getStatus() : "Unknown";
        return new StatusRow(
                resource, requireNonNullElse(status, ""), requireNonNullElse(ready.getReason(), ""), concerns);
    }

    private boolean expectedToWork(Concern health, Condition ready) {
        boolean unsettled = health.level() == Level.IN_PROGRESS
                && Set.of("Creating", "Stopping", "Importing", "Restoring", "AwaitingCutover")
                        .contains(String.valueOf(ready.getReason()));
        return resource.getStatus() != null
                && !unsettled
                && health.level() != Level.STOPPED
                && health.level() != Level.PAUSED;
    }

    private Concern health(Condition ready) {
        String message = requireNonNullElse(ready.getMessage(), "");
        if ("true".equals(resource.getMetadata().getAnnotations().get(Names.PAUSED))) {
            return Concern.of(resource, Level.PAUSED, "Nothing is changed until " + Names.PAUSED + " is removed");
        }
        if (!ObservedStatus.current(resource) || ready.getStatus() == null) {
            return lastEdited().plus(TO_OBSERVE).isBefore(now)
                    ? new Concern(Level.DEGRADED, "No operator has dealt with its latest spec", List.of("doctor"), null)
                    : Concern.of(resource, Level.IN_PROGRESS, "The operator has not seen the latest spec yet");
        }
        if (resource instanceof RollbackPolicy policy && policy.getStatus().phase() == RollbackPhase.Degraded) {
            return Concern.toInspect(resource, Level.DEGRADED, message);
        }
        if (resource.getStatus().holds(ObservedStatus.STALLED)) {
            return Concern.toInspect(resource, Level.STALLED, message);
        }
        if (resource.getStatus().holds(ObservedStatus.READY)) {
            return Concern.of(resource, Level.READY, message);
        }
        if (!resource.getStatus().holds(ObservedStatus.RECONCILING)) {
            return Concern.of(resource, Level.STOPPED, message);
        }
        return failing(ready.getReason())
                ? Concern.toInspect(resource, Level.DEGRADED, message)
                : Concern.of(resource, Level.IN_PROGRESS, message);
    }

    private boolean failing(String reason) {
        if (operations.stream().anyMatch(it -> it.running() && !isBackground(it))) {
            return false;
        }
        boolean lostInstance = resource instanceof PostgresCluster cluster
                && reason.equals("WaitingForStandbys")
                && cluster.getStatus().instances().stream().anyMatch(it -> LOST_INSTANCE.contains(it.state()));
        // A Blueprint reconciles for as long as its Platforms wait for their windows, and they speak for themselves.
        boolean explained = SLOW.contains(reason)
                || resource.getKind().endsWith("Blueprint")
                || operations.stream().anyMatch(it -> !isBackground(it) || OperationLookup.awaitsApproval(it));
        boolean lasting = condition(ObservedStatus.RECONCILING)
                .map(Condition::getLastTransitionTime)
                .filter(since -> Instant.parse(since).plus(TO_SETTLE).isBefore(now))
                .isPresent();
        return FAILING.contains(reason) || lostInstance || (lasting && !explained);
    }

    private static boolean isBackground(Operation operation) {
        return OperationType.named(operation.type())
                .filter(it -> it.exclusivity() == OperationType.Exclusivity.BACKGROUND)
                .isPresent();
    }

    private List<Concern> warnings() {
        return resource.getStatus().conditions().stream()
                .filter(it -> it.getStatus().equals("True")
                        ? ALARMS.contains(it.getType())
                        : it.getStatus().equals("False")
                                && !GUARANTEES
                                        .getOrDefault(it.getType(), Set.of(it.getReason()))
                                        .contains(it.getReason()))
                .map(it -> Concern.toInspect(
                        resource, Level.DEGRADED, it.getType() + "=" + it.getStatus() + ": " + it.getMessage()))
                .toList();
    }

    private static Concern approval(Operation operation) {
        String reason = operation.getSpec().reason();
        return Concern.of(
                operation,
                Level.AWAITING_APPROVAL,
                operation.type() + (reason == null ? " was requested" : ": " + reason),
                "approve",
                operation.name());
    }

    private Optional<Condition> condition(String type) {
        return Optional.ofNullable(resource.getStatus()).flatMap(it -> it.condition(type));
    }

    private Instant lastEdited() {
        return resource.getMetadata().getManagedFields().stream()
                .filter(it -> !"status".equals(it.getSubresource()) && it.getTime() != null)
                .map(it -> Instant.parse(it.getTime()))
                .max(Comparator.naturalOrder())
                .orElseGet(() -> Instant.parse(resource.getMetadata().getCreationTimestamp()));
    }
}
