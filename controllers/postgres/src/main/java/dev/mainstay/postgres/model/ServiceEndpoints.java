package dev.mainstay.postgres.model;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.discovery.v1.Endpoint;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Where a Service leads, going by its EndpointSlices. Those can be a minute behind its selector and its pods, as after an
 * outage of the API server.
 *
 * @param pods the selected pods that it leads to
 * @param stale whatever else it leads to, in words
 * @param selectsReadyPod whether it should lead anywhere
 */
public record ServiceEndpoints(String service, Set<String> pods, Set<String> stale, boolean selectsReadyPod) {
    private static final String SERVICE_LABEL = "kubernetes.io/service-name";

    /** The slices and the pods may include those of other Services. */
    public static ServiceEndpoints of(Service service, List<EndpointSlice> slices, List<Pod> pods) {
        String name = service.getMetadata().getName();
        List<Pod> selected = pods.stream().filter(it -> selects(service, it)).toList();
        var reached = new TreeSet<String>();
        var stale = new TreeSet<String>();
        slices.stream()
                .filter(it -> name.equals(it.getMetadata().getLabels().get(SERVICE_LABEL)))
                // Kubernetes writes an empty slice's list as null.
                .filter(it -> it.getEndpoints() != null)
                .flatMap(it -> it.getEndpoints().stream())
                .filter(ServiceEndpoints::ready)
                .forEach(endpoint -> selected.stream()
                        .filter(pod -> leadsTo(endpoint, pod))
                        .findFirst()
                        .ifPresentOrElse(
                                pod -> reached.add(pod.getMetadata().getName()), () -> stale.add(describe(endpoint))));
        return new ServiceEndpoints(
                name,
                reached,
                stale,
                selected.stream().anyMatch(it -> Readiness.isPodReady(it) && !it.isMarkedForDeletion()));
    }

    /** What is wrong for its clients. That a further pod is missing is not: they are served, and it would make Ready flap. */
    public Optional<String> problem() {
        if (!stale.isEmpty()) {
            return Optional.of("the EndpointSlices of " + service + " still list " + String.join(" and ", stale));
        }
        return pods.isEmpty() && selectsReadyPod
                ? Optional.of("the EndpointSlices of " + service + " list no ready pod")
                : Optional.empty();
    }

    /** The same for a Service that must lead to this pod alone. */
    public Optional<String> problemReaching(String pod) {
        return problem()
                .or(() -> pods.equals(Set.of(pod))
                        ? Optional.empty()
                        : Optional.of(
                                service + " leads to " + (pods.isEmpty() ? "no pod" : String.join(" and ", pods))));
    }

    private static boolean selects(Service service, Pod pod) {
        Map<String, String> selector = service.getSpec().getSelector();
        return !selector.isEmpty() && pod.getMetadata().getLabels().entrySet().containsAll(selector.entrySet());
    }

    /** The API says that an unknown state counts as ready. */
    private static boolean ready(Endpoint endpoint) {
        return endpoint.getConditions() == null
                || !Boolean.FALSE.equals(endpoint.getConditions().getReady());
    }

    /** By address, since a pod keeps its name when it gets another. */
    private static boolean leadsTo(Endpoint endpoint, Pod pod) {
        return pod.getStatus().getPodIPs().stream()
                .anyMatch(it -> endpoint.getAddresses().contains(it.getIp()));
    }

    private static String describe(Endpoint endpoint) {
        String address = endpoint.getAddresses().getFirst();
        return endpoint.getTargetRef() == null
                ? address
                : endpoint.getTargetRef().getName() + " at " + address;
    }
}
