package dev.mainstay.postgres.apply;

import dev.mainstay.api.operation.Operation;
import dev.mainstay.api.operation.OperationType;
import dev.mainstay.api.postgres.PostgresCluster;
import dev.mainstay.api.postgres.PostgresClusterSpec;
import dev.mainstay.api.postgres.PostgresClusterStatus;
import dev.mainstay.kit.Reconciliation;
import dev.mainstay.kit.apply.Children;
import dev.mainstay.kit.objects.UserIds;
import dev.mainstay.postgres.agent.AgentClient;
import dev.mainstay.postgres.agent.CompanionClient;
import dev.mainstay.postgres.model.ClusterNames;
import dev.mainstay.postgres.model.PoolerView;
import dev.mainstay.postgres.pooler.PoolerObjects;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Applies a cluster's pooler, or removes it, and reads how it stands. */
public record PoolerProvisioner(
        Reconciliation<PostgresClusterStatus, PostgresCluster> reconciliation, ClusterNames names) {
    private static final List<Class<? extends HasMetadata>> KINDS =
            List.of(Service.class, Deployment.class, PodDisruptionBudget.class);

    public void apply(String image, UserIds userIds, List<Operation> unfinished) {
        PostgresClusterSpec spec = reconciliation.resource().getSpec();
        Children children = reconciliation.children();
        if (!spec.hasReadOnlyPooler()) {
            children.get(Service.class, PoolerObjects.readOnlyName(names)).ifPresent(children::delete);
        }
        if (spec.pooler() == null) {
            KINDS.forEach(kind -> children.get(kind, PoolerObjects.name(names)).ifPresent(children::delete));
            return;
        }
        boolean restarting = unfinished.stream().anyMatch(it -> it.running() && it.is(OperationType.RestartPooler));
        // Pods that serve nobody have no client to lose, and the new template may be what mends them.
        Optional<String> released = deployment()
                .filter(_ -> !restarting && pods().anyMatch(Readiness::isPodReady))
                .map(it -> it.getMetadata().getAnnotations().get(PoolerView.RELEASED));
        var objects = new PoolerObjects(names, spec, spec.pooler(), image, userIds);
        children.apply(objects.service(addresses()));
        if (spec.hasReadOnlyPooler()) {
            children.apply(objects.readOnlyService());
        }
        children.apply(objects.disruptionBudget());
        children.apply(objects.deployment(released));
    }

    public PoolerView view(AgentClient agents) {
        return reconciliation.resource().getSpec().pooler() == null
                ? PoolerView.NONE
                : new PoolerView(deployment(), CompanionClient.of(pods().toList(), agents, reconciliation.now()));
    }

    Map<String, String> addresses() {
        return PoolerObjects.addresses(pods().toList());
    }

    private Optional<Deployment> deployment() {
        return reconciliation.children().get(Deployment.class, PoolerObjects.name(names));
    }

    private Stream<Pod> pods() {
        return reconciliation.children().list(Pod.class).stream()
                .filter(it -> it.getMetadata()
                        .getLabels()
                        .entrySet()
                        .containsAll(PoolerObjects.selector(names).entrySet()))
                .filter(it -> !it.isMarkedForDeletion()
                        && !"Failed".equals(it.getStatus().getPhase()));
    }
}
