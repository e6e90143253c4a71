package dev.mainstay.rollback.release;

import com.fasterxml.jackson.databind.JsonNode;
import dev.mainstay.kit.objects.Json;
import dev.mainstay.kit.objects.KubernetesNames;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The ConfigMaps and Secrets that a pod reads, through its environment and its volumes. */
final class ConfigurationNames {
    /** Kubernetes keeps this one up to date in every namespace. */
    private static final String CLUSTER_CA = "kube-root-ca.crt";

    private ConfigurationNames() {}

    static SortedSet<String> configMaps(PodSpec pod) {
        SortedSet<String> names = named(pod, "configMap", "configMapRef", "configMapKeyRef");
        names.remove(CLUSTER_CA);
        return names;
    }

    static SortedSet<String> secrets(PodSpec pod) {
        return named(pod, "secret", "secretRef", "secretKeyRef");
    }

    private static SortedSet<String> named(PodSpec pod, String... references) {
        JsonNode spec = Json.tree(pod);
        return Stream.of(references)
                .flatMap(field -> spec.findValues(field).stream())
                .map(it -> it.path("name").asText(it.path("secretName").asText()))
                .filter(KubernetesNames::valid)
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
