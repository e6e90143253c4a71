package dev.mainstay.platform;

import static java.util.Objects.requireNonNull;

import dev.mainstay.api.operation.Operation;
import dev.mainstay.api.operation.OperationType;
import dev.mainstay.api.operation.Origin;
import dev.mainstay.api.operation.Policy;
import dev.mainstay.api.platform.Blueprint;
import dev.mainstay.api.platform.BlueprintSpec;
import dev.mainstay.api.platform.BlueprintStatus;
import dev.mainstay.api.platform.ClusterBlueprint;
import dev.mainstay.api.platform.Platform;
import dev.mainstay.api.platform.PlatformSpec;
import dev.mainstay.api.platform.PlatformStatus;
import dev.mainstay.kit.Reconciliation;
import dev.mainstay.kit.cache.Watches;
import dev.mainstay.kit.objects.Json;
import dev.mainstay.kit.operation.OperationRequest;
import dev.mainstay.kit.operation.Operations;
import dev.mainstay.kit.operation.Progress;
import dev.mainstay.kit.status.Conditions;
import dev.mainstay.kit.status.Health;
import dev.mainstay.platform.blueprint.InvalidInput;
import dev.mainstay.platform.rollout.RolloutOrder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.CustomResource;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The Operation by which a Platform takes up an edit of its Blueprint. While it runs, {@link RevisionSelector} uses the edit. */
final class Upgrade {
    private static final String REVISION = "revision";
    /** It holds one of the fleet's places, which a component that never becomes ready must not keep for ever. */
    private static final Duration TIME_LIMIT = Duration.ofHours(1);

    private final Reconciliation<PlatformStatus, Platform> reconciliation;
    private final Operations operations;
    private final boolean clusterBlueprints;
    private final Optional<? extends CustomResource<BlueprintSpec, BlueprintStatus>> blueprint;
    private final Optional<Blueprints.Revision> latest;
    private Optional<String> requested = Optional.empty();

    Upgrade(
            Reconciliation<PlatformStatus, Platform> reconciliation,
            Operations operations,
            PlatformReconciler.Services services) {
        this.reconciliation = reconciliation;
        this.operations = operations;
        this.clusterBlueprints = services.clusterBlueprints();
        PlatformSpec spec = reconciliation.resource().getSpec();
        this.blueprint = spec.clusterBlueprint() == null
                ? find(Blueprint.class, requireNonNull(spec.blueprint()))
                : Optional.of(spec.clusterBlueprint())
                        .filter(_ -> clusterBlueprints)
                        .flatMap(name -> find(ClusterBlueprint.class, name));
        this.latest = blueprint.map(services.blueprints()::of);
    }

    private <B extends HasMetadata> Optional<B> find(Class<B> kind, String name) {
        return Watches.find(
                Watches.cache(reconciliation.context(), kind),
                reconciliation.client(),
                kind,
                Watches.near(reconciliation.resource(), kind, name));
    }

    InvalidInput missingBlueprint() {
        PlatformSpec spec = reconciliation.resource().getSpec();
        if (spec.clusterBlueprint() == null) {
            return new InvalidInput(
                    "Platform blueprint", "there is no Blueprint \"" + spec.blueprint() + "\" in this namespace");
        }
        return new InvalidInput(
                "Platform clusterBlueprint",
                clusterBlueprints
                        ? "there is no ClusterBlueprint \"" + spec.clusterBlueprint() + "\""
                        : "this operator is confined to some namespaces, and serves no ClusterBlueprint. Use a Blueprint in this namespace");
    }

    Optional<Blueprints.Revision> latest() {
        return latest;
    }

    boolean running() {
        return unfinished()
                .anyMatch(
                        it -> it.running() && aimsAtLatest(it) && !it.getSpec().cancel());
    }

