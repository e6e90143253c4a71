package dev.mainstay.postgres;

import dev.mainstay.api.Names;
import dev.mainstay.api.postgres.PostgresCluster;
import dev.mainstay.kit.Controller;
import dev.mainstay.kit.Environment;
import dev.mainstay.kit.Feature;
import dev.mainstay.kit.objects.BundledManifests;
import dev.mainstay.kit.objects.PolicyRules;
import dev.mainstay.postgres.apply.Provisioner;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.rbac.PolicyRule;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** PostgreSQL clusters. */
public final class PostgresFeature implements Feature {
    static final String IMAGE = "postgres-image.";

    private static final Path PGBACKREST_VERSION =
            Path.of(System.getProperty("mainstay.home", "/opt/mainstay"), "agent/lib/pgbackrest/version");

    /** That of the image which the operator runs from. */
    static String pgBackRestVersion() {
        try {
            return Files.readString(PGBACKREST_VERSION).strip();
        } catch (IOException e) {
            throw new UncheckedIOException("the operator must run from the Mainstay image", e);
        }
    }

    @Override
    public String name() {
        return "postgres";
    }

    @Override
    public List<Class<? extends HasMetadata>> kinds() {
        return List.of(PostgresCluster.class);
    }

    @Override
    public List<PolicyRule> rules() {
        return List.of(
                PolicyRules.allow(PolicyRules.MANAGE, Names.GROUP, "postgresclusters"),
                PolicyRules.allow(List.of("update"), Names.GROUP, "postgresclusters/status"),
                PolicyRules.allow(
                        PolicyRules.MANAGE,
                        PolicyRules.CORE,
                        "configmaps",
                        "persistentvolumeclaims",
                        "secrets",
                        "serviceaccounts",
                        "services"),
                PolicyRules.allow(
                        List.of("get", "list", "watch", "create", "patch", "delete"), PolicyRules.CORE, "pods"),
                // Only to pass it on to the agents, for their poolers.
                PolicyRules.allow(List.of("patch"), PolicyRules.CORE, "pods/status"),
                PolicyRules.allow(List.of("list"), PolicyRules.CORE, "events"),
                PolicyRules.allow(PolicyRules.READ, "discovery.k8s.io", "endpointslices"),
                PolicyRules.allow(PolicyRules.MANAGE, "apps", "deployments", "statefulsets"),
                PolicyRules.allow(PolicyRules.MANAGE, "policy", "poddisruptionbudgets"),
                PolicyRules.allow(PolicyRules.MANAGE, "networking.k8s.io", "networkpolicies"),
                PolicyRules.allow(List.of("get", "create", "patch", "delete"), "monitoring.coreos.com", "podmonitors"),
                PolicyRules.allow(PolicyRules.MANAGE, "rbac.authorization.k8s.io", "roles", "rolebindings"),
                PolicyRules.allow(PolicyRules.MANAGE, "coordination.k8s.io", "leases"),
                // Only to be able to grant it to the agents.
                PolicyRules.allow(List.of("update"), "coordination.k8s.io", "leases"));
    }

    @Override
    public List<HasMetadata> manifests(String namespace, String serviceAccount) {
        return BundledManifests.load(PostgresFeature.class, "agent-policy.yaml");
    }

    @Override
    public Map<String, String> settings() {
        var settings = new TreeMap<>(Map.of(
                Provisioner.CLUSTER_DOMAIN,
                "The DNS domain of the Kubernetes cluster, for certificates. Default: cluster.local."));
        images().forEach((key, image) ->
                settings.put(key, "The image of new clusters of this version. Default: " + image + "."));
        return settings;
    }

    @Override
    public Map<String, String> images() {
        var images = new TreeMap<String, String>();
        IntStream.rangeClosed(15, 18).forEach(major -> images.put(IMAGE + major, "postgres:" + major));
        return images;
    }

    @Override
    public List<Controller<?, ?>> controllers(Environment environment) {
        return List.of(new PostgresController(environment));
    }
}
