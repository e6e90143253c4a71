package dev.mainstay.postgres.status;

import static java.util.stream.Collectors.joining;

import dev.mainstay.api.operation.Operation;
import dev.mainstay.api.operation.Phase;
import dev.mainstay.kit.status.Health;
import dev.mainstay.postgres.backup.EmptyRepositoryCheck;
import dev.mainstay.postgres.model.ClusterView;
import dev.mainstay.postgres.model.Instance;
import dev.mainstay.postgres.pooler.PoolerReport;
import dev.mainstay.postgres.replica.ReplicaReport;
import dev.mainstay.postgres.storage.StorageReport;
import dev.mainstay.wire.InstanceReport.State;
import dev.mainstay.wire.backup.ArchiveReport;
import java.util.List;
import java.util.Optional;

/** How a cluster stands, in one reason and one message. The gravest finding speaks. */
public record Diagnosis(ClusterView view, List<Operation> operations) {
    static final String ENDPOINTS_OUTDATED = "EndpointsOutdated";

    public Health health() {
        return stopped()
                .or(() -> EmptyRepositoryCheck.objection(view))
                .or(this::restoring)
                .or(this::diskFull)
                .or(this::sourceLost)
                .or(this::noPrimary)
                .or(this::obstacle)
                .or(this::rejected)
                .or(this::operationRunning)
                .or(new ReplicaReport(view, operations)::pending)
                .or(new ChangeDiagnosis(view, operations)::health)
                .or(this::primaryEndpointOutdated)
                .or(this::standbyMissing)
                .or(this::surplus)
                .or(this::configuring)
                .or(() -> CatalogStatus.outdatedAgent(view))
                .or(this::resizing)
                .or(new PoolerReport(view)::shortfall)
                .or(this::endpointsOutdated)
                .orElseGet(() -> Health.ready(
                        "Healthy",
                        view.primary().orElseThrow().name()
                                + (view.isReplica() ? " follows the source, and " : " is the primary, and ")
                                + count(view.standbys().size()) + " from it"));
    }

    private Optional<Health> stopped() {
        if (!view.spec().stopped()) {
            return Optional.empty();
        }
        return Optional.of(
                view.instances().stream().anyMatch(it -> it.pod().isPresent())
                        ? Health.reconciling("Stopping", "Waiting for the pods to end")
                        : Health.idle("Stopped", "The volumes are kept. Set spec.stopped to false to start it."));
    }

    private Optional<Health> restoring() {
        return view.backups()
                .restore()
                .filter(_ -> !view.saved().initialized())
                .map(it -> it.stage() == ArchiveReport.Stage.Failed
                        ? Health.stalled(
                                "RestoreFailed", "No database is made, since the restore fails: " + it.message())
                        : Health.reconciling("Restoring", it.message()));
    }

    private Optional<Health> sourceLost() {
        return new ReplicaReport(view, operations)
                .stalled(awaitingApproval().map(". "::concat).orElse(""));
    }

    private Optional<Health> diskFull() {
        return new StorageReport(view).full(awaitingApproval().map(". "::concat).orElse(""));
    }

    private Optional<Health> resizing() {
        return new StorageReport(view)
                .resizing()
                .map(it -> Health.reconciling(
                        "Resizing", it + awaitingApproval().map(". "::concat).orElse("")));
    }

    private Optional<Health> noPrimary() {
        if (view.healthyPrimary().isPresent()) {
            return Optional.empty();
        }
        String instances = describe(view.instances());
        if (view.saved().initialized() && view.instances().stream().allMatch(it -> it.is(State.Blank))) {
            return Optional.of(Health.stalled(
                    "DataMissing",
                    "This cluster has held data, but all its volumes are empty, so no empty database is made in its place. "
                            + (view.isReplica()
                                    ? "To copy its source again, create a Rejoin"
                                    : "To come back from a backup: mainstay restore "
                                            + view.names().cluster())
                            + ". To start afresh, delete it with deletionPolicy: Delete."));
        }
        return view.electionBlocked()
                .filter(_ -> view.saved().initialized())
                .map(missing -> Health.stalled(
                        "FailoverBlocked", "Nothing is promoted: " + missing + ". " + instances + ". " + wayOut()))
                .or(this::obstacle)
                .or(() -> Optional.of(
                        Health.reconciling(view.saved().initialized() ? "NoPrimary" : "Creating", instances)));
    }

    private String wayOut() {
        return awaitingApproval()
                .orElse("It recovers by itself when they return. To accept losing commits instead: mainstay failover "
                        + view.names().cluster() + " --to POD --force");
    }

