package dev.mainstay.agent.kube;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.mainstay.agent.http.HttpAnswer;
import dev.mainstay.agent.http.HttpsConnection;
import dev.mainstay.agent.system.Pod;
import dev.mainstay.agent.system.RetryLog;
import dev.mainstay.agent.system.Threads;
import dev.mainstay.wire.PeerTls;
import dev.mainstay.wire.WireJson;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Reads, patches and watches single objects in the pod's namespace, as its service account. */
public final class ApiServer {
    private static final Path ACCOUNT = Path.of("/var/run/secrets/kubernetes.io/serviceaccount");
    private static final int TIMEOUT = 2_500;
    private static final int KEEP_IDLE_FOR = 30_000;
    /** The server is asked to end a watch after this, so one that stays silent for longer is dead. */
    private static final int WATCH_SECONDS = 180;
    /** In a merge patch, null removes a key. */
    private static final JSON PATCHES = JSON.std.with(JSON.Feature.WRITE_NULL_PROPERTIES);

    /** The kinds of object that an agent may touch. */
    public enum Kind {
        Lease("/apis/coordination.k8s.io/v1", "leases"),
        Service("/api/v1", "services"),
        Pod("/api/v1", "pods"),
        ConfigMap("/api/v1", "configmaps"),
        Secret("/api/v1", "secrets");

        private final String group;
        private final String plural;

        Kind(String group, String plural) {
            this.group = group;
            this.plural = plural;
        }
    }

    private record Idle(HttpsConnection connection, long since) {}

    private record Trust(String authorities, SSLContext context) {}

    private final String host = Pod.variable("KUBERNETES_SERVICE_HOST");
    private final int port = Integer.parseInt(Pod.variable("KUBERNETES_SERVICE_PORT"));
    private final String namespace;
    private final AtomicReference<@Nullable Idle> idle = new AtomicReference<>();
    private final Set<HttpsConnection> watches = ConcurrentHashMap.newKeySet();
    private final RetryLog trouble = new RetryLog("reaching the API server");
    private @Nullable Trust trust;

    public ApiServer(String namespace) {
        this.namespace = namespace;
    }

    /** A consistent read; empty if there is no such object. */
    Optional<ApiObject> get(Kind kind, String name) throws IOException {
        return get(kind, name, ApiObject.class);
    }

    <T> Optional<T> get(Kind kind, String name, Class<T> type) throws IOException {
        HttpAnswer response = send("GET", collection(kind) + "/" + name, "");
        return response.status() == 404 ? Optional.empty() : Optional.of(parse(response, type));
    }

    /** A merge patch that names a resourceVersion; empty if the object is no longer at that version. */
    Optional<ApiObject> patch(Kind kind, String name, Map<String, ?> patch) throws IOException {
        HttpAnswer response =
                send("PATCH", collection(kind) + "/" + name + "?fieldManager=mainstay-agent", PATCHES.asString(patch));
        return response.status() == 409 ? Optional.empty() : Optional.of(parse(response));
    }

    /** A strategic merge patch, which merges conditions by their type. */
    void patchPodStatus(String pod, Map<String, ?> patch) throws IOException {
        var headers = new HashMap<>(headers());
        headers.put("Content-Type", "application/strategic-merge-patch+json");
        try (HttpsConnection connection = connect()) {
            parse(connection.exchange(
                    "PATCH",
                    collection(Kind.Pod) + "/" + pod + "/status?fieldManager=mainstay-agent",
                    headers,
                    PATCHES.asString(patch)));
        }
    }

    /** Passes on the object's present state and each later one, for ever; empty while it does not exist. */
    public void watch(Kind kind, String name, Consumer<Optional<ApiObject>> states) {
        var watchTrouble = new RetryLog("watching the " + kind);
        Threads.start("watch " + kind, () -> {
            for (long pause = 1_000; ; Thread.sleep(ThreadLocalRandom.current().nextLong(pause / 2, pause))) {
                try {
                    listAndWatch(collection(kind) + "?fieldSelector=metadata.name%3D" + name, watchTrouble, states);
                    pause = 1_000;
                } catch (IOException | IllegalArgumentException e) {
                    watchTrouble.failed(e);
                    pause = Math.min(2 * pause, 8_000);
                }
            }
        });
    }

