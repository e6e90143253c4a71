package dev.mainstay.postgres.apply;

import static java.util.Objects.requireNonNullElse;

import dev.mainstay.api.Durations;
import dev.mainstay.api.postgres.BackupSpec;
import dev.mainstay.api.postgres.PostgresCluster;
import dev.mainstay.api.postgres.PostgresClusterSpec;
import dev.mainstay.api.postgres.PostgresClusterStatus;
import dev.mainstay.api.postgres.RestoreSpec;
import dev.mainstay.api.postgres.TargetTime;
import dev.mainstay.kit.Reconciliation;
import dev.mainstay.kit.apply.Children;
import dev.mainstay.kit.objects.Json;
import dev.mainstay.kit.objects.UserIds;
import dev.mainstay.kit.status.Stall;
import dev.mainstay.postgres.agent.AgentClients;
import dev.mainstay.postgres.backup.Repositories;
import dev.mainstay.postgres.backup.RepositoryObjects;
import dev.mainstay.postgres.backup.RepositoryViews;
import dev.mainstay.postgres.backup.RestoreSource;
import dev.mainstay.postgres.credentials.Certificates;
import dev.mainstay.postgres.credentials.UserSecrets;
import dev.mainstay.postgres.model.BackupState;
import dev.mainstay.postgres.model.ClusterNames;
import dev.mainstay.postgres.model.ClusterState;
import dev.mainstay.postgres.pki.CertificateAndKey;
import dev.mainstay.postgres.pki.CertificateAuthority;
import dev.mainstay.postgres.status.StatusReport;
import dev.mainstay.wire.PodLayout;
import dev.mainstay.wire.backup.BackupConfig;
import dev.mainstay.wire.backup.BackupConfig.Repository;
import dev.mainstay.wire.backup.BackupConfig.Tls;
import dev.mainstay.wire.backup.RepositoryCommand;
import dev.mainstay.wire.backup.RepositoryRole;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Tells a cluster's pods where to archive and what to restore, and applies its repository pod. */
public final class BackupProvisioner {
    private final Reconciliation<PostgresClusterStatus, PostgresCluster> reconciliation;
    private final AgentClients agents;
    private final ClusterState saved;
    private final ClusterNames names;
    private final PostgresClusterSpec spec;
    private final Repositories repositories;
    private final Map<String, String> secretValues = new TreeMap<>();

    public BackupProvisioner(
            Reconciliation<PostgresClusterStatus, PostgresCluster> reconciliation,
            AgentClients agents,
            ClusterState saved) {
        this.reconciliation = reconciliation;
        this.agents = agents;
        this.saved = saved;
        this.names = ClusterNames.of(reconciliation.resource());
        this.spec = reconciliation.resource().getSpec();
        this.repositories = new Repositories(new UserSecrets(reconciliation.client(), names.namespace())::get);
    }

    /** For the agents' Secret. */
    public Map<String, String> secretValues(CertificateAuthority authority) {
        var archiving = new EnumMap<RepositoryRole, BackupConfig.Archiving>(RepositoryRole.class);
        BackupState backups = saved.backups();
        if (spec.backsUp() && backups != null) {
            Repositories.requireApart(names, spec.backupSettings());
            Tls own = identity(
                    "backup",
                    authority,
                    BackupConfig.OWN_NAME,
                    List.of(
                            names.qualified(names.repositoryService()),
                            "*." + names.qualified(names.headlessService())));
            for (RepositoryRole role : RepositoryRole.values()) {
                RepositoryViews.settings(role, spec)
                        .ifPresent(it -> archiving.put(
                                role,
                                new BackupConfig.Archiving(
                                        repositories.of(names, it, () -> own),
                                        backups.archive(),
                                        own,
                                        Durations.parse(it.retention()).toSeconds())));
            }
        }
        BackupConfig.Restoring restoring = saved.pendingRestore(spec)
                .map(restore -> restoring(
                        restore,
                        Optional.ofNullable(archiving.get(roleOf(restore))).map(BackupConfig.Archiving::repository)))
                .orElse(null);
        if (!archiving.isEmpty() || restoring != null) {
            secretValues.put(
                    BackupConfig.SECRET_KEY,
                    Json.text(new BackupConfig(
                            archiving.get(RepositoryRole.FIRST), archiving.get(RepositoryRole.SECONDARY), restoring)));
        }
        return secretValues;
    }

    public void applyRepository(UserIds userIds) {
        Children children = reconciliation.children();
        Optional<RepositoryObjects> objects = Optional.ofNullable(saved.backups())
                .filter(_ -> spec.backsUp())
                .map(it -> new RepositoryObjects(names, spec, it, userIds));
        children.list(StatefulSet.class).stream()
                .filter(it -> it.getMetadata().getLabels().containsKey(RepositoryObjects.SERIAL_LABEL))
                .filter(it -> objects.filter(current -> current.metadata()
                                .getName()
                                .equals(it.getMetadata().getName()))
                        .isEmpty())
                .forEach(children::delete);
        if (objects.filter(RepositoryObjects::onVolume).isPresent()) {
            children.apply(objects.get().service());
            VolumeClaims.apply(children, objects.get().metadata(), objects.get().storage());
        } else {
            children.get(Service.class, names.repositoryService()).ifPresent(children::delete);
        }
        objects.ifPresent(it -> children.apply(it.statefulSet(hasInstancePods())));
    }

