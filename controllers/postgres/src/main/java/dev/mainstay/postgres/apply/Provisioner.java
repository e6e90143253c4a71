package dev.mainstay.postgres.apply;

import static java.util.Objects.requireNonNull;

import dev.mainstay.api.Durations;
import dev.mainstay.api.ObservedStatus;
import dev.mainstay.api.operation.Operation;
import dev.mainstay.api.postgres.PostgresCluster;
import dev.mainstay.api.postgres.PostgresClusterSpec;
import dev.mainstay.api.postgres.PostgresClusterStatus;
import dev.mainstay.api.postgres.RoleSpec;
import dev.mainstay.api.postgres.UpgradeSpec;
import dev.mainstay.kit.Environment;
import dev.mainstay.kit.Reconciliation;
import dev.mainstay.kit.apply.Children;
import dev.mainstay.kit.objects.Json;
import dev.mainstay.kit.status.Health;
import dev.mainstay.kit.status.Stall;
import dev.mainstay.postgres.agent.AgentClients;
import dev.mainstay.postgres.credentials.Certificates;
import dev.mainstay.postgres.credentials.ClientCertificate;
import dev.mainstay.postgres.credentials.ImportConnection;
import dev.mainstay.postgres.credentials.Login;
import dev.mainstay.postgres.credentials.UserSecrets;
import dev.mainstay.postgres.model.ClusterNames;
import dev.mainstay.postgres.model.ClusterState;
import dev.mainstay.postgres.model.ImageCheck;
import dev.mainstay.postgres.model.InstanceList;
import dev.mainstay.postgres.model.PoolerSettings;
import dev.mainstay.postgres.monitoring.QueryFiles;
import dev.mainstay.postgres.objects.AgentObjects;
import dev.mainstay.postgres.objects.CatalogSettings;
import dev.mainstay.postgres.objects.DatabasePod;
import dev.mainstay.postgres.objects.InstanceObjects;
import dev.mainstay.postgres.objects.OldVersionBinaries;
import dev.mainstay.postgres.objects.SharedObjects;
import dev.mainstay.postgres.pki.CertificateAuthority;
import dev.mainstay.postgres.plan.ClusterPlan;
import dev.mainstay.postgres.plan.ImagePlan;
import dev.mainstay.postgres.plan.RetiredObjects;
import dev.mainstay.postgres.pooler.PoolerObjects;
import dev.mainstay.wire.AgentSecret;
import dev.mainstay.wire.CatalogConfig;
import dev.mainstay.wire.LeaseSummary;
import dev.mainstay.wire.MonitoringConfig;
import dev.mainstay.wire.PodLayout;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Carries out a {@link ClusterPlan}: applies every object that a cluster consists of. Nothing here restarts a database or erases a volume in use. */
public final class Provisioner {
    /** The operator's setting for the DNS domain in certificates. */
    public static final String CLUSTER_DOMAIN = "cluster-domain";

    private final Reconciliation<PostgresClusterStatus, PostgresCluster> reconciliation;
    private final Environment environment;
    private final Children children;
    private final ClusterNames names;
    private final PostgresClusterSpec spec;

    public Provisioner(Reconciliation<PostgresClusterStatus, PostgresCluster> reconciliation, Environment environment) {
        this.reconciliation = reconciliation;
        this.environment = environment;
        this.children = reconciliation.children();
        this.names = ClusterNames.of(reconciliation.resource());
        this.spec = reconciliation.resource().getSpec();
    }

    /**
     * What the plan has come to.
     *
     * @param obstacle why the cluster could not be brought to its spec; it still serves, and still needs its Operations
     *     and its status
     */
    public record Result(CertificateAuthority authority, ImageCheck image, Optional<Health> obstacle) {}

    public Result apply(
            ClusterPlan plan, Optional<LeaseSummary> lease, List<Operation> unfinished, AgentClients agents) {
        ClusterState state = plan.state();
        new ClusterStateStore(names, children).save(state);
        lease.ifPresent(it -> new PrimaryRouting(names, children, state.epoch()).follow(it, reconciliation.now()));
        ImageCheck image = applyProbe(plan.image());
        CertificateAuthority authority = Certificates.authority(names, spec.tls(), children, reconciliation.now());
        Optional<Health> obstacle = Stall.caught(() -> {
            delete(plan.retired());
            applySharedObjects(state);
            plan.requireValidSpec();
            var backups = new BackupProvisioner(reconciliation, agents, state);
            applyConfiguration(state, authority, backups.secretValues(authority), unfinished);
            if (!state.awaitsEmptyRepositoryCheck(spec)) {
                applyInstances(state);
            }
            backups.applyRepository(environment.settings().userIds());
            new PoolerProvisioner(reconciliation, names)
                    .apply(environment.image(), environment.settings().userIds(), unfinished);
            NetworkPolicies.apply(reconciliation, environment.namespace());
        });
        return new Result(authority, image, obstacle);
    }

