package dev.mainstay.agent.kube;

import dev.mainstay.wire.PoolerConfig;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The cluster's pooler pods, as the operator lists them on their Service. An agent may not list pods itself. */
public final class PoolerPods {
    private static final Map<String, ?> NOT_READY = Map.of(
            "status",
            Map.of(
                    "conditions",
                    List.of(Map.of(
                            "type",
                            "Ready",
                            "status",
                            "False",
                            "reason",
                            "Unreachable",
                            "message",
                            "The primary cannot reach it."))));

    private final ApiServer api;
    private final String cluster;
    private volatile Map<String, String> addresses = Map.of();

    public PoolerPods(ApiServer api, String cluster) {
        this.api = api;
        this.cluster = cluster;
    }

    public void watch() {
        api.watch(
                ApiServer.Kind.Service,
                PoolerConfig.serviceName(cluster),
                service -> addresses = PoolerConfig.parsePods(
                        service.map(it -> it.annotations().get(PoolerConfig.PODS_ANNOTATION))
                                .orElse("")));
    }

    /** By the pod's name. */
    public Map<String, String> addresses() {
        return addresses;
    }

    /** The list can be stale: a pod gets a new address when its node restarts, and the operator may be away. */
    public boolean isReadyAt(String pod, String address) throws IOException {
        return api.get(ApiServer.Kind.Pod, pod, PodState.class)
                .filter(it -> it.isReadyAt(address))
                .isPresent();
    }

    public void markNotReady(String pod) throws IOException {
        api.patchPodStatus(pod, NOT_READY);
    }
}
