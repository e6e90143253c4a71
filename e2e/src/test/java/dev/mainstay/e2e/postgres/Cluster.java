package dev.mainstay.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.mainstay.e2e.Database;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.Waits;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** A PostgresCluster under test. */
record Cluster(Sandbox sandbox, String name) {
    static final String KIND = "PostgresCluster";

    /** A part of a spec, under which no planned work may begin. */
    static final String WINDOW_SHUT = "maintenanceWindow: {schedule: '0 0 29 2 *', duration: 1s}";

    /** Applies it, with this spec in YAML's flow style, and does not wait. */
    static Cluster apply(Sandbox sandbox, String name, String spec) {
        sandbox.apply(manifest(name, spec));
        return new Cluster(sandbox, name);
    }

    static String manifest(String name, String spec) {
        return "{apiVersion: mainstay.dev/v1, kind: PostgresCluster, metadata: {name: '%s'}, spec: {%s}}"
                .formatted(name, spec);
    }

    JsonNode status() {
        return sandbox.get(KIND, name).path("status");
    }

    void awaitReady() {
        sandbox.awaitReady(KIND, name);
    }

    void patch(String spec) {
        sandbox.patch(KIND, name, "spec: {" + spec + "}");
    }

    void change(String spec) {
        patch(spec);
        awaitReady();
    }

    /** Waits until the Ready condition has this reason, and returns its message. */
    String awaitReason(String reason) {
        JsonNode found = sandbox.await(
                KIND,
                name,
                "the reason " + reason,
                it -> ready(it).path("reason").asText().equals(reason)
                        && it.at("/status/observedGeneration").equals(it.at("/metadata/generation")));
        return ready(found).path("message").asText();
    }

    /** Waits until the condition has this status, and returns its message. */
    String awaitCondition(String type, String status) {
        return sandbox.awaitCondition(KIND, name, type, status).path("message").asText();
    }

    /** Waits until an Operation of this type is in this phase, and returns its name. */
    String awaitOperation(String type, String phase) {
        var name = new AtomicReference<String>();
        Waits.eventually().untilAsserted(() -> {
            List<JsonNode> found = operations(type);
            assertThat(found)
                    .map(it -> it.path("status"))
                    .anyMatch(it -> it.path("phase").asText().equals(phase));
            found.stream()
                    .filter(it -> it.at("/status/phase").asText().equals(phase))
                    .forEach(it -> name.set(it.at("/metadata/name").asText()));
        });
        return name.get();
    }

    void awaitProgress(String operation, String message) {
        sandbox.await(
                "Operation",
                operation,
                "say: " + message,
                it -> it.at("/status/message").asText().contains(message));
    }

    /** Returns the status of an Operation, which must succeed. */
    JsonNode awaitEnd(String operation) {
        JsonNode status = sandbox.await(
                        "Operation",
                        operation,
                        "ended",
                        it -> it.at("/status/finishedAt").isTextual())
                .path("status");
        assertThat(status.path("phase").asText()).as(status.toString()).isEqualTo("Succeeded");
        return status;
    }

    void awaitRevertible() {
        sandbox.await(
                KIND,
                name,
                "ready to go back",
                it -> it.at("/status/revertWindow/ready").asBoolean());
        awaitReady();
    }

    List<JsonNode> operations(String type) {
        return sandbox.list("Operation").stream()
                .filter(it -> it.at("/spec/type").asText().equals(type)
                        && it.at("/spec/targetRef/name").asText().equals(name))
                .toList();
    }

    String asSuperuser(String statements) {
        return sandbox.psql(primary(), statements);
    }

    /** The server's time, to the microsecond. */
    String now() {
        return sql("SELECT to_char(clock_timestamp() AT TIME ZONE 'UTC', 'YYYY-MM-DD\"T\"HH24:MI:SS.US\"Z\"')");
    }

    void awaitStalled(String cause) {
        sandbox.await(
                KIND,
                name,
                "stalled with: " + cause,
                it -> Sandbox.condition(it, "Stalled")
                        .filter(stalled -> stalled.path("message").asText().contains(cause))
                        .isPresent());
    }

    String primary() {
        return sandbox.primaryOf(name);
    }

    List<String> instances() {
        return status().path("instances").findValuesAsText("name");
    }

    List<String> standbys() {
        String primary = primary();
        return instances().stream().filter(it -> !it.equals(primary)).toList();
    }

    List<JsonNode> children(String kind) {
        return sandbox.list(kind, "mainstay.dev/cluster=" + name);
    }

    List<String> namesOf(String kind) {
        return children(kind).stream()
                .map(it -> it.at("/metadata/name").asText())
                .sorted()
                .toList();
    }

    List<String> podUids() {
        return children("Pod").stream()
                .map(it -> it.at("/metadata/uid").asText())
                .toList();
    }

    /** Its pgBackRest server, which goes by the name of the loader that runs it. */
    void signalRepository(String signal) {
        Lab.get().faults().signal(sandbox, name + "-repo-1-0", "loader", signal);
    }

    Database pooler() {
        return sandbox.database(name + "-pooler", name + "-app");
    }

    /** As the application, through the -rw Service. */
    String sql(String statements) {
        return sandbox.database(name).sql(statements);
    }

    /** The same, once the Service leads to a primary: kube-proxy may be a moment behind the status. */
    void expect(String query, String result) {
        Waits.eventually().untilAsserted(() -> assertThat(sql(query)).isEqualTo(result));
    }

    void write(String statements) {
        expect("SELECT pg_is_in_recovery()::text", "false");
        sql(statements);
    }

    private static JsonNode ready(JsonNode cluster) {
        return Sandbox.condition(cluster, "Ready").orElseGet(MissingNode::getInstance);
    }
}