    /** A probe that Kubernetes refuses holds the image back, and nothing else. */
    private ImageCheck applyProbe(ImagePlan plan) {
        return Stall.caught(() -> {
                    plan.probesToDelete().forEach(children::delete);
                    plan.probeToCreate().ifPresent(children::apply);
                })
                .<ImageCheck>map(ImageCheck.Unusable::new)
                .orElse(plan.check());
    }

    /** These need next to nothing from the spec, and so are kept in place even while the spec is wrong. */
    private void applySharedObjects(ClusterState saved) {
        List<String> leases = new LeaseProvisioner(names, children).apply(saved);
        SharedObjects.agentAccess(
                        names,
                        leases,
                        new PoolerProvisioner(reconciliation, names).addresses().keySet(),
                        spec.serviceAccountAnnotations(),
                        environment.settings().imagePullSecrets())
                .forEach(children::apply);
        SharedObjects.services(names, saved.epoch(), spec.serviceSettings()).forEach(children::apply);
        children.apply(SharedObjects.disruptionBudget(names, saved.epoch()));
    }

    private void applyConfiguration(
            ClusterState saved,
            CertificateAuthority authority,
            Map<String, String> backupValues,
            List<Operation> unfinished) {
        var userSecrets = new UserSecrets(reconciliation.client(), names.namespace());
        String domain = environment.settings().get(CLUSTER_DOMAIN).orElse("cluster.local");
        var extraNames = new ArrayList<>(spec.tls().extraNames());
        if (spec.hasReadOnlyPooler()) {
            Certificates.hostsOf(PoolerObjects.readOnlyName(names), names, domain)
                    .forEach(extraNames::add);
        }
        Certificates certificates = Certificates.renewed(
                names,
                authority,
                children.get(Secret.class, PodLayout.secretName(names.cluster())),
                Optional.ofNullable(spec.tls().secretName()).map(name -> userSecrets.get("tls.secretName", name)),
                Durations.parse(spec.tls().certificateLifetime()),
                domain,
                extraNames,
                reconciliation.now());
        var link = new LinkProvisioner(reconciliation, saved);
        CertificateAuthority salted = link.saltedAsSource(authority);
        Map<String, String> inherited = link.sourcesPasswords();
        List<Login> logins = spec.allRoles().stream()
                .filter(RoleSpec::logsIn)
                .map(role -> Optional.ofNullable(inherited.get(role.name()))
                        .map(password -> new Login(role, password))
                        .orElseGet(() -> Login.of(role, names, children, userSecrets)))
                .toList();
        var verifiers = new TreeMap<String, String>();
        for (Login login : logins) {
            RoleSpec role = login.role();
            verifiers.put(role.name(), login.verifier(salted));
            Secret secret = login.secret(names, spec, certificates.serverAuthority());
            children.retain(
                    role.logsInByCertificate()
                            ? clientCertificate(role, authority).addTo(secret)
                            : secret);
        }
        var secretValues = new TreeMap<>(certificates.forAgents());
        secretValues.putAll(backupValues);
        secretValues.putAll(link.secretValues(logins, salted.salt(), environment.image()));
        secretValues.putAll(PoolerSettings.secretValues(spec.pooler()));
        secretValues.put(AgentSecret.VERIFIERS, Json.text(verifiers));
        if (!spec.certificateRoles().isEmpty()) {
            secretValues.put(AgentSecret.CERTIFICATE_ROLES, String.join("\n", spec.certificateRoles()));
        }
        CatalogConfig catalog =
                new CatalogSettings(spec).config(unfinished, children.list(Secret.class), this::usersConfigMap);
        secretValues.put(CatalogConfig.SECRET_KEY, Json.text(catalog));
        if (!spec.querySources().isEmpty()) {
            secretValues.put(
                    MonitoringConfig.SECRET_KEY, Json.text(QueryFiles.read(spec.querySources(), this::usersConfigMap)));
        }
        Optional<ImportConnection> imported =
                saved.importing() ? Optional.of(ImportConnection.of(spec, userSecrets)) : Optional.empty();
        imported.ifPresent(it -> secretValues.put(AgentSecret.IMPORT_SOURCE, Json.text(it.source())));
        AgentObjects objects = AgentObjects.of(
                names, spec, saved, imported.map(ImportConnection::transfer), link.side(), secretValues);
        children.apply(objects.secret());
        children.apply(objects.configMap());
    }

