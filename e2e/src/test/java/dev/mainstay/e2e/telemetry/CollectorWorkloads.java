package dev.mainstay.e2e.telemetry;

import static dev.mainstay.e2e.telemetry.UpstreamOperator.COLLECTOR;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.mainstay.api.telemetry.Telemetry;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.kit.objects.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/**
 * Stands in for the OpenTelemetry operator's controller: it runs one Telemetry's collectors in real pods, and reports
 * how many are ready. It changes their configuration only by taking out the components that dev/collector lacks.
 */
final class CollectorWorkloads implements AutoCloseable {
    private static final Set<String> MISSING = Set.of("k8s_attributes", "kubelet_stats", "k8s_cluster", "k8s_events");

    private final Lab lab;
    private final Sandbox home;
    private final String telemetry;
    private final Map<JsonNode, JsonNode> appliedSpecs = new HashMap<>();
    private final ScheduledExecutorService rounds = Executors.newSingleThreadScheduledExecutor();

    CollectorWorkloads(Lab lab, String telemetry) {
        this.lab = lab;
        this.home = lab.namespace(Telemetry.NAMESPACE);
        this.telemetry = telemetry;
        var _ = rounds.scheduleWithFixedDelay(this::reconcileAll, 0, 1, SECONDS);
    }

    @Override
    public void close() {
        rounds.close();
    }

    private void reconcileAll() {
        try {
            home.list(COLLECTOR, Telemetry.LABEL + "=" + telemetry).forEach(this::reconcile);
        } catch (RuntimeException | AssertionError e) {
            System.out.println("The stand-in for the OpenTelemetry operator will try again: " + e.getMessage());
        }
    }

    private void reconcile(JsonNode collector) {
        String name = collector.at("/metadata/name").asText();
        boolean everyNode = collector.at("/spec/mode").asText().equals("daemonset");
        String kind = everyNode ? "DaemonSet" : "StatefulSet";
        if (!collector.get("spec").equals(appliedSpecs.get(collector.at("/metadata/uid")))) {
            home.apply(objects(collector, kind));
            appliedSpecs.put(collector.at("/metadata/uid"), collector.get("spec"));
        }
        JsonNode status = home.get(kind, name + "-collector").path("status");
        String replicas = status.path(everyNode ? "numberReady" : "readyReplicas")
                        .asInt() + "/"
                + status.path(everyNode ? "desiredNumberScheduled" : "replicas").asInt();
        if (!replicas.equals(collector.at("/status/scale/statusReplicas").asText())) {
            UpstreamOperator.report(lab, name, replicas);
        }
    }

    private static String objects(JsonNode collector, String kind) {
        JsonNode spec = collector.get("spec");
        JsonNode config = withoutMissing(spec.get("config").deepCopy());
        String name = collector.at("/metadata/name").asText() + "-collector";
        String configMap = name + "-" + Integer.toHexString(config.hashCode());
        String owner = UpstreamOperator.ownerOf(collector);
        JsonNode labels = collector.at("/metadata/labels");

        ObjectNode workload = pick(spec, "replicas", "volumeClaimTemplates", "persistentVolumeClaimRetentionPolicy");
        if (kind.equals("DaemonSet")) {
            workload.removeAll();
        } else {
            workload.put("serviceName", name).put("podManagementPolicy", "Parallel");
        }
        workload.putObject("selector").set("matchLabels", labels);
        workload.withObject("/template/metadata").set("labels", labels);
        workload.withObject("/template/metadata").set("annotations", spec.get("podAnnotations"));
        workload.withObject("/template").set("spec", pod(spec, configMap));

        String objects = """
                apiVersion: v1
                kind: ConfigMap
                metadata: {name: %s, ownerReferences: [%s]}
                data: {collector.yaml: %s}
                ---
                apiVersion: apps/v1
                kind: %s
                metadata: {name: %s, ownerReferences: [%s]}
                spec: %s
                """.formatted(configMap, owner, new TextNode(config.toString()), kind, name, owner, workload);
        JsonNode otlp = config.at("/receivers/otlp/protocols/http/endpoint");
        return otlp.isMissingNode()
                ? objects
                : objects + """
                ---
                apiVersion: v1
                kind: Service
                metadata: {name: %s, ownerReferences: [%s]}
                spec: {selector: %s, ports: [{port: %d}]}
                """.formatted(name, owner, labels, UpstreamOperator.port(otlp));
    }

    private static ObjectNode pod(JsonNode spec, String configMap) {
        ObjectNode container = pick(spec, "image", "env", "resources", "securityContext", "volumeMounts")
                .put("name", "otc-container");
        container.putArray("args").add("--config=/conf/collector.yaml");
        container
                .withArrayProperty("volumeMounts")
                .addObject()
                .put("name", "otc-internal")
                .put("mountPath", "/conf");
        container
                .withArrayProperty("env")
                .addObject()
                .put("name", "GOMEMLIMIT")
                .withObject("/valueFrom/resourceFieldRef")
                .put("resource", "limits.memory");
        container
                .withObject("/readinessProbe/httpGet")
                .put("port", UpstreamOperator.port(spec.requiredAt("/config/extensions/health_check/endpoint")));

        ObjectNode pod = pick(spec, "nodeSelector", "tolerations", "volumes");
        pod.set("serviceAccountName", spec.get("serviceAccount"));
        pod.set("securityContext", spec.get("podSecurityContext"));
        pod.putArray("containers").add(container);
        pod.withArrayProperty("volumes")
                .addObject()
                .put("name", "otc-internal")
                .putObject("configMap")
                .put("name", configMap);
        return pod;
    }

    /** A pipeline goes with its receiver. */
    private static JsonNode withoutMissing(ObjectNode config) {
        config.withObjectProperty("receivers").remove(MISSING);
        config.withObjectProperty("processors").remove(MISSING);
        ObjectNode pipelines = config.withObject("/service/pipelines");
        pipelines.removeIf(it -> MISSING.contains(it.at("/receivers/0").asText()));
        pipelines.forEach(it -> ((ArrayNode) it.get("processors")).removeIf(step -> MISSING.contains(step.asText())));
        return config;
    }

    private static ObjectNode pick(JsonNode spec, String... fields) {
        return Json.tree(spec).deepCopy().retain(fields);
    }
}
