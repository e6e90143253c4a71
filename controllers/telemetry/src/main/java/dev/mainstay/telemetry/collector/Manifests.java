package dev.mainstay.telemetry.collector;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.mainstay.api.Names;
import dev.mainstay.api.telemetry.CollectorOptions;
import dev.mainstay.api.telemetry.CredentialsSecret;
import dev.mainstay.api.telemetry.Target.Certificates;
import dev.mainstay.api.telemetry.Telemetry;
import dev.mainstay.api.telemetry.Traces;
import dev.mainstay.kit.objects.Json;
import dev.mainstay.kit.objects.RestrictedSecurity;
import dev.mainstay.kit.objects.UserIds;
import dev.mainstay.telemetry.spec.ExportRoute;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The objects that one valid Telemetry stands for. */
public final class Manifests {
    /** The Kubernetes distribution. The default, core one has no Kubernetes receivers. */
    public static final String IMAGE = "otel/opentelemetry-collector-k8s:0.165.0";

    public static final int METRICS_PORT = 8888;

    /** With a prometheus receiver's name after it, the name of the filter that counts its failed scrapes. */
    public static final String FAILED_SCRAPES = "failed-";

    private static final String CREDENTIALS_VERSION = Names.GROUP + "/credentials-version";
    private static final String STATE = "state";
    private static final long USER = 10_001;

    private final String defaultImage;
    private final UserIds userIds;
    private final Telemetry telemetry;
    private final CollectorOptions options;
    private final Map<CollectorRole, CollectorConfig> configs;

    public Manifests(Telemetry telemetry, Collection<Namespace> namespaces) {
        this(telemetry, namespaces, IMAGE, UserIds.FIXED);
    }

    public Manifests(Telemetry telemetry, Collection<Namespace> namespaces, String defaultImage, UserIds userIds) {
        this.userIds = userIds;
        this.defaultImage = defaultImage;
        this.telemetry = telemetry;
        this.options = telemetry.getSpec().collectorsOrDefault();
        this.configs = Pipelines.of(telemetry.getSpec(), namespaces);
    }

    /** The only namespace in which Mainstay's pods may mount the nodes' files. */
    public static Namespace namespace() {
        return new NamespaceBuilder()
                .withNewMetadata()
                .withName(Telemetry.NAMESPACE)
                .addToLabels("pod-security.kubernetes.io/enforce", "privileged")
                .endMetadata()
                .build();
    }

    /**
     * The collectors and the Instrumentation.
     *
     * @param credentialsVersion goes on the collectors' pods, so that they are replaced when it changes
     */
    public List<HasMetadata> objects(Optional<String> credentialsVersion) {
        var objects = new ArrayList<HasMetadata>();
        configs.forEach((role, config) -> objects.add(collector(role, config, credentialsVersion)));
        Optional.ofNullable(telemetry.getSpec().traces())
                .map(Traces::instrumentation)
                .ifPresent(agents -> objects.add(instrumentation(agents)));
        return objects;
    }

    public List<CollectorAccount> accounts() {
        return configs.values().stream()
                .map(CollectorConfig::account)
                .distinct()
                .sorted()
                .toList();
    }

    public List<CollectorRole> carriers(ExportRoute route) {
        return configs.entrySet().stream()
                .filter(it -> !it.getValue().receivers(route).isEmpty())
                .map(Map.Entry::getKey)
                .toList();
    }

    /** The ids of the receivers that feed a route. */
    public List<String> receivers(ExportRoute route) {
        return configs.values().stream()
                .flatMap(it -> it.receivers(route).stream())
                .toList();
    }

    private OpenTelemetryCollector collector(
            CollectorRole role, CollectorConfig config, Optional<String> credentialsVersion) {
        ObjectNode spec = JsonNodeFactory.instance
                .objectNode()
                .put("image", requireNonNullElse(options.image(), defaultImage))
                .put("managementState", "managed")
                // Otherwise the OpenTelemetry operator rewrites the configuration for its own version.
                .put("upgradeStrategy", "none")
                .put("serviceAccount", config.account().accountName());
        spec.withObject("/resources/limits").put("memory", options.memory());
        spec.withObject("/resources/requests").put("cpu", "50m").put("memory", options.memory());
        spec.set("securityContext", Json.tree(RestrictedSecurity.container()));
        spec.putArray("volumeMounts")
                .addObject()
                .put("name", STATE)
                .set("mountPath", CollectorComponent.FILE_STORAGE.settings().get("directory"));
        if (role == CollectorRole.NODE) {
            onEveryNode(spec, config);
        } else {
            withVolume(spec, role == CollectorRole.GATEWAY ? options.gatewayReplicas() : 1);
        }
        CredentialsSecret secret = telemetry.getSpec().target().credentialsSecret();
        if (secret != null) {
            secret.keys()
                    .forEach(key -> variable(spec, CollectorConfig.variable(key))
                            .withObject("/valueFrom/secretKeyRef")
                            .put("name", secret.name())
                            .put("key", key));
        }
        Certificates tls = telemetry.getSpec().target().tlsOrDefault();
        if (tls.caSecret() != null) {
            secretVolume(spec, tls.caSecret(), ExporterSettings.CA_DIRECTORY, Certificates.AUTHORITIES);
        }
        if (tls.clientCertificateSecret() != null) {
            secretVolume(
                    spec,
                    tls.clientCertificateSecret(),
                    ExporterSettings.CLIENT_DIRECTORY,
                    Certificates.CERTIFICATE,
                    Certificates.KEY);
        }
        credentialsVersion.ifPresent(it -> spec.putObject("podAnnotations").put(CREDENTIALS_VERSION, it));
        spec.set("config", config.tree());

        var collector = new OpenTelemetryCollector();
        collector.setMetadata(metadata(role.collectorName(telemetry))
                .addToLabels(CollectorRole.LABEL, role.label())
                .build());
        collector.setSpec(spec);
        return collector;
    }

