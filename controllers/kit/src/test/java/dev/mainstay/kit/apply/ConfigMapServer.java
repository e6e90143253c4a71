package dev.mainstay.kit.apply;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.mainstay.kit.objects.Json;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * A stand-in for the API server that holds one ConfigMap. It has resource versions, a watch that delivers only when told
 * to, and as much of server-side apply as one applier needs. The cluster tests use the real one.
 */
final class ConfigMapServer implements AutoCloseable {
    private final HttpServer http = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final List<String> requests = new ArrayList<>();
    private final List<String> selectors = new ArrayList<>();
    private final List<String> events = new ArrayList<>();
    private final List<String> undelivered = new ArrayList<>();
    private OutputStream watch;
    private ObjectNode stored;
    private long version = 10;
    private boolean changeBeforeApply;

    final KubernetesClient client;

    ConfigMapServer() throws IOException {
        http.createContext("/", this::serve);
        http.start();
        client = new KubernetesClientBuilder()
                .withConfig(new ConfigBuilder(Config.empty())
                        .withMasterUrl("http://127.0.0.1:" + http.getAddress().getPort())
                        .withOnlyHttpWatches(true)
                        .withHttp2Disable(true)
                        .build())
                .build();
    }

    @Override
    public void close() {
        client.close();
        http.stop(0);
    }

    synchronized ConfigMap stored() {
        return stored == null ? null : Json.convert(stored, ConfigMap.class);
    }

    /** The methods of the requests for the ConfigMap since the last call. */
    synchronized List<String> takeRequests() {
        List<String> taken = List.copyOf(requests);
        requests.clear();
        return taken;
    }

    /** The label selectors of the lists since the last call. */
    synchronized List<String> takeSelectors() {
        List<String> taken = List.copyOf(selectors);
        selectors.clear();
        return taken;
    }

    synchronized List<String> events() {
        return List.copyOf(events);
    }

    /** A write by somebody else. */
    synchronized void put(ConfigMap object) {
        store(Json.tree(object));
    }

    /** A write by somebody else, who takes these keys of the data from whoever held them. */
    synchronized void edit(String manager, Map<String, String> data) {
        change(object -> {
            ArrayNode managers = object.withArray("/metadata/managedFields");
            for (JsonNode entry : managers) {
                ObjectNode held = entry.withObject("/fieldsV1/f:data");
                held.remove(data.keySet().stream().map("f:"::concat).toList());
                if (held.isEmpty()) {
                    entry.withObject("/fieldsV1").remove("f:data");
                }
            }
            managers.addObject()
                    .put("manager", manager)
                    .put("operation", "Update")
                    .set("fieldsV1", fieldSet(Json.tree(Map.of("data", data))));
            data.forEach(object.withObject("/data")::put);
        });
    }

    synchronized void change(Consumer<ObjectNode> edit) {
        ObjectNode object = stored.deepCopy();
        edit.accept(object);
        store(object);
    }

    /** Somebody else writes just before the next apply arrives. */
    synchronized void changeBeforeNextApply() {
        changeBeforeApply = true;
    }

    /** Lets the watch catch up. */
    synchronized void deliver() throws IOException {
        watch.write(String.join("", undelivered).getBytes(UTF_8));
        watch.flush();
        undelivered.clear();
    }

    private synchronized void serve(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        String text = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        ObjectNode body = (ObjectNode) Json.parse(text.isEmpty() ? "{}" : text);
        if (path.endsWith("/events")) {
            events.add(
                    body.path("reason").asText() + ": " + body.path("message").asText());
            reply(exchange, 201, body);
        } else if (Objects.toString(exchange.getRequestURI().getQuery()).contains("watch=true")) {
            exchange.sendResponseHeaders(200, 0);
            watch = exchange.getResponseBody();
            watch.flush();
        } else if (path.endsWith("/configmaps") && exchange.getRequestMethod().equals("GET")) {
            selectors.add(exchange.getRequestURI().getQuery().replaceAll(".*labelSelector=([^&]*).*", "$1"));
            reply(
                    exchange,
                    200,
                    Json.tree(Map.of(
                            "metadata",
                            Map.of("resourceVersion", "" + version),
                            "items",
                            stored == null ? List.of() : List.of(stored))));
        } else {
            requests.add(exchange.getRequestMethod());
            ObjectNode before = stored;
            int code = perform(
                    exchange.getRequestMethod(), exchange.getRequestHeaders().getFirst("Content-Type"), body);
            reply(
                    exchange,
                    code,
                    code >= 400
                            ? Json.tree(Map.of("apiVersion", "v1", "kind", "Status", "code", code))
                            : stored == null ? before : stored);
        }
    }

    private int perform(String method, String type, ObjectNode body) {
        String expected = body.at(
                        method.equals("DELETE") ? "/preconditions/resourceVersion" : "/metadata/resourceVersion")
                .asText();
        boolean applying = type != null && type.contains("apply-patch");
        if (applying && changeBeforeApply) {
            changeBeforeApply = false;
            change(_ -> {});
        }
        if (stored == null && !applying && !method.equals("POST")) {
            return 404;
        }
        if (stored != null && (method.equals("POST") || !(expected.isEmpty() || expected.equals("" + version)))) {
            return 409;
        }
        switch (method) {
            case "POST" -> store(body);
            case "PATCH" -> store(applying ? applied(body) : merged(stored.deepCopy(), body));
            case "DELETE" -> {
                stored.withObject("/metadata").put("resourceVersion", "" + ++version);
                announce("DELETED");
                stored = null;
            }
            default -> {}
        }
        return 200;
    }

    /** Removes the data that the applier held and no longer names, and makes what it names its field set. */
    private ObjectNode applied(ObjectNode body) {
        ObjectNode object = stored == null ? body.objectNode() : stored.deepCopy();
        ArrayNode managers = body.arrayNode();
        for (JsonNode entry : object.at("/metadata/managedFields")) {
            if (entry.path("operation").asText().equals("Apply")) {
                entry.at("/fieldsV1/f:data")
                        .forEachEntry((key, _) -> object.withObject("/data").remove(key.substring(2)));
            } else {
                managers.add(entry);
            }
        }
        managers.addObject()
                .put("manager", "mainstay")
                .put("operation", "Apply")
                .set("fieldsV1", fieldSet(body));
        merged(object, body).withObject("/metadata").set("managedFields", managers);
        return object;
    }

    private static ObjectNode merged(ObjectNode object, JsonNode patch) {
        patch.forEachEntry((name, value) -> {
            if (value.isNull()) {
                object.remove(name);
            } else {
                object.set(name, value.isObject() ? merged(object.withObjectProperty(name), value) : value);
            }
        });
        return object;
    }

    private static ObjectNode fieldSet(JsonNode value) {
        ObjectNode fields = Json.tree(Map.of());
        value.forEachEntry((name, below) -> fields.set("f:" + name, fieldSet(below)));
        return fields;
    }

    private void store(ObjectNode object) {
        String type = stored == null ? "ADDED" : "MODIFIED";
        stored = object;
        stored.withObject("/metadata").put("resourceVersion", "" + ++version);
        announce(type);
    }

    private void announce(String type) {
        undelivered.add("{\"type\":\"" + type + "\",\"object\":" + stored + "}\n");
    }

    private static void reply(HttpExchange exchange, int code, JsonNode body) throws IOException {
        try (exchange) {
            byte[] bytes = body.toString().getBytes(UTF_8);
            exchange.sendResponseHeaders(code, bytes.length);
            exchange.getResponseBody().write(bytes);
        }
    }
}
