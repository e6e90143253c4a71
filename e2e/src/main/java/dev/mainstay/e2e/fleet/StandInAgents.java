package dev.mainstay.e2e.fleet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.databind.JsonNode;
import dev.mainstay.wire.AgentSecret;
import dev.mainstay.wire.InstanceReport;
import dev.mainstay.wire.NewsSignal;
import dev.mainstay.wire.PeerTls;
import dev.mainstay.wire.PodLayout;
import dev.mainstay.wire.WireJson;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;

/** Answers for every fake pod as a healthy agent would, by mutual TLS with its cluster's own certificates. */
final class StandInAgents implements AutoCloseable {
    private record Agent(String namespace, String cluster, String pod) {
        String secret() {
            return Rest.path("v1", "secrets", namespace) + "/" + PodLayout.secretName(cluster);
        }
    }

    private final Map<String, Agent> byAddress = new ConcurrentHashMap<>();
    private final Map<String, SSLContext> contexts = new ConcurrentHashMap<>();
    private final ServerSocket listener = new ServerSocket(PodLayout.AGENT_PORT, 1024);
    private final Rest rest;
    private final Set<String> disconnected = ConcurrentHashMap.newKeySet();
    private final Set<Address> asked = ConcurrentHashMap.newKeySet();
    private volatile Set<String> hanging = Set.of();
    private volatile InetAddress operator = InetAddress.getLoopbackAddress();

    StandInAgents(Rest rest) throws IOException {
        this.rest = rest;
        Thread.ofPlatform().daemon().start(this::accept);
    }

    static String primaryOf(String cluster) {
        return cluster + "-1-0";
    }

    void add(String address, String namespace, String cluster, String pod) {
        byAddress.put(address, new Agent(namespace, cluster, pod));
    }

    /** The agents of these clusters, and no others, accept connections and never answer. */
    void hang(List<String> clusters) {
        hanging = Set.copyOf(clusters);
    }

    /** A standby of the cluster ceases to stream, or resumes. Its agent signals that a second later, as a real one does. */
    void setStreaming(Address cluster, boolean streaming) throws IOException, InterruptedException {
        var standby = new Agent(cluster.namespace(), cluster.name(), cluster.name() + "-2-0");
        var _ = streaming ? disconnected.remove(standby.pod()) : disconnected.add(standby.pod());
        Thread.sleep(1_000);
        String address = byAddress.entrySet().stream()
                .filter(it -> it.getValue().equals(standby))
                .findFirst()
                .orElseThrow()
                .getKey();
        byte[] signal = WireJson.write(new NewsSignal(standby.namespace(), standby.pod()))
                .getBytes(US_ASCII);
        try (var socket = new DatagramSocket(0, InetAddress.ofLiteral(address))) {
            socket.send(new DatagramPacket(signal, signal.length, operator, NewsSignal.PORT));
        }
    }

    void forgetQuestions() {
        asked.clear();
    }

    /** Whether an agent of each has answered since then. */
    boolean answeredFor(List<Address> clusters) {
        return asked.containsAll(clusters);
    }

    private void accept() {
        try {
            while (true) {
                Socket socket = listener.accept();
                Thread.startVirtualThread(() -> serve(socket));
            }
        } catch (IOException expected) {
            // It was closed.
        }
    }

    private void serve(Socket transport) {
        try (transport) {
            Agent agent = byAddress.get(transport.getLocalAddress().getHostAddress());
            if (agent == null) {
                return;
            }
            if (hanging.contains(agent.cluster())) {
                transport.getInputStream().transferTo(OutputStream.nullOutputStream());
                return;
            }
            operator = transport.getInetAddress();
            transport.setTcpNoDelay(true);
            SSLContext tls = contexts.computeIfAbsent(agent.secret(), this::context);
            var socket = (SSLSocket) tls.getSocketFactory().createSocket(transport, null, true);
            socket.setNeedClientAuth(true);
            var in = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII), 512);
            // Every request is a GET, and so ends with an empty line.
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                if (line.isEmpty() && !hanging.contains(agent.cluster())) {
                    String body = WireJson.write(report(agent));
                    socket.getOutputStream()
                            .write(("HTTP/1.1 200 \r\nContent-Length: " + body.length() + "\r\n\r\n" + body)
                                    .getBytes(US_ASCII));
                    asked.add(new Address(agent.namespace(), agent.cluster()));
                }
            }
        } catch (IOException expected) {
            // The operator has hung up.
        }
    }

    private InstanceReport report(Agent agent) {
        boolean primary = agent.pod().equals(primaryOf(agent.cluster()));
        return WireJson.read(InstanceReport.class, """
                {"name": "%s", "state": "%s", "detail": "", "ready": true, "term": 1, "lagBytes": 0,
                 "appliedRevision": "%s", "pendingRestart": [], "heldLimits": [], "rejected": []}""".formatted(
                        agent.pod(),
                        primary ? "Primary" : disconnected.contains(agent.pod()) ? "Disconnected" : "Streaming",
                        entry(rest.get(agent.secret()), AgentSecret.REVISION)));
    }

    private SSLContext context(String path) {
        JsonNode secret = rest.get(path);
        return PeerTls.context(
                entry(secret, AgentSecret.PEER_CERTIFICATE),
                entry(secret, AgentSecret.PEER_KEY),
                entry(secret, AgentSecret.PEER_CA));
    }

    private static String entry(JsonNode secret, String key) {
        return new String(
                Base64.getDecoder().decode(secret.path("data").path(key).asText()), US_ASCII);
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