    /** Asks for the Operation when it is this Platform's turn, and withdraws one that is no longer wanted. */
    void request(PlatformRevision running) {
        ObjectMeta platform = reconciliation.resource().getMetadata();
        boolean ourTurn = blueprint
                .map(it -> it.getStatus())
                .filter(it ->
                        RolloutOrder.Member.nameOf(reconciliation.resource()).equals(it.upgrading())
                                && isLatest(it.revision()))
                .isPresent();
        boolean underWay =
                unfinished().anyMatch(it -> it.running() || it.getSpec().origin() == Origin.Request);
        if (ourTurn
                && !isLatest(running.blueprintRevision())
                && latest.orElseThrow().mistake().isEmpty()
                && !underWay
                && !reverted()) {
            ObjectMeta edit = blueprint.orElseThrow().getMetadata();
            // An edit of the Platform is a new occasion: it may be what the last attempt lacked.
            String occasion = Json.digest(
                            List.of(edit.getUid(), edit.getGeneration(), platform.getUid(), platform.getGeneration()))
                    .substring(0, 8);
            String revision = latest.orElseThrow().digest();
            requested = Optional.of(operations
                    .request(new OperationRequest(
                            OperationType.Upgrade,
                            occasion,
                            Origin.Planned,
                            Map.of(REVISION, revision),
                            reconciliation.resource().getSpec().blueprintTitle() + " was edited",
                            List.of(
                                    "The Platform runs revision " + running.blueprintRevision(),
                                    "Generation " + edit.getGeneration() + " of the Blueprint is revision "
                                            + revision)))
                    .name());
        }
        operations.withdrawUnless(
                it -> !it.is(OperationType.Upgrade)
                        || requested.filter(it.name()::equals).isPresent(),
                "it is no longer what the Blueprint asks for");
    }

    Progress advance(Operation operation, RevisionSelector.Decision decision, Health health, boolean reverting) {
        if (reverting) {
            return Progress.cancelled("The Platform is being reverted");
        }
        if (operation.getSpec().cancel()) {
            return Progress.cancelled(
                    "Cancelled. A revision that the Platform has taken up stays until the Blueprint is edited again");
        }
        if (!aimsAtLatest(operation)) {
            return Progress.cancelled("The Blueprint has changed again, or is gone");
        }
        if (decision.mistake().isPresent()) {
            return Progress.failed(
                    "Nothing was changed. " + decision.mistake().get().summary());
        }
        if (health.stalled()) {
            return Progress.failed(health.message());
        }
        if (!health.reconciling()) {
            return Progress.succeeded(
                    "The Platform runs revision " + decision.running().release().blueprintRevision());
        }
        return Instant.parse(requireNonNull(operation.getStatus().startedAt()))
                        .plus(TIME_LIMIT)
                        .isBefore(reconciliation.now())
                ? Progress.failed("The Platform has not settled within an hour, and keeps trying. " + health.message())
                : Progress.running("Updating the components in order");
    }

    /** Adds the UpToDate condition. */
    Conditions report(Conditions conditions, PlatformRevision running, Policy policy) {
        if (isLatest(running.blueprintRevision())) {
            return conditions.with(
                    PlatformStatus.UP_TO_DATE, true, "Current", "It runs the Blueprint's latest revision");
        }
        Map.Entry<String, String> why = whyBehind(policy);
        return conditions.with(PlatformStatus.UP_TO_DATE, false, why.getKey(), why.getValue());
    }

    private Map.Entry<String, String> whyBehind(Policy policy) {
        if (latest.isEmpty()) {
            return Map.entry("BlueprintMissing", "The Blueprint is gone. The Platform keeps the revision that it has");
        }
        if (latest.get().mistake().isPresent()) {
            return Map.entry("InvalidBlueprint", latest.get().mistake().get().summary());
        }
        if (reverted()) {
            return Map.entry(
                    RolloutOrder.REVERTED,
                    "The Platform was reverted from the latest revision. It takes the next edit, or this one again by `mainstay platform upgrade`");
        }
        if (policy == Policy.Never) {
            return Map.entry("Pinned", "The Blueprint has changed, and the policy for Upgrade is Never");
        }
        return operations.all().stream()
                .filter(it -> requested.filter(it.name()::equals).isPresent() && it.getStatus() != null)
                .findFirst()
                .map(it -> Map.entry(
                        it.finished() ? RolloutOrder.UPGRADE_FAILED : "Pending",
                        "Operation " + it.name() + ": " + it.getStatus().message()))
                .orElse(Map.entry("Pending", "The Blueprint has changed, and the Platform waits for its turn"));
    }

    private Stream<Operation> unfinished() {
        return operations.unfinished().stream().filter(it -> it.is(OperationType.Upgrade));
    }

    private boolean reverted() {
        return reconciliation.status().filter(it -> isLatest(it.revertedFrom())).isPresent();
    }

    private boolean aimsAtLatest(Operation operation) {
        return operation.parameter(REVISION).map(this::isLatest).orElse(latest.isPresent());
    }

    private boolean isLatest(@Nullable String revision) {
        return latest.filter(it -> it.digest().equals(revision)).isPresent();
    }
}
