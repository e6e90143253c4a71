package dev.mainstay.postgres;

import dev.mainstay.api.Names;
import dev.mainstay.api.postgres.PostgresClusterSpec;
import dev.mainstay.election.Side;
import dev.mainstay.kit.status.Health;
import dev.mainstay.postgres.model.BackupState;
import dev.mainstay.postgres.model.BackupView;
import dev.mainstay.postgres.model.BoundClaim;
import dev.mainstay.postgres.model.ChangeView;
import dev.mainstay.postgres.model.ClusterNames;
import dev.mainstay.postgres.model.ClusterState;
import dev.mainstay.postgres.model.ClusterView;
import dev.mainstay.postgres.model.Instance;
import dev.mainstay.postgres.model.InstanceList;
import dev.mainstay.postgres.model.PoolerView;
import dev.mainstay.postgres.model.ServiceEndpoints;
import dev.mainstay.postgres.model.TrustView;
import dev.mainstay.postgres.pki.CertificateAuthority;
import dev.mainstay.wire.DiskReport;
import dev.mainstay.wire.InstanceReport;
import dev.mainstay.wire.InstanceReport.State;
import dev.mainstay.wire.LeaseSummary;
import dev.mainstay.wire.LinkReport;
import dev.mainstay.wire.ServerFindings;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A small model of a cluster, from which tests take views. It starts healthy, with db-1-0 as the primary. */
public final class Scene {
    public static final ClusterNames NAMES = new ClusterNames("shop", "db");
    public static final Instant NOW = Instant.parse("2027-01-01T00:00:00Z");
    public static final CertificateAuthority AUTHORITY = CertificateAuthority.create("db", Duration.ofDays(3650), NOW);

    public PostgresClusterSpec spec;
    public InstanceList roster;
    public BackupView backups = BackupView.NONE;
    public ChangeView changes = ChangeView.NONE;
    public UnaryOperator<ClusterState> saved = it -> it;
    public final Set<Integer> outdated = new TreeSet<>();

    /** max_connections, as it is wanted and as each instance runs with it. */
    public int wantedLimit = 100;

    public final Map<Integer, Integer> limits = new HashMap<>();

    public PoolerView pooler = PoolerView.NONE;
    public TrustView trust = new TrustView(AUTHORITY, true, List.of());
    public List<BoundClaim> volumes = List.of();
    public final Map<Integer, DiskReport> disks = new HashMap<>();
    public final Map<Integer, ServerFindings> findings = new HashMap<>();
    /** By Service. Unless it is given here, -rw leads to the primary. */
    public final Map<String, ServiceEndpoints> endpoints = new HashMap<>();

    public Side side;
    public LinkReport link;
    public int primary = 1;
    public long term = 1;
    public boolean electing;
    public String electionBlocked;
    public List<String> rejected = List.of();
    public final Set<Integer> voters = new TreeSet<>();
    /** An instance that is missing here does not answer. */
    public final Map<Integer, State> states = new HashMap<>();

    public final Map<Integer, Integer> restarts = new HashMap<>();
    public final Map<Integer, Health> obstacles = new HashMap<>();

    public Scene(int instances) {
        spec = spec("replicas: " + instances);
        roster = InstanceList.EMPTY.grownTo(instances);
        states.put(1, State.Primary);
        IntStream.rangeClosed(2, instances).forEach(this::stream);
    }

    public static PostgresClusterSpec spec(String fields) {
        return new KubernetesSerialization().unmarshal("version: '17'\n" + fields, PostgresClusterSpec.class);
    }

    public static Scene withSpec(String fields) {
        var scene = new Scene(3);
        scene.spec = spec(fields);
        return scene;
    }

    public void stream(int serial) {
        states.put(serial, State.Streaming);
        voters.add(serial);
    }

    public int limit(int serial) {
        return limits.getOrDefault(serial, 100);
    }

    public void start(int serial) {
        outdated.remove(serial);
        limits.put(serial, nextLimit(serial));
    }

    /** As the agents do: the winner comes down to the wanted limit, and the old primary starts again as a standby. */
    public void handOverLimit(int winner) {
        limits.put(winner, Math.min(limit(winner), wantedLimit));
        limits.put(primary, Math.max(limit(primary), wantedLimit));
    }

    private int nextLimit(int serial) {
        return serial == primary ? wantedLimit : Math.max(wantedLimit, limit(primary));
    }

    private static List<String> limitIf(boolean holds) {
        return holds ? List.of("max_connections") : List.of();
    }

    public ClusterView view() {
        return viewAt(NOW);
    }

    public ClusterView viewAt(Instant now) {
        var saved = ClusterState.begin("17", "postgres:17")
                .following(spec)
                .holdingData()
                .with(roster)
                .with(new BackupState("archive", false, 1, true, new BackupState.Tools("image", "2")));
        var lease = new LeaseSummary(
                term,
                NAMES.pod(primary),
                electing,
                voters.stream().map(NAMES::pod).toList(),
                1,
                List.of(),
                side);
        return new ClusterView(
                NAMES,
                spec,
                1,
                this.saved.apply(saved),
                "r",
                Optional.of(lease),
                roster.members().stream().map(this::instance).toList(),
                backups,
                changes,
                pooler,
                trust,
                volumes,
                endpoints(),
                now);
    }

    /** Kubernetes has not caught up with the Service's selector, and keeps it on this pod. */
    public void leaveOn(String service, String pod) {
        endpoints.put(service, new ServiceEndpoints(service, Set.of(), Set.of(pod), true));
    }

    private List<ServiceEndpoints> endpoints() {
        var all = new HashMap<>(endpoints);
        all.putIfAbsent("db-rw", new ServiceEndpoints("db-rw", Set.of(NAMES.pod(primary)), Set.of(), true));
        return List.copyOf(all.values());
    }

    private Instance instance(InstanceList.Member member) {
        int serial = member.serial();
        String name = NAMES.pod(serial);
        Pod pod = new PodBuilder()
                .withNewMetadata()
                .withName(name)
                .withUid(name + "/" + restarts.getOrDefault(serial, 0) + ".")
                .addToLabels(Names.ROLE, serial == primary ? "primary" : "standby")
                .endMetadata()
                .withNewSpec()
                .withNodeName("node" + serial % 3)
                .endSpec()
                .withNewStatus()
                .withPhase("Running")
                .addNewCondition()
                .withType("Ready")
                .withStatus("True")
                .endCondition()
                .endStatus()
                .build();
        Optional<InstanceReport> report = Optional.ofNullable(states.get(serial))
                .map(state -> new InstanceReport(
                        name,
                        state,
                        "",
                        true,
                        term,
                        0,
                        "r",
                        limitIf(limit(serial) != nextLimit(serial)),
                        limitIf(serial != primary && limit(serial) > wantedLimit),
                        rejected,
                        electionBlocked,
                        disks.get(serial),
                        findings.get(serial),
                        link));
        Optional<Instant> silentSince = report.isEmpty() ? Optional.of(NOW.minusSeconds(600)) : Optional.empty();
        return new Instance(
                member,
                name,
                Optional.of(pod),
                report,
                silentSince,
                Optional.ofNullable(obstacles.get(serial)),
                "template",
                outdated.contains(serial));
    }
}
