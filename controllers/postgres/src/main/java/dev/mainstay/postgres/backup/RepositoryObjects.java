package dev.mainstay.postgres.backup;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.mainstay.api.Names;
import dev.mainstay.api.postgres.PostgresCluster;
import dev.mainstay.api.postgres.PostgresClusterSpec;
import dev.mainstay.api.postgres.RepositorySpec;
import dev.mainstay.api.postgres.StorageSpec;
import dev.mainstay.kit.objects.Containers;
import dev.mainstay.kit.objects.Json;
import dev.mainstay.kit.objects.RestrictedSecurity;
import dev.mainstay.kit.objects.UserIds;
import dev.mainstay.postgres.model.BackupState;
import dev.mainstay.postgres.model.ClusterNames;
import dev.mainstay.postgres.objects.DatabasePod;
import dev.mainstay.postgres.objects.PodTemplateMerge;
import dev.mainstay.wire.PodLayout;
import dev.mainstay.wire.backup.BackupConfig;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetBuilder;
import java.util.Map;
import java.util.TreeMap;

/** The repository pod, which takes the backups, and its Service and volume. */
public record RepositoryObjects(ClusterNames names, PostgresClusterSpec spec, BackupState saved, UserIds userIds) {
    /** Names the cluster on the pods, in place of the label by which users select the database pods. */
    public static final String OWNER_LABEL = Names.GROUP + "/repository-of";

    /** On a repository's StatefulSet, pod and claim. */
    public static final String SERIAL_LABEL = Names.GROUP + "/repository";

    private static final long USER = 65532;

    public boolean onVolume() {
        return spec.backupSettings().repository() instanceof RepositorySpec.OnVolume;
    }

    public Service service() {
        return new ServiceBuilder()
                .withMetadata(names.metadata(names.repositoryService()))
                .withNewSpec()
                .withSelector(selector())
                .withPublishNotReadyAddresses(true)
                .addNewPort()
                .withName("pgbackrest")
                .withPort(BackupConfig.SERVER_PORT)
                .withNewTargetPort(BackupConfig.SERVER_PORT)
                .endPort()
                .endSpec()
                .build();
    }

    public StorageSpec storage() {
        long twice = new Quantity(spec.storage().size()).getNumericalAmount().longValue() * 2;
        return requireNonNullElse(
                spec.backupSettings().storage(),
                new StorageSpec(
                        Math.ceilDiv(twice, 1 << 20) + "Mi", spec.storage().storageClassName(), null));
    }

    public ObjectMeta metadata() {
        return names.metadata(names.repository(saved.repositorySerial()))
                .edit()
                .addToLabels(SERIAL_LABEL, String.valueOf(saved.repositorySerial()))
                .build();
    }

    /** When the cluster is stopped, the pod outlasts the instances, so that the primary can archive its last WAL. */
    public StatefulSet statefulSet(boolean instancesRun) {
        ObjectNode template = PodTemplateMerge.placedAs(Json.tree(template()), spec.podTemplate());
        return new StatefulSetBuilder()
                .withMetadata(metadata())
                .withNewSpec()
                .withReplicas(spec.stopped() && !instancesRun ? 0 : 1)
                .withServiceName(names.repositoryService())
                .withPodManagementPolicy("Parallel")
                .withNewSelector()
                .withMatchLabels(selector())
                .endSelector()
                .withTemplate(DatabasePod.typed(template))
                .endSpec()
                .build();
    }

    private Map<String, String> selector() {
        return new TreeMap<>(
                Map.of(OWNER_LABEL, names.cluster(), SERIAL_LABEL, String.valueOf(saved.repositorySerial())));
    }

    private PodTemplateSpec template() {
        Volume repository = onVolume()
                ? new VolumeBuilder()
                        .withName("repository")
                        .withNewPersistentVolumeClaim(names.repository(saved.repositorySerial()), null)
                        .build()
                : Containers.emptyDir("repository");
        return new PodTemplateSpecBuilder()
                .withNewMetadata()
                .addToLabels(selector())
                .addToLabels(Names.APP_COMPONENT, "repository")
                .addToLabels(Names.MANAGED_BY, Names.MAINSTAY)
                .addToAnnotations(Names.OWNER, HasMetadata.getKind(PostgresCluster.class) + "/" + names.cluster())
                .endMetadata()
                .withNewSpec()
                .withServiceAccountName(names.agent())
                .withEnableServiceLinks(false)
                .withTerminationGracePeriodSeconds(5L)
                .withSecurityContext(userIds.podWithVolume(USER))
                .addNewContainer()
                .withName("repository")
                .withImage(saved.tools().image())
                .withCommand(BackupConfig.REPOSITORY_COMMAND)
                .withEnv(DatabasePod.identity(names))
                .withNewResources()
                .addToRequests("cpu", new Quantity("20m"))
                .addToRequests("memory", new Quantity("128Mi"))
                .endResources()
                .withSecurityContext(RestrictedSecurity.container())
                .withTerminationMessagePolicy("FallbackToLogsOnError")
                .withVolumeMounts(
                        Containers.mount("repository", PodLayout.VOLUME),
                        Containers.readOnlyMount("config", PodLayout.CONFIG),
                        Containers.readOnlyMount("secret", PodLayout.SECRET),
                        Containers.mount("run", PodLayout.RUN),
                        Containers.mount("tmp", "/tmp"))
                .endContainer()
                .addAllToVolumes(DatabasePod.agentVolumes(names))
                .addToVolumes(repository, Containers.emptyDir("tmp"))
                .endSpec()
                .build();
    }
}
