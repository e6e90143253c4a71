package dev.mainstay.e2e.telemetry;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.server.PodWebhook.Verdict;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/**
 * Stands in for the OpenTelemetry operator's pod webhook. Like it, this one sees only creations, fails open, and sets
 * what the named Instrumentation says. A language whose real agent is not asked for gets an empty init container.
 */
final class Webhook {
    private static final String ANNOTATION = "instrumentation.opentelemetry.io/";
    private static final String AGENT = "opentelemetry-auto-instrumentation-";

    private static final Map<String, Agent> AGENTS = Map.of(
            "java", new Agent("/javaagent.jar", "JAVA_TOOL_OPTIONS", "%s -javaagent:/agent/javaagent.jar"),
            "python",
                    new Agent(
                            "/autoinstrumentation/.",
                            "PYTHONPATH",
                            "/agent/opentelemetry/instrumentation/auto_instrumentation:%s:/agent"),
            "nodejs",
                    new Agent(
                            "/autoinstrumentation/.",
                            "NODE_OPTIONS",
                            "%s --require /agent/node_modules/@opentelemetry/auto-instrumentations-node/build/src/register.js"));

    private final Lab lab;
    private final Set<String> realAgents;
    private final Set<String> failingFor = ConcurrentHashMap.newKeySet();

    /** Where it is in the image traced-LANGUAGE, and the variable that loads its copy, around the pod's own value. */
    private record Agent(String files, String variable, String value) {}

    Webhook(Lab lab, Set<String> realAgents) {
        this.lab = lab;
        this.realAgents = realAgents;
    }

    /** The apps for whose pods it is down. */
    Set<String> failingFor() {
        return failingFor;
    }

    Verdict review(ObjectNode pod) {
        if (failingFor.contains(pod.at("/metadata/labels/app").asText())) {
            return new Verdict.Unavailable();
        }
        for (String language : List.of("java", "python", "nodejs", "dotnet")) {
            String[] reference = pod.at("/metadata/annotations")
                    .path(ANNOTATION + "inject-" + language)
                    .asText()
                    .split("/", -1);
            if (reference.length == 2) {
                UpstreamOperator.instrumentation(lab, reference[0], reference[1])
                        .ifPresent(it -> inject(pod, language, it.path("spec")));
            }
        }
        return new Verdict.Admit(pod.path("spec"));
    }

    private void inject(ObjectNode pod, String language, JsonNode instrumentation) {
        Agent agent = realAgents.contains(language) ? AGENTS.get(language) : null;
        pod.withArray("/spec/volumes").addObject().put("name", AGENT + language).putObject("emptyDir");
        ObjectNode init = pod.withArray("/spec/initContainers")
                .addObject()
                .put("name", AGENT + language)
                .put("image", agent != null ? lab.image("traced-" + language) : "lab.test/busybox:1");
        init.putArray("command")
                .add("cp")
                .add("-r")
                .add(agent != null ? agent.files() : "/bin/true")
                .add("/agent");
        init.set("securityContext", instrumentation.get("initContainerSecurityContext"));
        mount(init, language);
        List<String> names = List.of(pod.at("/metadata/annotations")
                .path(ANNOTATION + "container-names")
                .asText()
                .split(",", -1));
        pod.at("/spec/containers")
                .valueStream()
                .filter(it -> names.contains(it.path("name").asText()))
                .forEach(container -> {
                    mount(container, language);
                    ArrayNode env = container.withArrayProperty("env");
                    instrumentation.path("env").forEach(env::add);
                    BiConsumer<String, String> set =
                            (key, value) -> env.addObject().put("name", key).put("value", value);
                    set.accept(
                            "OTEL_SERVICE_NAME", pod.at("/metadata/labels/app").asText());
                    set.accept(
                            "OTEL_EXPORTER_OTLP_ENDPOINT",
                            instrumentation.at("/exporter/endpoint").asText());
                    set.accept(
                            "OTEL_PROPAGATORS",
                            instrumentation
                                    .path("propagators")
                                    .valueStream()
                                    .map(JsonNode::asText)
                                    .collect(joining(",")));
                    set.accept(
                            "OTEL_TRACES_SAMPLER",
                            instrumentation.at("/sampler/type").asText());
                    set.accept(
                            "OTEL_TRACES_SAMPLER_ARG",
                            instrumentation.at("/sampler/argument").asText());
                    for (String field : List.of("name", "namespace")) {
                        env.addObject()
                                .put("name", "POD_" + field)
                                .withObject("/valueFrom/fieldRef")
                                .put("fieldPath", "metadata." + field);
                    }
                    set.accept(
                            "OTEL_RESOURCE_ATTRIBUTES", "k8s.pod.name=$(POD_name),k8s.namespace.name=$(POD_namespace)");
                    if (agent != null) {
                        Predicate<JsonNode> same =
                                it -> it.path("name").asText().equals(agent.variable());
                        String own = env.valueStream()
                                .filter(same)
                                .map(it -> it.path("value").asText())
                                .collect(joining());
                        env.removeIf(same);
                        set.accept(agent.variable(), agent.value().replace("%s", own));
                    }
                });
    }

    private static void mount(JsonNode container, String language) {
        container
                .withArrayProperty("volumeMounts")
                .addObject()
                .put("name", AGENT + language)
                .put("mountPath", "/agent");
    }
}
