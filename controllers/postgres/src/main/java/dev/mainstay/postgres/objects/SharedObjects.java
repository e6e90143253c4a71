package dev.mainstay.postgres.objects;

import dev.mainstay.api.Names;
import dev.mainstay.api.postgres.ServicesSpec;
import dev.mainstay.kit.objects.PolicyRules;
import dev.mainstay.postgres.model.ClusterNames;
import dev.mainstay.postgres.model.SpecCheck;
import dev.mainstay.wire.PodLayout;
import dev.mainstay.wire.PoolerConfig;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.api.model.ServiceSpecBuilder;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudgetBuilder;
import io.fabric8.kubernetes.api.model.rbac.PolicyRule;
import io.fabric8.kubernetes.api.model.rbac.RoleBindingBuilder;
import io.fabric8.kubernetes.api.model.rbac.RoleBuilder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The objects that a cluster's instances have in common. */
public final class SharedObjects {
    private SharedObjects() {}

    public static List<Service> services(ClusterNames names, int epoch, ServicesSpec wanted) {
        var standbys = names.podSelector(epoch);
        standbys.put(Names.ROLE, ClusterNames.STANDBY);
        return List.of(
                // Its selector comes from the Lease. It names one pod, so readiness could only delay or mislead it.
                exposed(
                        service(
                                names,
                                names.primaryService(),
                                new ServiceSpecBuilder().withPublishNotReadyAddresses(true)),
                        wanted.rw()),
                exposed(
                        service(names, names.standbyService(), new ServiceSpecBuilder().withSelector(standbys)),
                        wanted.ro()),
                exposed(
                        service(
                                names,
                                names.anyService(),
                                new ServiceSpecBuilder().withSelector(names.podSelector(epoch))),
                        wanted.r()),
                service(
                        names,
                        names.headlessService(),
                        new ServiceSpecBuilder()
                                .withSelector(names.podSelector())
                                .withClusterIP("None")
                                .withPublishNotReadyAddresses(true)));
    }

    /** The same Service with the user's choices, which cannot displace Mainstay's labels and annotations. */
    public static Service exposed(Service service, ServicesSpec.@Nullable Exposure wanted) {
        if (wanted == null) {
            return service;
        }
        return service.edit()
                .editMetadata()
                .addToLabels(usersOwn(wanted.labels()))
                .addToAnnotations(usersOwn(wanted.annotations()))
                .endMetadata()
                .editSpec()
                .withType(wanted.type() == null ? null : wanted.type().name())
                .withLoadBalancerSourceRanges(wanted.loadBalancerSourceRanges())
                .editFirstPort()
                .withNodePort(wanted.nodePort())
                .endPort()
                .endSpec()
                .build();
    }

    private static Map<String, String> usersOwn(Map<String, String> entries) {
        var own = new TreeMap<>(entries);
        own.keySet().removeIf(SpecCheck::isReservedKey);
        return own;
    }

    public static PodDisruptionBudget disruptionBudget(ClusterNames names, int epoch) {
        return new PodDisruptionBudgetBuilder()
                .withMetadata(names.metadata(names.cluster()))
                .withNewSpec()
                .withNewMaxUnavailable(1)
                .withNewSelector()
                .withMatchLabels(names.podSelector(epoch))
                .endSelector()
                .endSpec()
                .build();
    }

    /** PostgreSQL can read its pod's token, so the agents reach four objects, and change two. */
    public static List<HasMetadata> agentAccess(
            ClusterNames names,
            List<String> leases,
            Set<String> poolerPods,
            Map<String, String> annotations,
            List<LocalObjectReference> pullSecrets) {
        String cluster = names.cluster();
        return List.of(
                new ServiceAccountBuilder()
                        .withMetadata(names.metadata(names.agent())
                                .edit()
                                .addToAnnotations(annotations)
                                .build())
                        // Here rather than in the pods' template, so that a change asks for no restart.
                        .withImagePullSecrets(pullSecrets)
                        .build(),
                new RoleBuilder()
                        .withMetadata(names.metadata(names.agent()))
                        .withRules(
                                PolicyRules.allowOn(
                                        leases,
                                        List.of("get", "list", "watch", "update", "patch"),
                                        "coordination.k8s.io",
                                        "leases"),
                                PolicyRules.allowOn(
                                        names.primaryService(),
                                        List.of("get", "list", "watch", "patch"),
                                        PolicyRules.CORE,
                                        "services"),
                                PolicyRules.allowOn(
                                        PodLayout.configMapName(cluster),
                                        PolicyRules.READ,
                                        PolicyRules.CORE,
                                        "configmaps"),
                                PolicyRules.allowOn(
                                        PodLayout.secretName(cluster), PolicyRules.READ, PolicyRules.CORE, "secrets"))
                        .addAllToRules(poolerAccess(cluster, poolerPods))
                        .build(),
                new RoleBindingBuilder()
                        .withMetadata(names.metadata(names.agent()))
                        .withNewRoleRef("rbac.authorization.k8s.io", "Role", names.agent())
                        .addNewSubject()
                        .withKind("ServiceAccount")
                        .withName(names.agent())
                        .withNamespace(names.namespace())
                        .endSubject()
                        .build());
    }

    private static Service service(ClusterNames names, String name, ServiceSpecBuilder spec) {
        spec.addNewPort()
                .withName("postgresql")
                .withPort(PodLayout.POSTGRES_PORT)
                .withNewTargetPort(PodLayout.POSTGRES_PORT)
                .endPort();
        return new ServiceBuilder()
                .withMetadata(names.metadata(name))
                .withSpec(spec.build())
                .build();
    }

    /** For taking a dead pooler out of its Service. */
    private static List<PolicyRule> poolerAccess(String cluster, Set<String> pods) {
        PolicyRule service =
                PolicyRules.allowOn(PoolerConfig.serviceName(cluster), PolicyRules.READ, PolicyRules.CORE, "services");
        List<String> names = pods.stream().sorted().toList();
        return names.isEmpty()
                ? List.of(service)
                : List.of(
                        service,
                        PolicyRules.allowOn(names, List.of("get"), PolicyRules.CORE, "pods"),
                        PolicyRules.allowOn(names, List.of("patch"), PolicyRules.CORE, "pods/status"));
    }
}
