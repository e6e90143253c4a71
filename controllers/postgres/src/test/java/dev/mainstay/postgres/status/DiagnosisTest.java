package dev.mainstay.postgres.status;

import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.api.postgres.PostgresClusterStatus;
import dev.mainstay.kit.status.Conditions;
import dev.mainstay.kit.status.Health;
import dev.mainstay.postgres.Scene;
import dev.mainstay.wire.InstanceReport.State;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DiagnosisTest {
    private final Scene scene = new Scene(3);

    @Test
    void aClusterIsReadyOnlyOnceEveryStandbyVotes() {
        assertThat(health()).isEqualTo(Health.ready("Healthy", "db-1-0 is the primary, and 2 standbys stream from it"));

        scene.voters.remove(3);
        assertThat(health().reason()).isEqualTo("WaitingForStandbys");
    }

    @Test
    void aBlockedElectionSaysWhatIsMissingAndTheWayOut() {
        scene.states.keySet().removeAll(Set.of(1, 2));
        scene.electionBlocked = "db-2-0 has not reported";

        assertThat(health().stalled()).isTrue();
        assertThat(health().message()).contains("db-2-0 has not reported", "db-1-0 is Unreachable", "--force");
    }

    @Test
    void emptyVolumesOfAClusterThatHeldDataStall() {
        scene.states.replaceAll((_, _) -> State.Blank);

        assertThat(health().reason()).isEqualTo("DataMissing");
    }

    @Test
    void aRejectionIsToldOnce() {
        scene.rejected = List.of("work_mem: invalid");

        assertThat(health().stalled()).isTrue();
        assertThat(health().message()).containsOnlyOnce("work_mem: invalid");
    }

    @Test
    void aPrimaryThatItsServiceDoesNotLeadToIsNeitherReadyNorAvailable() {
        scene.leaveOn("db-rw", "db-2-0");
        scene.voters.remove(2);

        assertThat(health())
                .isEqualTo(Health.reconciling(
                        "EndpointsOutdated", "db-1-0 serves, but the EndpointSlices of db-rw still list db-2-0"));
        assertThat(status(scene).holds("Available")).isFalse();
    }

    @Test
    void aRestoreStillAsksSuchAPrimaryForItsLastCommits() {
        scene.leaveOn("db-rw", "db-2-0");
        assertThat(StatusReport.primaryTakesWrites(status(scene))).isTrue();

        scene.states.remove(1);
        assertThat(StatusReport.primaryTakesWrites(status(scene))).isFalse();
    }

    @Test
    void anotherServiceThatIsBehindLeavesItAvailable() {
        scene.leaveOn("db-ro", "db-1-0");

        assertThat(health().reason()).isEqualTo("EndpointsOutdated");
        assertThat(status(scene).holds("Available")).isTrue();
    }

    @Test
    void warnsOfASharedNode() {
        assertThat(status(new Scene(4)).condition("SharedNode").orElseThrow().getMessage())
                .startsWith("db-1-0 and db-4-0 share the node node1");
    }

    private PostgresClusterStatus status(Scene of) {
        return new StatusReport(of.view(), List.of(), Optional.empty())
                .status(health(), new Conditions(List.of(), 1, Scene.NOW), List.of(), List.of());
    }

    private Health health() {
        return new Diagnosis(scene.view(), List.of()).health();
    }
}