    private static RepositoryRole roleOf(RestoreSpec restore) {
        return Boolean.TRUE.equals(restore.secondary()) ? RepositoryRole.SECONDARY : RepositoryRole.FIRST;
    }

    private boolean hasInstancePods() {
        return reconciliation.children().list(Pod.class).stream()
                .anyMatch(it -> ClusterNames.serialOf(it).isPresent());
    }

    private BackupConfig.Restoring restoring(RestoreSpec restore, Optional<Repository> own) {
        String time = Optional.ofNullable(restore.targetTime())
                .flatMap(TargetTime::parse)
                .map(Instant::toString)
                .orElse(null);
        if (restore.cluster() != null && !restore.cluster().equals(names.cluster())) {
            return fromCluster(restore.cluster(), restore, time);
        }
        Repository source = restore.objectStore()
                .map(store -> repositories.inObjectStore(
                        store,
                        Repositories.path(names, restore.path() != null ? restore.path() : store.path()),
                        restore.encryptionSecret()))
                .or(() -> own)
                .orElseThrow(
                        () -> new Stall(
                                "InvalidSpec",
                                "restore: name a cluster or an object store, since this cluster has no such repository of its own"));
        return new BackupConfig.Restoring(
                source, restore.archive(), restore.backup(), time, null, null, check(restore, spec));
    }

    private BackupConfig.Restoring fromCluster(String name, RestoreSpec restore, @Nullable String time) {
        var sourceNames = new ClusterNames(names.namespace(), name);
        PostgresCluster source = reconciliation
                .context()
                .getPrimaryCache()
                .get(new ResourceID(name, names.namespace()))
                .filter(it -> it.getSpec().backsUp())
                .orElseThrow(() -> new Stall(
                        "SourceMissing",
                        "restore.cluster names " + name
                                + ", and this namespace has no PostgresCluster of that name with backups"));
        RepositoryRole role = roleOf(restore);
        BackupSpec settings = RepositoryViews.settings(role, source.getSpec())
                .orElseThrow(() ->
                        new Stall("SourceMissing", "restore.secondary: " + name + " has no secondary repository"));
        CertificateAuthority authority =
                Certificates.authorityIn(repositories.secrets().apply("restore.cluster", sourceNames.authority()));
        boolean latest = time == null && restore.backup() == null && restore.archive() == null;
        String marker = "mainstay-" + reconciliation.resource().getMetadata().getUid();
        boolean marked = (restore.backup() == null || time != null) && flush(source, role, authority, marker);
        RestoreSource.objection(source, settings.repository(), latest && !marked)
                .ifPresent(stall -> {
                    throw stall;
                });
        Repository repository = repositories.of(
                sourceNames,
                settings,
                () -> identity("restore", authority, BackupConfig.GUEST_NAME, List.of(BackupConfig.GUEST_NAME)));
        return new BackupConfig.Restoring(
                repository,
                restore.archive(),
                restore.backup(),
                time,
                latest ? marker : null,
                reconciliation.resource().getMetadata().getCreationTimestamp(),
                check(restore, source.getSpec()));
    }

    /** Has the source's primary archive all that it has committed. Returns false if there is no primary to ask. */
    private boolean flush(PostgresCluster source, RepositoryRole role, CertificateAuthority authority, String marker) {
        Optional<Pod> primary = Optional.ofNullable(source.getStatus())
                .filter(status -> StatusReport.primaryTakesWrites(status)
                        && !source.getSpec().stopped())
                .map(PostgresClusterStatus::primary)
                // Not from the cache, which lacks the pods of other clusters while the operator starts.
                .map(pod -> reconciliation
                        .client()
                        .pods()
                        .inNamespace(names.namespace())
                        .withName(pod)
                        .get());
        primary.flatMap(pod -> agents.of(ClusterNames.of(source), authority, reconciliation.now())
                        .send(pod, role, new RepositoryCommand(RepositoryCommand.Type.Mark, marker, List.of())))
                .ifPresent(refusal -> {
                    throw Stall.briefly(
                            "AwaitingSource",
                            "Waiting for " + source.getMetadata().getName() + ": " + refusal);
                });
        return primary.isPresent();
    }

    private static BackupConfig.@Nullable Check check(RestoreSpec restore, PostgresClusterSpec source) {
        BackupSpec backup = source.backupSettings();
        return Boolean.TRUE.equals(restore.verify())
                ? new BackupConfig.Check(
                        requireNonNullElse(
                                backup.drillDatabase(),
                                source.allDatabases().getFirst().name()),
                        backup.drillQuery())
                : null;
    }

    /** It is kept in the Secret under its own keys too, so that the next reconcile finds it and issues no other. */
    private Tls identity(String key, CertificateAuthority authority, String commonName, List<String> hosts) {
        Optional<CertificateAndKey> current = reconciliation
                .children()
                .get(Secret.class, PodLayout.secretName(names.cluster()))
                .flatMap(it -> CertificateAndKey.in(it, key + ".crt", key + ".key"));
        CertificateAndKey identity = authority.keepOrIssue(
                current, commonName, hosts, Durations.parse(spec.tls().certificateLifetime()), reconciliation.now());
        secretValues.put(key + ".crt", identity.certificate());
        secretValues.put(key + ".key", identity.key());
        return new Tls(identity.certificate(), identity.key(), authority.bundle());
    }
}
