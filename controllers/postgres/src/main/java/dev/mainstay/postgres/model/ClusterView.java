package dev.mainstay.postgres.model;

import dev.mainstay.api.postgres.PostgresClusterSpec;
import dev.mainstay.election.Side;
import dev.mainstay.wire.CatalogReport;
import dev.mainstay.wire.InstanceReport;
import dev.mainstay.wire.InstanceReport.State;
import dev.mainstay.wire.LeaseSummary;
import dev.mainstay.wire.LinkReport;
import dev.mainstay.wire.ServerFindings;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Everything that a reconcile knows about a cluster. Decisions are made from this alone.
 *
 * @param revision the configuration that the agents have been given
 * @param lease empty until the agents have written their first record
 * @param instances oldest first
 * @param endpoints of the Services that applications connect to
 */
public record ClusterView(
        ClusterNames names,
        PostgresClusterSpec spec,
        long generation,
        ClusterState saved,
        String revision,
        Optional<LeaseSummary> lease,
        List<Instance> instances,
        BackupView backups,
        ChangeView changes,
        PoolerView pooler,
        TrustView trust,
        List<BoundClaim> volumes,
        List<ServiceEndpoints> endpoints,
        Instant now) {

    public InstanceList roster() {
        return saved.roster();
    }

    public Optional<Instance> instance(String name) {
        return instances.stream().filter(it -> it.name().equals(name)).findFirst();
    }

    public Optional<Instance> instance(int serial) {
        return instance(names.pod(serial));
    }

    /** The primary; or, until there is one, the oldest instance, which makes the first data. */
    public Instance leader() {
        return lease.map(LeaseSummary::primary).flatMap(this::instance).orElse(instances.getFirst());
    }

    /** Whether spec.version is above the one that runs. */
    public boolean upgradeWanted() {
        return Integer.parseInt(spec.version()) > Integer.parseInt(saved.version());
    }

    /** Whether spec.version is the older one of an open revert window. */
    public boolean revertWanted() {
        return saved.revertWindow().isPresent()
                && saved.upgraded().orElseThrow().version().equals(spec.version());
    }

    /** Whether spec.version is another than the one that runs, and can be reached. */
    public boolean versionChangeWanted() {
        return upgradeWanted() || revertWanted();
    }

    public ClusterView with(
            BackupView seenBackups, ChangeView seenChanges, PoolerView seenPooler, TrustView seenTrust) {
        return new ClusterView(
                names,
                spec,
                generation,
                saved,
                revision,
                lease,
                instances,
                seenBackups,
                seenChanges,
                seenPooler,
                seenTrust,
                volumes,
                endpoints,
                now);
    }

    public long term() {
        return lease.map(LeaseSummary::term).orElse(0L);
    }

    /** The term of the last election that finished, which is the one that status shows. */
    public long settledTerm() {
        return lease.filter(LeaseSummary::electing)
                .map(_ -> lastElection().map(LeaseSummary.Election::term).orElse(0L))
                .orElse(term());
    }

    public Optional<LeaseSummary.Election> lastElection() {
        return lease.map(LeaseSummary::elections).filter(it -> !it.isEmpty()).map(List::getLast);
    }

    /** Whom the Lease names, unless an election is under way. */
    public Optional<Instance> primary() {
        return lease.filter(it -> !it.electing()).map(LeaseSummary::primary).flatMap(this::instance);
    }

    /** The primary, if its agent says that it serves in the Lease's term. */
    public Optional<Instance> healthyPrimary() {
        return primary()
                .filter(it -> it.is(State.Primary)
                        && it.serving()
                        && it.report().orElseThrow().term() >= term());
    }

    /** By the Lease, or else as a new record will begin. */
    public Optional<Side> side() {
        return lease.map(LeaseSummary::side).or(saved::side);
    }

    /** Whether it may not take writes, since another cluster does or is about to. Its primary then only relays. */
    public boolean isReplica() {
        return side().filter(it -> !it.writable()).isPresent();
    }

    public Optional<LinkReport> link() {
        return leader().report().map(InstanceReport::link);
    }

    /** The healthy primary, if it takes writes. */
    public Optional<Instance> writingPrimary() {
        return healthyPrimary()
                .filter(_ -> !isReplica() && link().filter(LinkReport::relays).isEmpty());
    }

    /** Why clients of the -rw Service do not reach the primary, if it is healthy and they do not. */
    public Optional<String> primaryEndpointProblem() {
        return healthyPrimary()
                .flatMap(primary -> endpoints.stream()
                        .filter(it -> it.service().equals(names.primaryService()))
                        .findFirst()
                        .map(it -> it.problemReaching(primary.name()))
                        .orElseGet(() -> Optional.of("there is no Service " + names.primaryService()))
                        .map(problem -> primary.name() + " serves, but " + problem));
    }

    /** What the primary has found about roles and databases, once it has dealt with the present configuration. */
    public Optional<CatalogReport> catalog() {
        return healthyPrimary()
                .filter(this::configured)
                .flatMap(Instance::report)
                .map(InstanceReport::findings)
                .map(ServerFindings::catalog);
    }

    public boolean isPrimary(Instance instance) {
        return primary().filter(instance::equals).isPresent();
    }

    public String role(Instance instance) {
        return isPrimary(instance) ? ClusterNames.PRIMARY : ClusterNames.STANDBY;
    }

    public List<Instance> standbys() {
        return instances.stream().filter(it -> !isPrimary(it)).toList();
    }

    /** Whether its agent has dealt with the present configuration. */
    public boolean configured(Instance instance) {
        return instance.report()
                .filter(it -> it.appliedRevision().equals(revision))
                .isPresent();
    }

    public boolean isVoter(Instance instance) {
        return lease.filter(it -> it.voters().contains(instance.name())).isPresent();
    }

    /** It streams from the primary and counts in elections, so the cluster can lean on it. */
    public boolean dependable(Instance standby) {
        return standby.is(State.Streaming)
                && standby.serving()
                && isVoter(standby)
                && !standby.member().leaving();
    }

    /** What some agent says is missing for an election, while no primary serves. */
    public Optional<String> electionBlocked() {
        return healthyPrimary().isPresent()
                ? Optional.empty()
                : instances.stream()
                        .flatMap(it -> it.report().map(InstanceReport::electionBlocked).stream())
                        .findFirst();
    }
}
