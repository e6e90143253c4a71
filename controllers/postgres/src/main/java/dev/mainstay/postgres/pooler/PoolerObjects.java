package dev.mainstay.postgres.pooler;

import static java.util.Objects.requireNonNullElse;

import dev.mainstay.api.Names;
import dev.mainstay.api.postgres.PoolerSpec;
import dev.mainstay.api.postgres.PostgresCluster;
import dev.mainstay.api.postgres.PostgresClusterSpec;
import dev.mainstay.kit.objects.Containers;
import dev.mainstay.kit.objects.Json;
import dev.mainstay.kit.objects.RestrictedSecurity;
import dev.mainstay.kit.objects.UserIds;
import dev.mainstay.postgres.model.ClusterNames;
import dev.mainstay.postgres.model.PoolerView;
import dev.mainstay.postgres.objects.DatabasePod;
import dev.mainstay.postgres.objects.PodTemplateMerge;
import dev.mainstay.postgres.objects.SharedObjects;
import dev.mainstay.wire.PodLayout;
import dev.mainstay.wire.PoolerConfig;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudgetBuilder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The pooler's Deployment, Service and disruption budget. */
public record PoolerObjects(
        ClusterNames names, PostgresClusterSpec cluster, PoolerSpec spec, String image, UserIds userIds) {
    /** Names the cluster on the pods, in place of the label by which users select the database pods. */
    public static final String OWNER_LABEL = Names.GROUP + "/pooler-of";

    private static final long USER = 65532;

    public static String name(ClusterNames names) {
        return PoolerConfig.serviceName(names.cluster());
    }

    public static String readOnlyName(ClusterNames names) {
        return name(names) + "-ro";
    }

    public static Map<String, String> selector(ClusterNames names) {
        return Map.of(OWNER_LABEL, names.cluster());
    }

    /** By the pod's name. One that is not ready counts too, since it may become ready while the operator is away. */
    public static Map<String, String> addresses(List<Pod> pods) {
        return pods.stream()
                .filter(it -> it.getStatus().getPodIP() != null)
                .collect(Collectors.toMap(
                        it -> it.getMetadata().getName(), it -> it.getStatus().getPodIP()));
    }

    /** The agents watch the pods that it lists. */
    public Service service(Map<String, String> addresses) {
        Service service = service(name(names), PodLayout.POSTGRES_PORT)
                .editMetadata()
                .addToAnnotations(PoolerConfig.PODS_ANNOTATION, PoolerConfig.formatPods(addresses))
                .endMetadata()
                .build();
        return SharedObjects.exposed(service, cluster.serviceSettings().pooler());
    }

    public Service readOnlyService() {
        return SharedObjects.exposed(
                service(readOnlyName(names), PoolerConfig.READ_ONLY_PORT).build(),
                cluster.serviceSettings().poolerRo());
    }

    private ServiceBuilder service(String name, int targetPort) {
        return new ServiceBuilder()
                .withMetadata(names.metadata(name))
                .withNewSpec()
                .withSelector(selector(names))
                // A request to cancel a query comes on a new connection, and only the pod that runs it can obey.
                .withSessionAffinity("ClientIP")
                .addNewPort()
                .withName("postgresql")
                .withPort(PodLayout.POSTGRES_PORT)
                .withNewTargetPort(targetPort)
                .endPort()
                .endSpec();
    }

    public PodDisruptionBudget disruptionBudget() {
        return new PodDisruptionBudgetBuilder()
                .withMetadata(names.metadata(name(names)))
                .withNewSpec()
                .withNewMaxUnavailable(1)
                .withUnhealthyPodEvictionPolicy("AlwaysAllow")
                .withSelector(pods())
                .endSpec()
                .build();
    }

    /**
     * Replacing a pod closes its clients' connections, so a changed template leaves the Deployment paused until it is
     * released. Paused, it still scales, and still replaces pods that are lost.
     *
     * @param released the revision that may run; empty for the one that is wanted
     */
    public Deployment deployment(Optional<String> released) {
        PodTemplateSpec template =
                DatabasePod.typed(PodTemplateMerge.placedAs(Json.tree(template()), cluster.podTemplate()));
        String revision = Json.digest(template);
        return new DeploymentBuilder()
                .withMetadata(names.metadata(name(names)))
                .editMetadata()
                .addToAnnotations(PoolerView.WANTED, revision)
                .addToAnnotations(PoolerView.RELEASED, released.orElse(revision))
                .endMetadata()
                .withNewSpec()
                .withReplicas(cluster.stopped() ? 0 : spec.replicas())
                .withPaused(released.filter(it -> !it.equals(revision)).isPresent() ? true : null)
                .withRevisionHistoryLimit(1)
                .withNewStrategy()
                .withNewRollingUpdate()
                .withNewMaxSurge(1)
                .withNewMaxUnavailable(0)
                .endRollingUpdate()
                .endStrategy()
                .withSelector(pods())
                .withTemplate(template)
                .endSpec()
                .build();
    }

    private PodTemplateSpec template() {
        ResourceRequirements modest = new ResourceRequirementsBuilder()
                .addToRequests("cpu", new Quantity("50m"))
                .addToRequests("memory", new Quantity("96Mi"))
                .build();
        return new PodTemplateSpecBuilder()
                .withNewMetadata()
                .addToLabels(selector(names))
                .addToLabels(Names.APP_NAME, "pgbouncer")
                .addToLabels(Names.APP_COMPONENT, "pooler")
                .addToLabels(Names.MANAGED_BY, Names.MAINSTAY)
                .addToAnnotations(Names.OWNER, HasMetadata.getKind(PostgresCluster.class) + "/" + names.cluster())
                .endMetadata()
                .withNewSpec()
                .withServiceAccountName(names.agent())
                .withEnableServiceLinks(false)
                .withTerminationGracePeriodSeconds(60L)
                .withSecurityContext(userIds.pod(USER))
                .withNewAffinity()
                .withNewPodAntiAffinity()
                .addNewPreferredDuringSchedulingIgnoredDuringExecution()
                .withWeight(100)
                .withNewPodAffinityTerm()
                .withTopologyKey("kubernetes.io/hostname")
                .withLabelSelector(pods())
                .endPodAffinityTerm()
                .endPreferredDuringSchedulingIgnoredDuringExecution()
                .endPodAntiAffinity()
                .endAffinity()
                .addNewContainer()
                .withName("pooler")
                .withImage(image)
                .withCommand(PoolerConfig.COMMAND)
                .withEnv(DatabasePod.identity(names))
                .withPorts(
                        Containers.port("postgresql", PodLayout.POSTGRES_PORT),
                        Containers.port(PodLayout.METRICS_PORT_NAME, PodLayout.METRICS_PORT))
                .withResources(requireNonNullElse(spec.resources(), modest))
                .withReadinessProbe(Containers.probe(PodLayout.READY_PATH, PodLayout.PROBE_PORT, 2, 5))
                .withSecurityContext(RestrictedSecurity.container())
                .withTerminationMessagePolicy("FallbackToLogsOnError")
                .withVolumeMounts(
                        Containers.readOnlyMount("config", PodLayout.CONFIG),
                        Containers.readOnlyMount("secret", PodLayout.SECRET),
                        Containers.mount("run", PodLayout.RUN))
                .endContainer()
                .addAllToVolumes(DatabasePod.agentVolumes(names))
                .endSpec()
                .build();
    }

    private LabelSelector pods() {
        return new LabelSelectorBuilder().withMatchLabels(selector(names)).build();
    }
}