    /** Root, since the nodes' logs belong to root, but without any capability. */
    private void onEveryNode(ObjectNode spec, CollectorConfig config) {
        spec.put("mode", "daemonset");
        spec.set("podSecurityContext", Json.tree(UserIds.FIXED.pod(0)).put("runAsNonRoot", false));
        spec.putObject("nodeSelector").put("kubernetes.io/os", "linux");
        spec.putArray("tolerations").addObject().put("operator", "Exists");
        variable(spec, "K8S_NODE_NAME").withObject("/valueFrom/fieldRef").put("fieldPath", "spec.nodeName");
        variable(spec, "K8S_NODE_IP").withObject("/valueFrom/fieldRef").put("fieldPath", "status.hostIP");
        // With its queue on disk the heap is small, so Go's default would collect garbage all the time.
        variable(spec, "GOGC").put("value", "200");
        hostVolume(spec, STATE, "/var/lib/mainstay/telemetry/" + telemetry.name());
        config.hostPaths().forEach((mountPath, hostPath) -> hostVolume(spec, readOnlyMount(spec, mountPath), hostPath));
    }

    /** A StatefulSet, so that the queue outlives the pod that a change of credentials replaces. */
    private void withVolume(ObjectNode spec, int replicas) {
        spec.put("mode", "statefulset").put("replicas", replicas);
        spec.set("podSecurityContext", Json.tree(userIds.podWithVolume(USER)));
        spec.putObject("persistentVolumeClaimRetentionPolicy")
                .put("whenDeleted", "Delete")
                .put("whenScaled", "Retain");
        ObjectNode claim = spec.putArray("volumeClaimTemplates").addObject();
        claim.putObject("metadata").put("name", STATE);
        claim.withArray("/spec/accessModes").add("ReadWriteOnce");
        claim.withObject("/spec/resources/requests").put("storage", options.storage());
        if (options.storageClassName() != null) {
            claim.withObject("/spec").put("storageClassName", options.storageClassName());
        }
    }

    private Instrumentation instrumentation(Traces.Agents agents) {
        ObjectNode spec = JsonNodeFactory.instance.objectNode();
        spec.putObject("exporter")
                .put(
                        "endpoint",
                        "http://" + CollectorRole.GATEWAY.collectorName(telemetry) + "-collector." + Telemetry.NAMESPACE
                                + ".svc:4318");
        spec.putArray("propagators").add("tracecontext").add("baggage");
        spec.putObject("sampler")
                .put("type", "parentbased_traceidratio")
                .put("argument", String.valueOf(agents.samplePercent() / 100.0));
        spec.putObject("resource").put("addK8sUIDAttributes", true);
        // The agents' images run as root, which a pod with runAsNonRoot would refuse to start.
        ObjectNode security = Json.tree(RestrictedSecurity.container());
        security.setAll(Json.tree(userIds.pod(USER)));
        spec.set("initContainerSecurityContext", security);
        // The one protocol that all four agents speak. The gateway takes nothing but traces.
        variable(spec, "OTEL_EXPORTER_OTLP_PROTOCOL").put("value", "http/protobuf");
        variable(spec, "OTEL_METRICS_EXPORTER").put("value", "none");
        variable(spec, "OTEL_LOGS_EXPORTER").put("value", "none");

        var instrumentation = new Instrumentation();
        instrumentation.setMetadata(metadata(telemetry.name()).build());
        instrumentation.setSpec(spec);
        return instrumentation;
    }

    private ObjectMetaBuilder metadata(String name) {
        return new ObjectMetaBuilder()
                .withName(name)
                .withNamespace(Telemetry.NAMESPACE)
                .addToLabels(Telemetry.LABEL, telemetry.name());
    }

    private static ObjectNode variable(ObjectNode spec, String name) {
        return spec.withArrayProperty("env").addObject().put("name", name);
    }

    /** Returns the name that its volume must have. */
    private static String readOnlyMount(ObjectNode spec, String mountPath) {
        String name = mountPath.substring(1).replace('/', '-');
        spec.withArrayProperty("volumeMounts")
                .addObject()
                .put("name", name)
                .put("mountPath", mountPath)
                .put("readOnly", true);
        return name;
    }

    /** Only these keys, since an authority's Secret may hold its private key too. */
    private static void secretVolume(ObjectNode spec, String secret, String mountPath, String... keys) {
        ObjectNode source = spec.withArrayProperty("volumes")
                .addObject()
                .put("name", readOnlyMount(spec, mountPath))
                .putObject("secret")
                .put("secretName", secret);
        for (String key : keys) {
            source.withArrayProperty("items").addObject().put("key", key).put("path", key);
        }
    }

    private static void hostVolume(ObjectNode spec, String name, String path) {
        spec.withArrayProperty("volumes")
                .addObject()
                .put("name", name)
                .putObject("hostPath")
                .put("path", path)
                .put("type", "DirectoryOrCreate");
    }
}
