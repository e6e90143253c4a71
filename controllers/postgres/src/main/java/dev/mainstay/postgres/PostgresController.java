package dev.mainstay.postgres;

import dev.mainstay.api.Names;
import dev.mainstay.api.operation.Operation;
import dev.mainstay.api.postgres.DeletionPolicy;
import dev.mainstay.api.postgres.PostgresCluster;
import dev.mainstay.api.postgres.PostgresClusterStatus;
import dev.mainstay.kit.Controller;
import dev.mainstay.kit.Environment;
import dev.mainstay.kit.Reconciliation;
import dev.mainstay.kit.cache.WatchSource;
import dev.mainstay.kit.cache.Watches;
import dev.mainstay.kit.objects.Ownership;
import dev.mainstay.kit.operation.Operations;
import dev.mainstay.kit.queue.PollScheduler;
import dev.mainstay.kit.status.Health;
import dev.mainstay.postgres.agent.AgentClient;
import dev.mainstay.postgres.agent.AgentClients;
import dev.mainstay.postgres.agent.NewsListener;
import dev.mainstay.postgres.apply.OperationDriver;
import dev.mainstay.postgres.apply.Provisioner;
import dev.mainstay.postgres.apply.VolumeClaims;
import dev.mainstay.postgres.backup.RepositoryObjects;
import dev.mainstay.postgres.model.BackupState;
import dev.mainstay.postgres.model.ClusterNames;
import dev.mainstay.postgres.model.ClusterView;
import dev.mainstay.postgres.monitoring.ClusterMetrics;
import dev.mainstay.postgres.monitoring.PodMonitors;
import dev.mainstay.postgres.objects.ImageProbe;
import dev.mainstay.postgres.observe.ClusterObserver;
import dev.mainstay.postgres.operations.DueOperations;
import dev.mainstay.postgres.operations.OperationPlan;
import dev.mainstay.postgres.plan.ClusterObjects;
import dev.mainstay.postgres.plan.ClusterPlan;
import dev.mainstay.postgres.pooler.PoolerObjects;
import dev.mainstay.postgres.status.CatalogStatus;
import dev.mainstay.postgres.status.Diagnosis;
import dev.mainstay.postgres.status.FailoverReport;
import dev.mainstay.postgres.status.StatusReport;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.rbac.Role;
import io.fabric8.kubernetes.api.model.rbac.RoleBinding;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps a PostgresCluster's objects in place, runs its Operations and reports on it.
 *
 * <p>A reconcile observes, decides and acts twice. First it brings the objects to the spec, which disrupts nothing. Then it
 * asks the agents how they stand with those objects, and takes the next step of each Operation.
 *
 * <p>It is not part of failover: the agents elect among themselves, and this only follows the Lease.
 */
final class PostgresController extends Controller<PostgresClusterStatus, PostgresCluster> {
    /** Agents signal their news. This poll is for the user's own Secrets, which are not watched, and for lost signals. */
    private static final Duration WHILE_SETTLED = Duration.ofSeconds(10);

    private static final Duration WHILE_STALLED = Duration.ofSeconds(3);
    private static final Duration WHILE_CHANGING = Duration.ofSeconds(1);

    private static final List<Class<? extends HasMetadata>> RETAINED =
            List.of(PersistentVolumeClaim.class, Secret.class, Lease.class, ConfigMap.class);
    private static final List<Class<? extends HasMetadata>> OWNED = List.of(
            StatefulSet.class,
            Deployment.class,
            Service.class,
            PodDisruptionBudget.class,
            ServiceAccount.class,
            Role.class,
            RoleBinding.class,
            NetworkPolicy.class);

    /** The components whose pods are cached, and the label by which each names its cluster. */
    private static final Map<String, String> POD_OWNER_LABELS = Map.of(
            "database",
            Names.CLUSTER,
            "repository",
            RepositoryObjects.OWNER_LABEL,
            "pooler",
            PoolerObjects.OWNER_LABEL,
            ImageProbe.COMPONENT,
            Names.CLUSTER);

    private final Environment environment;
    private final AgentClients agentClients = new AgentClients();
    private final PollScheduler<ClusterNames> polls = new PollScheduler<>(Duration.ofMillis(100));
    private final PollScheduler<ClusterNames> settledPolls = new PollScheduler<>(Duration.ofSeconds(1));
    private final ClusterPlan.OperatorDefaults defaults;

    PostgresController(Environment environment) {
        super(PostgresCluster.class, PostgresClusterStatus.class, environment.clock());
        this.environment = environment;
        this.defaults = new ClusterPlan.OperatorDefaults(
                version -> environment
                        .settings()
                        .get(PostgresFeature.IMAGE + version)
                        .orElse("postgres:" + version),
                new BackupState.Tools(environment.image(), PostgresFeature.pgBackRestVersion()),
                environment.settings()::userIds);
    }