    /** A watch that names no version either starts from a stale cache or, with an older etcd, is refused. */
    private void listAndWatch(String selection, RetryLog watchTrouble, Consumer<Optional<ApiObject>> states)
            throws IOException {
        try (HttpsConnection connection = connect()) {
            watches.add(connection);
            try {
                ApiObject list = parse(connection.exchange("GET", selection, headers(), ""));
                states.accept(list.firstItem());
                watchTrouble.succeeded();
                String watch =
                        selection + "&watch=1&timeoutSeconds=" + WATCH_SECONDS + "&resourceVersion=" + list.version();
                connection.stream(watch, headers(), WATCH_SECONDS * 1_000 + 2 * TIMEOUT, line -> deliver(line, states));
            } finally {
                watches.remove(connection);
            }
        }
    }

    private static void deliver(String line, Consumer<Optional<ApiObject>> states) {
        var event = WireJson.read(ApiObject.Event.class, line);
        switch (event.type()) {
            case "ADDED", "MODIFIED" -> states.accept(Optional.of(event.object()));
            case "DELETED" -> states.accept(Optional.empty());
            default -> throw new IllegalArgumentException(line);
        }
    }

    private HttpAnswer send(String method, String target, String body) throws IOException {
        try {
            HttpAnswer response = sendOnIdleOrNew(method, target, body);
            if (trouble.succeeded()) {
                // Whatever broke the requests may have killed the watches without a sound.
                watches.forEach(HttpsConnection::close);
            }
            return response;
        } catch (IOException e) {
            trouble.failed(e);
            throw e;
        }
    }

    /** Sending a patch twice is safe, since it names a version. */
    private HttpAnswer sendOnIdleOrNew(String method, String target, String body) throws IOException {
        Idle kept = idle.getAndSet(null);
        if (kept != null && Threads.now() - kept.since < KEEP_IDLE_FOR) {
            try {
                return exchange(kept.connection, method, target, body);
            } catch (SocketTimeoutException e) {
                throw e;
            } catch (IOException closedByServer) {
                return exchange(connect(), method, target, body);
            }
        }
        if (kept != null) {
            kept.connection.close();
        }
        return exchange(connect(), method, target, body);
    }

    private HttpAnswer exchange(HttpsConnection connection, String method, String target, String body)
            throws IOException {
        try {
            HttpAnswer response = connection.exchange(method, target, headers(), body);
            Idle spare = idle.getAndSet(new Idle(connection, Threads.now()));
            if (spare != null) {
                spare.connection.close();
            }
            return response;
        } catch (IOException e) {
            connection.close();
            throw e;
        }
    }

    private HttpsConnection connect() throws IOException {
        return HttpsConnection.toHost(tls(), host, port, TIMEOUT);
    }

    /** The kubelet renews the authorities and the token, so both are read when they are used. */
    private synchronized SSLContext tls() throws IOException {
        String authorities = Files.readString(ACCOUNT.resolve("ca.crt"));
        if (trust == null || !trust.authorities.equals(authorities)) {
            trust = new Trust(authorities, PeerTls.trusting(authorities));
        }
        return trust.context;
    }

    private static Map<String, String> headers() throws IOException {
        return Map.of(
                "Authorization",
                        "Bearer " + Files.readString(ACCOUNT.resolve("token")).strip(),
                "Content-Type", "application/merge-patch+json",
                "User-Agent", "mainstay-agent");
    }

    private String collection(Kind kind) {
        return kind.group + "/namespaces/" + namespace + "/" + kind.plural;
    }

    private static ApiObject parse(HttpAnswer response) throws IOException {
        return parse(response, ApiObject.class);
    }

    private static <T> T parse(HttpAnswer response, Class<T> type) throws IOException {
        if (response.status() != 200) {
            throw new IOException(
                    "status " + response.status() + ": " + response.body().strip());
        }
        return WireJson.read(type, response.body());
    }
}
