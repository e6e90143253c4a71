package dev.mainstay.kit.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ContainerStatusBuilder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContainerStatesTest {
    @ParameterizedTest
    @CsvSource({
        "failed to sync configmap cache: timed out waiting for the condition, false",
        "failed to sync secret cache: timed out waiting for the condition, false",
        "secret \"db\" not found, true",
        ", true"
    })
    void aKubeletThatIsBehindIsNoFaultOfThePod(String message, boolean counts) {
        var status = new ContainerStatusBuilder()
                .withNewState()
                .withNewWaiting(message, "CreateContainerConfigError")
                .endState()
                .build();

        assertThat(ContainerStates.waiting(status).isPresent()).isEqualTo(counts);
    }
}