    private ClientCertificate clientCertificate(RoleSpec role, CertificateAuthority authority) {
        return ClientCertificate.renewed(
                role.name(),
                children.find(Secret.class, names.secretOf(role)),
                authority,
                Durations.parse(spec.tls().certificateLifetime()),
                reconciliation.now());
    }

    private Optional<ConfigMap> usersConfigMap(String name) {
        return Optional.ofNullable(reconciliation
                .client()
                .configMaps()
                .inNamespace(names.namespace())
                .withName(name)
                .get());
    }

    private void applyInstances(ClusterState saved) {
        applyInstances(saved, Optional.empty(), spec.stopped());
        saved.upgraded()
                .ifPresent(next -> applyInstances(
                        next,
                        Optional.of(saved)
                                .filter(it -> requireNonNull(it.successor()).method() == UpgradeSpec.Method.PgUpgrade),
                        spec.stopped() || hasPodOfEarlierEpoch(next)));
    }

    /** As the instances of a revert window do at first. All must stop before any starts anew, since each epoch has its own Lease. */
    private boolean hasPodOfEarlierEpoch(ClusterState set) {
        return set.roster().members().stream()
                .flatMap(it -> children.get(Pod.class, names.pod(it.serial())).stream())
                .anyMatch(it -> !ClusterNames.isOf(it, set.epoch()));
    }

    /** The first instance gets the programs of the former record, if there is one. */
    private void applyInstances(ClusterState saved, Optional<ClusterState> former, boolean stopped) {
        var pod = DatabasePod.of(
                names, spec, saved, environment.image(), environment.settings().userIds());
        for (InstanceList.Member member : saved.roster().members()) {
            Optional<ClusterState> upgrades =
                    former.filter(_ -> member.equals(saved.roster().members().getFirst()));
            if (children.get(PersistentVolumeClaim.class, names.instance(member.serial()))
                    .isEmpty()) {
                applyClaim(member.serial(), saved);
            }
            StatefulSet applied = children.apply(
                    StatefulSet.class,
                    names.instance(member.serial()),
                    List.of(pod, member, upgrades, stopped),
                    () -> statefulSet(pod, member, upgrades, stopped));
            children.get(Pod.class, names.pod(member.serial()))
                    .filter(it -> ("Pending".equals(it.getStatus().getPhase()) || saved.awaitsCopy())
                            && DatabasePod.outdated(it, applied)
                            && caughtUp(applied))
                    // It never ran, or never got data, perhaps for the very reason that the new template mends.
                    .ifPresent(children::delete);
        }
        // Last, since a quota may refuse their growth.
        saved.roster().members().forEach(member -> applyClaim(member.serial(), saved));
    }

    /** Static, since it is skipped while its arguments stay the same. */
    private static StatefulSet statefulSet(
            DatabasePod pod, InstanceList.Member member, Optional<ClusterState> former, boolean stopped) {
        PodTemplateSpec template = pod.template(member);
        return InstanceObjects.statefulSet(
                pod.names(),
                member.serial(),
                former.map(it -> OldVersionBinaries.addTo(template, it)).orElse(template),
                stopped);
    }

    private void delete(RetiredObjects retired) {
        retired.statefulSets().forEach(children::delete);
        retired.claims().forEach(children::delete);
        retired.stuckPods()
                .forEach(it ->
                        reconciliation.client().resource(it).withGracePeriod(0).delete());
    }

    private void applyClaim(int serial, ClusterState saved) {
        VolumeClaims.apply(children, InstanceObjects.claim(names, serial, saved), spec.storage());
    }

    private static boolean caughtUp(StatefulSet set) {
        return set.getStatus() != null
                && ObservedStatus.observed(set, set.getStatus().getObservedGeneration());
    }
}
