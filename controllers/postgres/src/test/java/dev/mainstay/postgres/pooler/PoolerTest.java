package dev.mainstay.postgres.pooler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.api.postgres.PostgresClusterSpec;
import dev.mainstay.kit.objects.UserIds;
import dev.mainstay.postgres.Scene;
import dev.mainstay.postgres.model.PoolerView;
import dev.mainstay.postgres.model.SpecCheck;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PoolerTest {
    @Test
    void aNewImageLeavesTheDeploymentPausedUntilItIsReleased() {
        Deployment first = deployment("pooler: {}", "mainstay:1", Optional.empty());
        Optional<String> running =
                Optional.of(first.getMetadata().getAnnotations().get(PoolerView.RELEASED));
        assertThat(first.getSpec().getPaused()).isNull();

        Deployment held = deployment("pooler: {}", "mainstay:2", running);
        assertThat(held.getSpec().getPaused()).isTrue();
        assertThat(new PoolerView(Optional.of(held), List.of()).pendingRevision())
                .isPresent();
        assertThat(deployment("pooler: {}", "mainstay:2", Optional.empty())
                        .getSpec()
                        .getPaused())
                .isNull();
    }

    @Test
    void settingsAndTheDatabasesOwnChangesReplaceNoPod() {
        String changed = "image: other\nparameters: {max_connections: '9'}\n"
                + "pooler: {replicas: 5, mode: session, poolSize: 3, parameters: {query_timeout: '5'}}";
        assertThat(deployment(changed, "mainstay:1", Optional.empty()).getSpec().getTemplate())
                .isEqualTo(deployment("pooler: {}", "mainstay:1", Optional.empty())
                        .getSpec()
                        .getTemplate());
    }

    @Test
    void refusesWhatWouldBreakPgBouncer() {
        assertThat(findings("{parameters: {query_timeout: '30', ignore_startup_parameters: 'options, search_path'}}"))
                .isEmpty();
        assertThat(findings("{parameters: {auth_type: trust}}")).contains("\"auth_type\" cannot be set");
        assertThat(findings("{parameters: {query_timeout: 30s}}")).contains("query_timeout takes a whole number");
        assertThat(findings("{parameters: {ignore_startup_parameters: \"a\\nauth_type = any\"}}"))
                .contains("takes names");
        assertThat(findings("{drainTimeout: 5m}")).contains("from 1s to 30s");
    }

    @Test
    void theAgentsAreToldOfEveryPodThatHasAnAddress() {
        List<Pod> pods = List.of(
                pod("serving", "10.0.0.1", "True"), pod("starting", "10.0.0.2", "False"), pod("new", null, "False"));
        assertThat(PoolerObjects.addresses(pods)).isEqualTo(Map.of("serving", "10.0.0.1", "starting", "10.0.0.2"));
    }

    private static Pod pod(String name, String address, String ready) {
        return new PodBuilder()
                .withNewMetadata()
                .withName(name)
                .endMetadata()
                .withNewStatus()
                .withPodIP(address)
                .addNewCondition()
                .withType("Ready")
                .withStatus(ready)
                .endCondition()
                .endStatus()
                .build();
    }

    private static String findings(String pooler) {
        return String.join("; ", SpecCheck.findings(Scene.NAMES, Scene.spec("pooler: " + pooler)));
    }

    private static Deployment deployment(String fields, String image, Optional<String> released) {
        PostgresClusterSpec spec = Scene.spec(fields);
        return new PoolerObjects(Scene.NAMES, spec, spec.pooler(), image, UserIds.FIXED).deployment(released);
    }
}
