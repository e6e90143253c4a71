package dev.mainstay.e2e.telemetry;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.mainstay.api.telemetry.Telemetry;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.server.TestServer;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Stands in for the gateway collector, behind the Service that the OpenTelemetry operator would make for it. */
final class Gateway extends TestServer {
    private final List<Export> exports = new CopyOnWriteArrayList<>();

    /** The body is protobuf, in which strings stand as they are. */
    record Export(String host, String path, String contentType, boolean authorized, String body) {}

    Gateway() throws IOException {
        super(HttpServer.create(address(), 0));
        start();
    }

    /** The Service's name and port come from the collector, as the operator derives them. */
    void serveAs(Lab lab, JsonNode collector) {
        int port = UpstreamOperator.port(collector.requiredAt("/spec/config/receivers/otlp/protocols/http/endpoint"));
        lab.namespace(Telemetry.NAMESPACE).apply("""
                apiVersion: v1
                kind: Service
                metadata: {name: $NAME-collector, ownerReferences: [$OWNER]}
                spec: {ports: [{name: otlp-http, port: %s}]}
                ---
                apiVersion: discovery.k8s.io/v1
                kind: EndpointSlice
                metadata: {name: $NAME, labels: {kubernetes.io/service-name: $NAME-collector}, ownerReferences: [$OWNER]}
                addressType: IPv4
                endpoints: [{addresses: [%s]}]
                ports: [{name: otlp-http, port: %d}]
                """.formatted(port, Lab.TEST_HOST, port())
                .replace("$NAME", collector.at("/metadata/name").asText())
                .replace("$OWNER", UpstreamOperator.ownerOf(collector)));
    }

    List<Export> exports() {
        return exports;
    }

    @Override
    protected Answer answer(HttpExchange request, byte[] body) {
        Headers headers = request.getRequestHeaders();
        exports.add(new Export(
                headers.getFirst("Host"),
                request.getRequestURI().getPath(),
                headers.getFirst("Content-Type"),
                headers.containsKey("Authorization"),
                new String(body, ISO_8859_1)));
        return new Answer(200, "");
    }
}