    private Optional<Health> obstacle() {
        return view.instances().stream()
                .flatMap(instance -> instance
                        .obstacle()
                        .or(() -> Optional.of(Health.stalled("InstanceBroken", ""))
                                .filter(_ -> instance.is(State.Broken)))
                        .filter(Health::stalled)
                        .map(it -> Health.stalled(
                                it.reason(),
                                instance.describe()
                                        + awaitingApproval().map(". "::concat).orElse("")))
                        .stream())
                .findFirst();
    }

    private Optional<Health> rejected() {
        List<String> rejections = view.instances().stream()
                .flatMap(it ->
                        it.report().filter(report -> report.appliedRevision().equals(view.revision())).stream())
                .flatMap(report -> report.rejected().stream())
                .distinct()
                .sorted()
                .toList();
        if (rejections.isEmpty()) {
            return Optional.empty();
        }
        String list = String.join("; ", rejections);
        // What PostgreSQL misses may be in an extension image that the instances do not have yet.
        if (!view.spec().extensionImages().isEmpty()) {
            Optional<Health> pending = new ChangeDiagnosis(view, operations)
                    .health()
                    .or(() -> Optional.of(Health.reconciling(
                                    "WaitingForExtensions",
                                    "Until its instances have restarted, the cluster serves without these: " + list))
                            .filter(_ -> view.instances().stream().anyMatch(Instance::awaitsRestart)));
            if (pending.isPresent()) {
                return pending;
            }
        }
        return Optional.of(Health.stalled(
                "RejectedByPostgres", "The cluster serves without these; correct them in the spec: " + list));
    }

    private Optional<Health> operationRunning() {
        return operations.stream()
                .filter(it -> it.running() && it.disruptive())
                .findFirst()
                .map(it -> Health.reconciling(
                        "OperationRunning",
                        it.type() + " " + it.name() + ": " + it.getStatus().message()));
    }

    private Optional<Health> primaryEndpointOutdated() {
        return view.primaryEndpointProblem().map(it -> Health.reconciling(ENDPOINTS_OUTDATED, it));
    }

    private Optional<Health> endpointsOutdated() {
        return view.endpoints().stream()
                .flatMap(it -> it.problem().stream())
                .findFirst()
                .map(it -> Health.reconciling(ENDPOINTS_OUTDATED, "Every instance serves, but " + it));
    }

    private Optional<Health> standbyMissing() {
        List<Instance> missing =
                view.standbys().stream().filter(it -> !view.dependable(it)).toList();
        return missing.isEmpty()
                ? Optional.empty()
                : Optional.of(Health.reconciling(
                        "WaitingForStandbys",
                        "The primary serves. " + describe(missing)
                                + awaitingApproval().map(". "::concat).orElse("")));
    }

    private Optional<Health> surplus() {
        int count = view.instances().size();
        return count == view.spec().replicas()
                ? Optional.empty()
                : Optional.of(Health.reconciling(
                        "Scaling",
                        "There are " + count + " instances, and " + view.spec().replicas() + " are wanted"
                                + awaitingApproval().map(". "::concat).orElse("")));
    }

    private Optional<Health> configuring() {
        boolean readsAreServed = view.standbys().stream().anyMatch(it -> it.routable() && !it.refusesApplications());
        Optional<Health> demoted = view.standbys().stream()
                .filter(it -> it.refusesApplications() && !readsAreServed)
                .findFirst()
                .map(it -> Health.reconciling("Configuring", it.describe()));
        return demoted.or(() -> view.instances().stream()
                .filter(it -> !(it.routable() || it.refusesApplications())
                        || !it.labelled(view.role(it))
                        || !view.configured(it))
                .findFirst()
                .map(it -> Health.reconciling(
                        "Configuring",
                        it.name()
                                + (it.routable()
                                        ? " is applying the configuration"
                                        : " serves, but Kubernetes does not show its pod as ready"))));
    }

    private Optional<String> awaitingApproval() {
        return operations.stream()
                .filter(it -> it.phase().equals(Optional.of(Phase.AwaitingApproval)))
                .findFirst()
                .map(it -> "A " + it.type() + " awaits approval: mainstay approve " + it.name());
    }

    private static String describe(List<Instance> instances) {
        return instances.stream().map(Instance::describe).collect(joining("; "));
    }

    private static String count(int standbys) {
        return switch (standbys) {
            case 0 -> "no standby streams";
            case 1 -> "1 standby streams";
            default -> standbys + " standbys stream";
        };
    }
}
