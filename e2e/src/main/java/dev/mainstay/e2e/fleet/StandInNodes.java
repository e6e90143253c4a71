package dev.mainstay.e2e.fleet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.mainstay.election.ElectionRecord;
import dev.mainstay.election.Identity;
import dev.mainstay.election.Position;
import dev.mainstay.election.Quorum;
import dev.mainstay.kit.objects.Json;
import dev.mainstay.wire.LeaseRecords;
import dev.mainstay.wire.PodLayout;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSliceBuilder;
import io.fabric8.kubernetes.client.Watch;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Fakes readiness, alike for both sides: each new StatefulSet gets a ready pod with a loopback address,
 * a cluster's Lease comes to name the first as its primary, and its Services get their EndpointSlices.
 */
final class StandInNodes implements AutoCloseable {
    private static final AtomicInteger ADDRESSES = new AtomicInteger();

    private final Rest rest;
    private final StandInAgents agents;
    private final ExecutorService kubelets = Executors.newFixedThreadPool(FleetBenchmark.THREADS);
    private final AtomicInteger ready = new AtomicInteger();
    private final Map<String, Integer> hosts = new ConcurrentHashMap<>();
    private final Watch watch;

    StandInNodes(Rest rest, StandInAgents agents) {
        this.rest = rest;
        this.agents = agents;
        this.watch = ChangeWatch.follow(
                rest.client().apps().statefulSets().inAnyNamespace(), set -> kubelets.execute(() -> run(set)));
    }

    int readyPods() {
        return ready.get();
    }

    private void run(StatefulSet set) {
        String namespace = set.getMetadata().getNamespace();
        String name = set.getMetadata().getName() + "-0";
        String cluster = name.replaceFirst("-[0-9]+-0$", "");
        ObjectNode pod =
                Json.tree(set.getSpec().getTemplate()).put("apiVersion", "v1").put("kind", "Pod");
        pod.withObject("/metadata").put("name", name);
        pod.withObject("/metadata/labels").put(PodLayout.POD_NAME_LABEL, name);
        pod.withObject("/spec").put("nodeName", "node" + name.substring(cluster.length()));
        String path = Rest.path("v1", "pods", namespace) + "/" + name;
        rest.apply(path, pod.toString());

        int host = host(namespace, name);
        String address = "127.1." + host / 250 + "." + (host % 250 + 1);
        agents.add(address, namespace, cluster, name);
        rest.merge(path + "/status", """
                {"status": {"phase": "Running", "podIP": "%s", "podIPs": [{"ip": "%1$s"}, {"ip": "%2$s"}],
                  "conditions": [{"type": "Ready", "status": "True"}]}}""".formatted(address, listedAddress(host)));
        if (name.equals(StandInAgents.primaryOf(cluster))) {
            publish(set, cluster, "-rw", 1);
            publish(set, cluster, "-ro", 2, 3);
            publish(set, cluster, "-r", 1, 2, 3);
            elect(namespace, cluster);
        }
        ready.incrementAndGet();
    }

    private int host(String namespace, String pod) {
        return hosts.computeIfAbsent(namespace + "/" + pod, _ -> ADDRESSES.getAndIncrement());
    }

    /** A second one, since an EndpointSlice may hold no loopback address. Nothing connects to it. */
    private static String listedAddress(int host) {
        return "fd00::1:" + Integer.toHexString(host);
    }

    /** The StatefulSet has the labels that the slice would get from its Service. */
    private void publish(StatefulSet set, String cluster, String suffix, int... serials) {
        String namespace = set.getMetadata().getNamespace();
        var slice = new EndpointSliceBuilder()
                .withNewMetadata()
                .withName(cluster + suffix)
                .addToLabels(set.getMetadata().getLabels())
                .addToLabels("kubernetes.io/service-name", cluster + suffix)
                .endMetadata()
                .withAddressType("IPv6");
        for (int serial : serials) {
            slice.addNewEndpoint()
                    .withAddresses(listedAddress(host(namespace, cluster + "-" + serial + "-0")))
                    .endEndpoint();
        }
        rest.apply(
                Rest.path("discovery.k8s.io/v1", "endpointslices", namespace) + "/" + cluster + suffix,
                Json.text(slice.build()));
    }

    private void elect(String namespace, String cluster) {
        var voters = List.of(new Identity(cluster + "-2-0", "b"), new Identity(cluster + "-3-0", "c"));
        var primary = new Identity(StandInAgents.primaryOf(cluster), "a");
        var record = new ElectionRecord(
                1, 1, "1", primary, null, new Quorum(voters, 1), new Position(1, 0), 1, List.of(), null);
        rest.merge(
                Rest.path("coordination.k8s.io/v1", "leases", namespace) + "/" + PodLayout.leaseName(cluster),
                Json.text(Map.of(
                        "metadata",
                        Map.of("annotations", Map.of(LeaseRecords.ANNOTATION, LeaseRecords.encode(record))))));
    }

    @Override
    public void close() {
        watch.close();
        kubelets.close();
    }
}
