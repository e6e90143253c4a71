package dev.mainstay.rollback;

import dev.mainstay.api.operation.OperationType;
import dev.mainstay.api.rollback.RollbackPolicy;
import dev.mainstay.api.rollback.RollbackPolicyStatus;
import dev.mainstay.kit.Reconciliation;
import dev.mainstay.kit.operation.Operations;
import dev.mainstay.kit.status.Events;
import dev.mainstay.rollback.release.LiveConfiguration;
import dev.mainstay.rollback.release.ReleaseSnapshots;
import dev.mainstay.rollback.release.TargetWorkload;
import dev.mainstay.rollback.route.DeliveryRoute;
import dev.mainstay.rollback.route.Holds;
import dev.mainstay.rollback.route.RollbackWriter;
import dev.mainstay.rollback.route.SyncRequests;
import io.fabric8.kubernetes.api.model.ConfigMap;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** One reconcile of one policy: observe, plan, save the status, and then act. */
record RollbackReconciler(
        RollbackDependencies services, Reconciliation<RollbackPolicyStatus, RollbackPolicy> reconciliation) {
    private static final Duration UNTIL_PODS_ARE_LISTED = Duration.ofSeconds(5);

    Optional<Duration> run(TargetWorkload workload, DeliveryRoute route) {
        Operations operations = operations();
        return new PolicyObserver(reconciliation.client(), services, reconciliation.resource(), reconciliation.now())
                .observe(workload, route, operations.all())
                .map(view -> act(RollbackPlanner.plan(view), view, operations))
                .orElse(Optional.of(UNTIL_PODS_ARE_LISTED));
    }

    /** Puts back what a hold has changed, for a policy that is deleted or has lost its workload. */
    void releaseHold() {
        RollbackPolicy policy = reconciliation.resource();
        reconciliation.status().map(RollbackPolicyStatus::hold).ifPresent(hold -> {
            SyncRequests.withdraw(services.routes().of(hold), operations().all(), reconciliation.now())
                    .ifPresent(writer()::make);
            Optional<TargetWorkload> workload = TargetWorkload.read(reconciliation.client(), policy);
            Map<String, ConfigMap> configMaps = LiveConfiguration.configMaps(
                    reconciliation.client(),
                    policy.getMetadata().getNamespace(),
                    workload.map(it -> it.template().getSpec()).stream().toList());
            Holds.release(hold, services.routes().of(hold), workload, configMaps.values())
                    .forEach(writer()::make);
        });
    }

    private Optional<Duration> act(RollbackPlan plan, PolicyView view, Operations operations) {
        save(plan, view);
        plan.decision().writes().forEach(writer()::make);
        plan.operations().ifPresent(work -> {
            operations.withdrawUnless(
                    operation -> work.kept().contains(operation.name()), "it is no longer called for");
            operations.run(
                    work.approvals(),
                    Map.of(
                            OperationType.Rollback,
                            _ -> plan.decision().progress().orElseThrow()));
            // It is started by the next reconcile, which will have looked for reasons to ask for approval.
            work.request().ifPresent(operations::request);
        });
        // Our own writes to the Operations do not wake us, and the status has yet to tell of them.
        return operations.all().equals(view.operations())
                ? Stream.concat(operations.recheck().stream(), plan.recheck().stream())
                        .min(Comparator.naturalOrder())
                : Optional.of(Duration.ZERO);
    }

    /** A snapshot exists for as long as the saved status names it, and the finalizer for as long as it has a hold. */
    private void save(RollbackPlan plan, PolicyView view) {
        var snapshots = new ReleaseSnapshots(reconciliation.client(), reconciliation.resource());
        plan.decision().snapshot().ifPresent(snapshots::store);
        boolean holding = plan.status().hold() != null;
        if (holding) {
            reconciliation.holdFinalizer(true);
        }
        reconciliation.save(plan.status());
        // Before anything else can fail: to the next reconcile they are no news.
        plan.events().forEach(event -> announce(event, view.workload()));
        reconciliation.holdFinalizer(holding);
        List<String> kept = StableReleases.snapshotNames(plan.status());
        StableReleases.snapshotNames(view.saved()).stream()
                .filter(name -> !kept.contains(name))
                .forEach(snapshots::delete);
    }

    private void announce(RollbackPlan.Announcement event, TargetWorkload workload) {
        if (event.warning()) {
            reconciliation.events().warning(event.reason(), event.message());
        } else {
            reconciliation.events().normal(event.reason(), event.message());
        }
        if (event.onWorkload()) {
            new Events(reconciliation.client(), workload.resource(), reconciliation.now())
                    .warning(event.reason(), event.message());
        }
    }

    private Operations operations() {
        RollbackPolicy policy = reconciliation.resource();
        return new Operations(
                reconciliation,
                services.fleet(),
                policy.getSpec().targetRef().asTarget(),
                policy.getMetadata().getNamespace());
    }

    private RollbackWriter writer() {
        return new RollbackWriter(reconciliation.client(), services.routes());
    }
}
