package dev.mainstay.e2e.peer;

import static dev.mainstay.e2e.Waits.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import dev.mainstay.e2e.Database;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.TestJson;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What `dev/patroni up tuned` starts. */
final class PatroniCluster implements Contestant {
    private record Roles(String leader, String synchronousStandby) {}

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(2))
            .build();
    private final Sandbox sandbox;

    PatroniCluster(Lab lab, List<String> settings) {
        sandbox = lab.namespace("patroni");
        Lab.outside("dev/patroni", "down").run().orThrow();
        Lab.outside("dev/patroni", "up", "tuned")
                .run(settings.toArray(String[]::new))
                .orThrow();
    }

    @Override
    public String name() {
        return "Patroni";
    }

    @Override
    public Sandbox sandbox() {
        return sandbox;
    }

    @Override
    public Database database() {
        return new Database("peer.patroni.svc", "postgres", "postgres", "lab", Optional.empty());
    }

    @Override
    public List<String> pods() {
        return List.of("peer-0", "peer-1", "peer-2");
    }

    @Override
    public String awaitHealthy() {
        return awaitRoles().leader();
    }

    @Override
    public void switchOver() {
        Roles roles = awaitRoles();
        String body =
                "{\"leader\": \"%s\", \"candidate\": \"%s\"}".formatted(roles.leader(), roles.synchronousStandby());
        call(request(roles.leader(), "/switchover").POST(BodyPublishers.ofString(body)));
    }

    private Roles awaitRoles() {
        return eventually().alias("a healthy Patroni cluster").until(this::roles, _ -> true);
    }

    // What members publish about themselves outlives them, so the leader's own list of standbys decides.
    private Roles roles() {
        JsonNode members =
                TestJson.parse(call(request(pods().getFirst(), "/cluster"))).path("members");
        var roles = new Roles(withRole(members, "leader"), withRole(members, "sync_standby"));
        JsonNode standbys =
                TestJson.parse(call(request(roles.leader(), "/primary"))).path("replication");
        if (standbys.findValuesAsText("state").stream()
                                .filter("streaming"::equals)
                                .count()
                        < 2
                || !standbys.findValuesAsText("sync_state").contains("sync")
                || members.findValuesAsText("state").stream()
                                .filter("streaming"::equals)
                                .count()
                        < 2) {
            throw new IllegalStateException("Patroni is not healthy: " + members + standbys);
        }
        // Just after a short power-off, the leader too still lists a standby that has yet to start.
        for (String pod : pods()) {
            if (!pod.equals(roles.leader())
                    && !TestJson.parse(call(request(pod, "/replica")))
                            .path("replication_state")
                            .asText()
                            .equals("streaming")) {
                throw new IllegalStateException(pod + " does not stream");
            }
        }
        return roles;
    }

    private static String withRole(JsonNode members, String role) {
        return members.valueStream()
                .filter(member -> member.path("role").asText().equals(role))
                .map(member -> member.path("name").asText())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("Patroni has no " + role + ": " + members));
    }

    private HttpRequest.Builder request(String pod, String path) {
        String address = sandbox.get("Pod", pod).requiredAt("/status/podIP").asText();
        return HttpRequest.newBuilder(URI.create("http://" + address + ":8008" + path))
                .timeout(Duration.ofMinutes(1));
    }

    private String call(HttpRequest.Builder request) {
        try {
            HttpResponse<String> response = http.send(request.build(), BodyHandlers.ofString());
            if (response.statusCode() != 200) {
                throw new IllegalStateException(response + ": " + response.body());
            }
            return response.body();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        http.close();
        sandbox.close();
    }
}
