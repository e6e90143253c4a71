package dev.mainstay.kit.operation;

import dev.mainstay.api.operation.Operation;
import dev.mainstay.api.operation.OperationSpec;
import dev.mainstay.api.operation.OperationStatus;
import dev.mainstay.api.operation.OperationType;
import dev.mainstay.api.operation.Origin;
import dev.mainstay.api.operation.Phase;
import dev.mainstay.api.operation.TargetRef;
import dev.mainstay.kit.FleetLimit;
import dev.mainstay.kit.Reconciliation;
import dev.mainstay.kit.cache.Watches;
import dev.mainstay.kit.objects.Ownership;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.SecondaryToPrimaryMapper;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The Operations on one target, for one reconcile of the target's controller.
 *
 * <p>That controller runs them itself. So they share its view of the world, and no two steps on one target ever race.
 */
public final class Operations {
    private static final int KEPT_PER_TYPE = 20;
    private static final int TARGET_IN_NAME = 180;
    private static final String RUNNING_PLANNED = "running-planned";
    private static final Comparator<Operation> OLDEST_FIRST = Comparator.comparing(
                    (Operation it) -> it.getMetadata().getCreationTimestamp())
            .thenComparing(Operation::name);

    private final Reconciliation<?, ?> reconciliation;
    private final FleetLimit fleet;
    private final TargetRef target;
    private final String namespace;
    private final InformerEventSource<Operation, ?> cache;
    private final Map<String, Operation> byName = new HashMap<>();
    private boolean advanced;

    /** For a controller whose own resource is the target. */
    public Operations(Reconciliation<?, ?> reconciliation, FleetLimit fleet) {
        this(
                reconciliation,
                fleet,
                TargetRef.of(reconciliation.resource()),
                reconciliation.resource().getMetadata().getNamespace());
    }

    /** For a controller that looks after another target, such as a Deployment. */
    public Operations(Reconciliation<?, ?> reconciliation, FleetLimit fleet, TargetRef target, String namespace) {
        this.reconciliation = reconciliation;
        this.fleet = fleet;
        this.target = target;
        this.namespace = namespace;
        this.cache = Watches.informer(reconciliation.context(), Operation.class);
        reconciliation
                .context()
                .getSecondaryResourcesAsStream(Operation.class)
                .filter(it -> it.getSpec().targetRef().equals(target)
                        && it.getMetadata().getNamespace().equals(namespace))
                .forEach(it -> byName.put(it.name(), it));
    }

    /** Wakes the controller's resource when an Operation that targets it changes. */
    public static <R extends HasMetadata> InformerEventSource<Operation, R> watch(EventSourceContext<R> context) {
        Class<R> kind = context.getPrimaryResourceClass();
        return watch(context, operation -> {
            TargetRef target = operation.getSpec().targetRef();
            return target.kind().equals(HasMetadata.getKind(kind))
                    ? Set.of(Watches.near(operation, kind, target.name()))
                    : Set.of();
        });
    }

    /** The same, for a controller that finds its resource from an Operation in some other way. */
    public static <R extends HasMetadata> InformerEventSource<Operation, R> watch(
            EventSourceContext<R> context, SecondaryToPrimaryMapper<Operation> responsible) {
        var source = new InformerEventSource<Operation, R>(
                InformerEventSourceConfiguration.from(Operation.class, context.getPrimaryResourceClass())
                        .withNamespacesInheritedFromController()
                        .withSecondaryToPrimaryMapper(responsible)
                        .build(),
                context);
        // History is no reason to be among the first that a new operator reconciles.
        source.setOnAddFilter(it -> source.isRunning() || !it.finished());
        source.addIndexer(
                RUNNING_PLANNED,
                it -> it.running() && it.getSpec().origin() == Origin.Planned ? List.of(RUNNING_PLANNED) : List.of());
        return source;
    }

    /** Oldest first, as they stand after what this reconcile has done. */
    public List<Operation> all() {
        return byName.values().stream().sorted(OLDEST_FIRST).toList();
    }

    public List<Operation> unfinished() {
        return all().stream().filter(it -> !it.finished()).toList();
    }

    /** Creates the Operation for this occasion, or returns the one that there is. */
    public Operation request(OperationRequest request) {
        String prefix = target.name().substring(0, Math.min(target.name().length(), TARGET_IN_NAME));
        String name = (prefix + "-" + request.type() + "-" + request.occasion()).toLowerCase(Locale.ROOT);
        Operation known = byName.get(name);
        if (known != null) {
            return known;
        }
        var operation = new Operation();
        operation.setMetadata(
                new ObjectMetaBuilder().withName(name).withNamespace(namespace).build());
        operation.setSpec(new OperationSpec(
                target,
                request.type().name(),
                request.parameters(),
                request.origin(),
                request.reason(),
                request.evidence(),
                null,
                false));
        return remember(reconciliation
                .client()
                .resource(Ownership.own(operation, reconciliation.resource()))
                .create());
    }