    @Override
    public List<EventSource<?, PostgresCluster>> prepareEventSources(EventSourceContext<PostgresCluster> context) {
        var sources = new ArrayList<EventSource<?, PostgresCluster>>(List.of(Operations.watch(context)));
        Stream.concat(RETAINED.stream(), OWNED.stream())
                .forEach(kind ->
                        sources.add(Watches.labelledChildren(kind, Names.CLUSTER, Set.of(Names.CLUSTER), context)));
        WatchSource<Pod, PostgresCluster> pods = Watches.labelledChildren(
                Pod.class,
                Ownership.SELECTOR + "," + Names.APP_COMPONENT + " in (" + String.join(",", POD_OWNER_LABELS.keySet())
                        + ")",
                Set.copyOf(POD_OWNER_LABELS.values()),
                context);
        sources.addAll(List.of(pods, new NewsListener(pods::get)));
        sources.add(Watches.labelledGrandchildren(
                EndpointSlice.class, Names.CLUSTER + ",!service.kubernetes.io/headless", Names.CLUSTER, context));
        ClusterMetrics.register(() -> context.getPrimaryCache().list());
        return sources;
    }

    @Override
    public boolean seesDeletion() {
        return true;
    }

    @Override
    protected void forget(PostgresCluster cluster) {
        agentClients.forget(ClusterNames.of(cluster));
        polls.forget(ClusterNames.of(cluster));
        settledPolls.forget(ClusterNames.of(cluster));
    }

    @Override
    protected Optional<Duration> reconcile(Reconciliation<PostgresClusterStatus, PostgresCluster> reconciliation) {
        if (reconciliation.resource().isMarkedForDeletion()) {
            finish(reconciliation);
            return Optional.empty();
        }
        // Only then, so that a cluster which keeps its data can be deleted without the operator.
        reconciliation.holdFinalizer(reconciliation.resource().getSpec().deletionPolicy() == DeletionPolicy.Delete);

        ClusterNames names = ClusterNames.of(reconciliation.resource());
        var observer = new ClusterObserver(reconciliation, names);
        var operations = new Operations(reconciliation, environment.fleet());

        ClusterObjects objects = observer.objects();
        ClusterPlan plan = ClusterPlan.of(objects, defaults);
        Provisioner.Result applied = new Provisioner(reconciliation, environment)
                .apply(plan, objects.lease(plan.state()), operations.unfinished(), agentClients);

        AgentClient agents = agentClients.of(names, applied.authority(), reconciliation.now());
        ClusterView view = observer.view(
                plan.state(),
                agents,
                operations.unfinished().stream().anyMatch(Operation::running),
                applied.image(),
                defaults.image().apply(objects.spec().version()));
        OperationPlan next = OperationPlan.of(view, operations.all(), reconciliation.status());
        VolumeClaims.watchSpace(reconciliation, view);
        new OperationDriver(reconciliation, operations, view, agents).run(next);

        Optional<String> lostSlots = new FailoverReport(view, reconciliation.status()).lostSlots();
        Health health = applied.obstacle().orElseGet(new Diagnosis(view, operations.all())::health);
        Optional<PostgresClusterStatus> earlier = reconciliation.status();
        reconciliation.save(new StatusReport(view, operations.all(), reconciliation.status())
                .status(
                        health,
                        PodMonitors.apply(reconciliation),
                        reconciliation.children().ignored(),
                        observer.keptVolumes(plan.state())));
        CatalogStatus.announce(earlier, reconciliation.status().orElseThrow(), reconciliation.events());
        lostSlots.ifPresent(it -> reconciliation.events().warning("LogicalSlotsLost", it));
        Instant now = environment.clock().instant();
        Duration poll = health.reconciling() || health.stalled()
                ? polls.next(names, health.reconciling() ? WHILE_CHANGING : WHILE_STALLED, now)
                : settledPolls.next(names, WHILE_SETTLED, now);
        Optional<Duration> scheduled =
                plan.mistakes().isEmpty() ? Optional.of(DueOperations.untilScheduled(view)) : Optional.empty();
        return Stream.of(Optional.of(poll), scheduled, operations.recheck())
                .flatMap(Optional::stream)
                .min(Comparator.naturalOrder());
    }

    private static void finish(Reconciliation<PostgresClusterStatus, PostgresCluster> reconciliation) {
        if (reconciliation.resource().getSpec().deletionPolicy() == DeletionPolicy.Delete) {
            RETAINED.forEach(kind -> reconciliation.children().list(kind).forEach(reconciliation.children()::delete));
        }
        reconciliation.holdFinalizer(false);
    }
}
