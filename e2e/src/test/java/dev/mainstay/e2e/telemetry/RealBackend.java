package dev.mainstay.e2e.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.mainstay.api.telemetry.Telemetry;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.TestJson;
import dev.mainstay.e2e.backup.StoreCertificate;
import dev.mainstay.kit.http.Call;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A second collector behind TLS and a password. It writes down logs and spans, and hands metrics on to a VictoriaMetrics
 * in its pod.
 */
final class RealBackend {
    /** The Secret with its certificate, among the collectors. */
    static final String AUTHORITY = "backend-authority";

    private static final String POD = "backend";

    private final Lab lab;
    private final Sandbox sandbox;

    RealBackend(Lab lab, Sandbox sandbox) throws IOException {
        this.lab = lab;
        this.sandbox = sandbox;
        Path keys = StoreCertificate.create(POD, sandbox);
        sandbox.kubectl("create", "secret", "generic", POD, "--from-file=" + keys)
                .orThrow();
        lab.namespace(Telemetry.NAMESPACE)
                .kubectl("create", "secret", "generic", AUTHORITY, "--from-file=ca.crt=" + keys.resolve("tls.crt"))
                .orThrow();
        sandbox.apply("""
                apiVersion: v1
                kind: ConfigMap
                metadata: {name: backend}
                data:
                  collector.yaml: |
                    extensions: {basicauth: {htpasswd: {inline: '%s:%s'}}}
                    receivers:
                      otlp:
                        protocols:
                          http:
                            endpoint: 0.0.0.0:4318
                            auth: {authenticator: basicauth}
                            tls: {cert_file: /tls/tls.crt, key_file: /tls/tls.key}
                    exporters:
                      file/logs: {path: /data/logs.json, flush_interval: 100ms}
                      file/traces: {path: /data/traces.json, flush_interval: 100ms}
                      otlp_http: {endpoint: 'http://127.0.0.1:8428/opentelemetry'}
                    service:
                      extensions: [basicauth]
                      pipelines:
                        logs: {receivers: [otlp], exporters: [file/logs]}
                        traces: {receivers: [otlp], exporters: [file/traces]}
                        metrics: {receivers: [otlp], exporters: [otlp_http]}
                ---
                apiVersion: v1
                kind: Service
                metadata: {name: backend}
                spec: {selector: {app: backend}, ports: [{name: otlp, port: 4318}, {name: queries, port: 8428}]}
                ---
                apiVersion: v1
                kind: Pod
                metadata: {name: backend, labels: {app: backend}}
                spec:
                  terminationGracePeriodSeconds: 0
                  securityContext: {runAsNonRoot: true, runAsUser: 999, seccompProfile: {type: RuntimeDefault}}
                  volumes:
                    - {name: config, configMap: {name: backend}}
                    - {name: tls, secret: {secretName: backend}}
                    - {name: data, emptyDir: {}}
                  containers:
                    - name: victoria-metrics
                      image: %s
                      args: [-storageDataPath=/data/metrics, -search.latencyOffset=1s, -search.disableCache]
                      readinessProbe: {httpGet: {path: /health, port: 8428}, periodSeconds: 2, timeoutSeconds: 10}
                      securityContext: &restricted {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
                      volumeMounts: &mounts
                        [{name: config, mountPath: /config}, {name: tls, mountPath: /tls}, {name: data, mountPath: /data}]
                    - name: collector
                      image: %s
                      args: [--config=/config/collector.yaml]
                      securityContext: *restricted
                      volumeMounts: *mounts
                """.formatted(
                        Parseable.USERNAME, Parseable.PASSWORD, lab.image("victoria-metrics"), lab.image("collector")));
    }

    String url() {
        return "https://" + host() + ":4318";
    }

    /** STOP makes it answer nobody, and CONT ends that. */
    void signal(String signal) {
        lab.faults().signal(sandbox, POD, "otelcol", signal);
    }

    /** Each record's body and attributes, with those of its resource. */
    List<Map<String, String>> logs() {
        return records("logs", "resourceLogs", "logRecords");
    }

    /** Each span's name and attributes, with those of its resource. */
    List<Map<String, String>> spans() {
        return records("traces", "resourceSpans", "spans");
    }

    /** The series that a query gives now: each one's labels, and its value as "value". */
    List<Map<String, String>> series(String query) {
        JsonNode answer = TestJson.parse(Call.get("http://" + host() + ":8428/api/v1/query", Map.of("query", query))
                .send()
                .toOptional()
                .orElseThrow()
                .body());
        assertThat(answer.path("status").asText()).as("%s", answer).isEqualTo("success");
        return answer.at("/data/result")
                .valueStream()
                .<Map<String, String>>map(series -> {
                    var values =
                            new HashMap<>(Map.of("value", series.at("/value/1").asText()));
                    series.get("metric").forEachEntry((label, value) -> values.put(label, value.asText()));
                    return values;
                })
                .toList();
    }

    private String host() {
        return POD + "." + sandbox.name() + ".svc";
    }

    private List<Map<String, String>> records(String file, String resources, String records) {
        return sandbox.exec(POD, "cat", "/data/" + file + ".json")
                .orThrow()
                .lines()
                .flatMap(request -> TestJson.parse(request).path(resources).valueStream())
                .flatMap(resource -> resource.findValues(records).stream()
                        .flatMap(JsonNode::valueStream)
                        .map(record -> flatten(resource, record)))
                .toList();
    }

    private static Map<String, String> flatten(JsonNode resource, JsonNode record) {
        var values = new HashMap<>(Map.of(
                "name",
                record.path("name").asText(),
                "severityNumber",
                record.path("severityNumber").asText(),
                "body",
                record.at("/body/stringValue").asText()));
        Stream.of(resource.at("/resource/attributes"), record.path("attributes"))
                .flatMap(JsonNode::valueStream)
                .forEach(it -> it.get("value")
                        .forEach(value -> values.put(it.get("key").asText(), value.asText())));
        return values;
    }
}