    /** Records something that has happened already, outside the operator. Call it before {@link #run}. */
    public void record(OperationRequest request, Instant started, Instant finished, Progress outcome) {
        Operation operation = request(request);
        if (!operation.finished()) {
            Operation running =
                    operation.running() ? operation : save(operation, Progress.running(request.reason()), started);
            save(running, outcome, finished);
        }
    }

    /** Withdraws this controller's own Operations that have not started and are no longer needed. Users' are left. */
    public void withdrawUnless(Predicate<Operation> needed, String why) {
        for (Operation operation : unfinished()) {
            if (!operation.running()
                    && Ownership.belongsTo(operation, reconciliation.resource())
                    && !needed.test(operation)) {
                // Deleted and not marked, so that the same occasion can come again.
                reconciliation
                        .client()
                        .resource(operation)
                        .lockResourceVersion(operation.getMetadata().getResourceVersion())
                        .delete();
                byName.remove(operation.name());
                reconciliation.events().normal(operation.type() + "Withdrawn", operation.name() + ": " + why);
            }
        }
    }

    /** Advances those that run, starts those that the guard lets through, and forgets old ones. */
    public void run(TargetRules rules, Map<OperationType, OperationRunner> runners) {
        List<Operation> queue = unfinished().stream()
                .sorted(Comparator.comparing((Operation it) -> !it.running())
                        .thenComparing(it -> it.getSpec().origin()))
                .toList();
        for (Operation operation : queue) {
            OperationRunner runner =
                    OperationType.named(operation.type()).map(runners::get).orElse(null);
            if (runner == null) {
                String known = runners.keySet().stream()
                        .map(OperationType::name)
                        .sorted()
                        .collect(Collectors.joining(", "));
                save(
                        operation,
                        Progress.failed("A " + target.kind() + " has no Operation of type " + operation.type()
                                + ". It has: " + known),
                        reconciliation.now());
            } else if (operation.running()) {
                Operation after = save(operation, runner.advance(operation), reconciliation.now());
                // The rest would be judged on a view and a cooldown from before this one ended.
                if (after.finished()) {
                    break;
                }
            } else {
                Progress verdict = Optional.of(operation)
                        .filter(it -> !it.getSpec().cancel())
                        .flatMap(runner::preflight)
                        .or(() ->
                                Guard.objection(operation, rules, all(), reconciliation.now(), () -> admit(operation)))
                        .orElseGet(() -> started(operation));
                save(operation, verdict, reconciliation.now());
            }
        }
        prune();
    }

    /** When the controller should look again for their sake. Its own writes do not wake it. */
    public Optional<Duration> recheck() {
        if (advanced) {
            return Optional.of(Duration.ZERO);
        }
        if (unfinished().stream().anyMatch(Operation::running)) {
            return Optional.of(Duration.ofSeconds(1));
        }
        return unfinished().stream().anyMatch(it -> it.phase().equals(Optional.of(Phase.Blocked)))
                ? Optional.of(Duration.ofSeconds(5))
                : Optional.empty();
    }

    private boolean admit(Operation operation) {
        return fleet.admit(operation, cache.byIndex(RUNNING_PLANNED, RUNNING_PLANNED), reconciliation.now());
    }

    private static Progress started(Operation operation) {
        String approver = operation.getSpec().approvedBy();
        return Progress.running(approver == null ? "Started" : "Started, approved by " + approver);
    }

    private Operation save(Operation operation, Progress progress, Instant time) {
        OperationStatus status = OperationJournal.after(operation, progress, time);
        if (status.equals(operation.getStatus())) {
            return operation;
        }
        Operation changed = reconciliation.client().getKubernetesSerialization().clone(operation);
        changed.setStatus(status);
        Operation saved = remember(reconciliation.client().resource(changed).updateStatus());
        advanced |= saved.running() || saved.finished();
        if (saved.finished()) {
            fleet.release(saved);
        }
        if (!saved.phase().equals(operation.phase())) {
            BiConsumer<String, String> announce = progress.phase() == Phase.Failed
                    ? reconciliation.events()::warning
                    : reconciliation.events()::normal;
            announce.accept(operation.type() + progress.phase(), operation.name() + ": " + progress.message());
        }
        return saved;
    }

    private Operation remember(Operation written) {
        cache.handleRecentResourceCreate(ResourceID.fromResource(written), written);
        byName.put(written.name(), written);
        return written;
    }

    private void prune() {
        all().reversed().stream()
                .filter(it -> it.finished() && Ownership.belongsTo(it, reconciliation.resource()))
                .collect(Collectors.groupingBy(Operation::type))
                .values()
                .stream()
                .flatMap(newestFirst -> newestFirst.stream().skip(KEPT_PER_TYPE))
                .forEach(it -> reconciliation.client().resource(it).delete());
    }
}
