package dev.mainstay.agent.kube;

import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.wire.WireJson;
import org.junit.jupiter.api.Test;

class PodStateTest {
    private static final String POD = """
            {"kind": "Pod", "status": {"phase": "Running", "podIP": "%s", "conditions": [
              {"type": "Initialized", "status": "True"},
              {"type": "Ready", "status": "%s", "lastProbeTime": null}]}}
            """;

    @Test
    void aPodIsReadyOnlyAtItsPresentAddress() {
        assertThat(isReady(POD.formatted("10.0.0.1", "True"))).isTrue();
        assertThat(isReady(POD.formatted("10.0.0.2", "True"))).isFalse();
        assertThat(isReady(POD.formatted("10.0.0.1", "False"))).isFalse();
        assertThat(isReady("{\"status\": {\"phase\": \"Pending\"}}")).isFalse();
    }

    private static boolean isReady(String json) {
        return WireJson.read(PodState.class, json).isReadyAt("10.0.0.1");
    }
}
