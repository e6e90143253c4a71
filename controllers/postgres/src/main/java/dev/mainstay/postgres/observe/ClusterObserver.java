package dev.mainstay.postgres.observe;

import dev.mainstay.api.postgres.PostgresCluster;
import dev.mainstay.api.postgres.PostgresClusterSpec;
import dev.mainstay.api.postgres.PostgresClusterStatus;
import dev.mainstay.kit.Reconciliation;
import dev.mainstay.kit.apply.Children;
import dev.mainstay.kit.objects.Secrets;
import dev.mainstay.kit.status.Health;
import dev.mainstay.postgres.agent.AgentClient;
import dev.mainstay.postgres.agent.CompanionClient;
import dev.mainstay.postgres.apply.PoolerProvisioner;
import dev.mainstay.postgres.apply.VolumeClaims;
import dev.mainstay.postgres.model.BackupState;
import dev.mainstay.postgres.model.BackupView;
import dev.mainstay.postgres.model.ChangeView;
import dev.mainstay.postgres.model.ClusterNames;
import dev.mainstay.postgres.model.ClusterState;
import dev.mainstay.postgres.model.ClusterView;
import dev.mainstay.postgres.model.ImageCheck;
import dev.mainstay.postgres.model.Instance;
import dev.mainstay.postgres.model.InstanceList;
import dev.mainstay.postgres.model.PodProblem;
import dev.mainstay.postgres.model.PoolerView;
import dev.mainstay.postgres.model.ServiceEndpoints;
import dev.mainstay.postgres.model.TrustView;
import dev.mainstay.postgres.objects.DatabasePod;
import dev.mainstay.postgres.plan.ClusterObjects;
import dev.mainstay.postgres.pooler.PoolerObjects;
import dev.mainstay.wire.AgentSecret;
import dev.mainstay.wire.InstanceReport;
import dev.mainstay.wire.LeaseSummary;
import dev.mainstay.wire.PodLayout;
import dev.mainstay.wire.backup.ArchiveReport;
import dev.mainstay.wire.backup.RepositoryReport;
import dev.mainstay.wire.backup.RepositoryRole;
import dev.mainstay.wire.transfer.Transfer;
import dev.mainstay.wire.transfer.TransferReport;
import dev.mainstay.wire.transfer.UpgradeCheck;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads a cluster: its objects from the caches, and then a {@link ClusterView}, for which it also asks the agents. */
public record ClusterObserver(
        Reconciliation<PostgresClusterStatus, PostgresCluster> reconciliation, ClusterNames names) {

    public ClusterObjects objects() {
        Children children = reconciliation.children();
        return new ClusterObjects(
                reconciliation.resource(),
                children.find(ConfigMap.class, names.recordMap()),
                children.list(PersistentVolumeClaim.class),
                children.list(StatefulSet.class),
                children.list(Pod.class),
                children.list(Lease.class),
                reconciliation.now());
    }

    /** From the API server itself when asked: the caches may be seconds behind an election. */
    private Optional<LeaseSummary> lease(ClusterState saved, boolean live) {
        String name = saved.lease(names);
        Optional<Lease> lease = live
                ? Optional.ofNullable(reconciliation
                        .client()
                        .leases()
                        .inNamespace(names.namespace())
                        .withName(name)
                        .get())
                : reconciliation.children().get(Lease.class, name);
        return lease.flatMap(ClusterObjects::summarize);
    }

    /** The default image is the operator's for spec.version. */
    public ClusterView view(
            ClusterState saved, AgentClient agents, boolean liveLease, ImageCheck image, String defaultImage) {
        ClusterView view = instances(saved, agents, liveLease);
        Optional<ClusterView> successor = saved.upgraded().map(next -> instances(next, agents, liveLease));
        Optional<UpgradeCheck> check = view.healthyPrimary()
                .filter(_ -> view.versionChangeWanted() && !saved.changingVersion())
                .flatMap(Instance::pod)
                .flatMap(it -> agents.get(it, Transfer.CHECK_PATH, UpgradeCheck.class));
        Optional<TransferReport> transfer = successor
                .or(() -> Optional.of(view).filter(_ -> saved.importing()))
                // The pods of a revert window begin in their former epoch, and would report on a transfer of that time.
                .flatMap(set -> answeringLeader(set)
                        .filter(it -> ClusterNames.isOf(it, set.saved().epoch())))
                .flatMap(it -> agents.get(it, Transfer.PATH, TransferReport.class));
        BackupView backups = backups(saved, agents, answeringLeader(view));
        return view.with(
                backups,
                new ChangeView(image, check, successor, transfer, defaultImage),
                new PoolerProvisioner(reconciliation, names).view(agents),
                CompanionClient.trust(reconciliation, names, backups, agents));
    }

    private static Optional<Pod> answeringLeader(ClusterView view) {
        return view.leader().pod().filter(_ -> view.leader().report().isPresent());
    }

    private ClusterView instances(ClusterState saved, AgentClient agents, boolean liveLease) {
        List<InstanceList.Member> members = saved.roster().members();
        List<Pod> pods =
                members.stream().flatMap(member -> pod(member).stream()).toList();
        // A new cluster's first status waits for no agent: their pods are a moment old.
        boolean justMade = reconciliation.status().isEmpty() && !saved.initialized();
        Map<String, InstanceReport> reports = justMade ? Map.of() : agents.reports(pods);
        List<Instance> instances = members.stream()
                .map(member -> instance(member, Optional.ofNullable(reports.get(names.pod(member.serial())))))
                .toList();
        String revision = reconciliation
                .children()
                .get(Secret.class, PodLayout.secretName(names.cluster()))
                .flatMap(it -> Secrets.read(it, AgentSecret.REVISION))
                .orElse("");

        return new ClusterView(
                names,
                reconciliation.resource().getSpec(),
                reconciliation.generation(),
                saved,
                revision,
                lease(saved, liveLease),
                instances,
                BackupView.NONE,
                ChangeView.NONE,
                PoolerView.NONE,
                new TrustView(agents.authority(), false, List.of()),
                VolumeClaims.volumes(reconciliation.children(), names, saved),
                endpoints(),
                reconciliation.now());
    }

    private List<ServiceEndpoints> endpoints() {
        Children children = reconciliation.children();
        List<EndpointSlice> slices = children.list(EndpointSlice.class);
        List<Pod> pods = children.list(Pod.class);
        return Stream.of(
                        names.primaryService(),
                        names.standbyService(),
                        names.anyService(),
                        PoolerObjects.name(names),
                        PoolerObjects.readOnlyName(names))
                .flatMap(name -> children.get(Service.class, name).stream())
                .map(service -> ServiceEndpoints.of(service, slices, pods))
                .toList();
    }

    private BackupView backups(ClusterState saved, AgentClient agents, Optional<Pod> reporter) {
        PostgresClusterSpec spec = reconciliation.resource().getSpec();
        if (!spec.backsUp() && spec.restore() == null && saved.linked() == null) {
            return BackupView.NONE;
        }
        Optional<BackupView> secondary = spec.backupSettings()
                .ofSecondary()
                .map(_ -> repository(RepositoryRole.SECONDARY, saved, agents, reporter, Optional.empty()));
        return repository(RepositoryRole.FIRST, saved, agents, reporter, secondary);
    }

    private BackupView repository(
            RepositoryRole role,
            ClusterState saved,
            AgentClient agents,
            Optional<Pod> reporter,
            Optional<BackupView> secondary) {
        PostgresClusterSpec spec = reconciliation.resource().getSpec();
        Optional<BackupState> backups = Optional.ofNullable(saved.backups()).filter(_ -> spec.backsUp());
        Optional<String> set = backups.map(it -> names.repository(it.repositorySerial()));
        Optional<Pod> pod = set.flatMap(it -> reconciliation.children().get(Pod.class, it + "-0"));
        Optional<RepositoryReport> report = pod.flatMap(it -> agents.backupReport(it, role, RepositoryReport.class))
                .filter(it -> backups.orElseThrow().archive().equals(it.archive()));
        return new BackupView(
                role,
                pod,
                report,
                reporter.flatMap(it -> agents.backupReport(it, role, ArchiveReport.class)),
                report.isPresent() || spec.stopped() ? Optional.empty() : set.flatMap(this::obstacle),
                reconciliation.status().map(it -> role == RepositoryRole.FIRST ? it.backup() : it.secondaryBackup()),
                reconciliation.context().getPrimaryCache().get(new ResourceID(names.scratch(), names.namespace())),
                secondary);
    }

    /** The claims that no instance and no repository uses any more. */
    public List<String> keptVolumes(ClusterState saved) {
        String repository =
                saved.backups() == null ? "" : names.repository(saved.backups().repositorySerial());
        return reconciliation.children().list(PersistentVolumeClaim.class).stream()
                .filter(it -> ClusterNames.serialOf(it).isEmpty())
                .map(it -> it.getMetadata().getName())
                .filter(name -> !name.equals(repository))
                .toList();
    }

    private Optional<Pod> pod(InstanceList.Member member) {
        return reconciliation.children().get(Pod.class, names.pod(member.serial()));
    }

    private Instance instance(InstanceList.Member member, Optional<InstanceReport> report) {
        String name = names.pod(member.serial());
        Optional<Pod> pod = pod(member);
        Optional<StatefulSet> set = reconciliation.children().get(StatefulSet.class, names.instance(member.serial()));
        boolean outdated = pod.isPresent() && set.isPresent() && DatabasePod.outdated(pod.get(), set.get());
        boolean silent =
                report.isEmpty() && !reconciliation.resource().getSpec().stopped();
        return new Instance(
                member,
                name,
                pod,
                report,
                silent ? Optional.of(silentSince(name)) : Optional.empty(),
                silent ? obstacle(names.instance(member.serial())) : Optional.empty(),
                set.map(DatabasePod::revision).orElse(""),
                outdated);
    }

    private Instant silentSince(String name) {
        return reconciliation.status().stream()
                .flatMap(status -> status.instances().stream())
                .filter(it -> it.name().equals(name))
                .flatMap(it -> Stream.ofNullable(it.silentSince()))
                .map(Instant::parse)
                .findFirst()
                .orElse(reconciliation.now());
    }

    /** Of the StatefulSet and the claim of this name. */
    private Optional<Health> obstacle(String name) {
        Optional<Pod> pod = reconciliation.children().get(Pod.class, name + "-0");
        Optional<StatefulSet> set = reconciliation.children().get(StatefulSet.class, name);
        Optional<PersistentVolumeClaim> unbound =
                reconciliation.children().get(PersistentVolumeClaim.class, name).filter(it -> !VolumeClaims.bound(it));
        return unbound.flatMap(claim -> lastWarning(claim)
                        .map(why -> PodProblem.since(claim, "VolumeNotProvisioned", why, reconciliation.now())))
                .or(() -> pod.isPresent()
                        ? PodProblem.of(pod.get(), reconciliation.now())
                        : set.flatMap(it -> lastWarning(it)
                                .map(why -> PodProblem.since(it, "PodNotCreated", why, reconciliation.now()))));
    }

    /** Why a claim has no volume, or a StatefulSet no pod, is told nowhere but in Events. */
    private Optional<String> lastWarning(HasMetadata object) {
        return reconciliation.lastWarning(object);
    }
}
