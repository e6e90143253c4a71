package dev.mainstay.rollback.evidence;

import static dev.mainstay.rollback.evidence.JudgedRelease.READY;
import static dev.mainstay.rollback.evidence.JudgedRelease.STARTING;
import static dev.mainstay.rollback.evidence.JudgedRelease.dead;
import static dev.mainstay.rollback.evidence.JudgedRelease.ended;
import static dev.mainstay.rollback.evidence.JudgedRelease.pod;
import static dev.mainstay.rollback.evidence.JudgedRelease.waiting;
import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.kit.http.Outcome;
import dev.mainstay.rollback.RollbackSamples;
import dev.mainstay.rollback.evidence.Verdict.Kind;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodConditionBuilder;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RollbackDeciderTest {
    private final JudgedRelease judged = new JudgedRelease();

    @Test
    void aCrashLoopBeginsWhenTheLastAllowedRestartFails() {
        judged.logs = List.of("FATAL out of memory");
        judged.warnings = List.of("BackOff");
        judged.fresh = List.of(pod(dead(2, "OOMKilled", 10)));
        assertThat(judged.at(11).why()).contains("risk of 0.65 is below");
        judged.fresh = List.of(pod(STARTING + ", restartCount: 3, " + ended("Error", 10)));
        assertThat(kindAt(30)).isEqualTo(Kind.SUSPECT);
        judged.fresh = List.of(pod(dead(3, "Error", 31)));
        assertThat(kindAt(31)).isEqualTo(Kind.ROLL_BACK);
    }

    @Test
    void aLoopThatIsReadyForAMomentCountsUntilItHasStayedUp() {
        judged.fresh = List.of(pod(READY + ", restartCount: 4, " + ended("Error", 10)));
        assertThat(kindAt(20)).isEqualTo(Kind.ROLL_BACK);
        assertThat(kindAt(140)).isEqualTo(Kind.PROVEN);
    }

    @Test
    void anInitContainerCountsUntilItHasCompleted() {
        judged.fresh = List.of(pod("initContainerStatuses", dead(3, "Error", 10)));
        assertThat(kindAt(11)).isEqualTo(Kind.ROLL_BACK);
        judged.fresh = List.of(pod(
                "initContainerStatuses",
                "ready: true, restartCount: 4, state: {terminated: {exitCode: 0}}, " + ended("Error", 10)));
        assertThat(kindAt(12)).isEqualTo(Kind.WATCH);
    }

    @Test
    void goingDownWithTheNodeIsNoCrash() {
        judged.fresh = List.of(pod(dead(9, "Unknown", 10)));
        assertThat(kindAt(11)).isEqualTo(Kind.WATCH);
    }

    @ParameterizedTest
    @CsvSource({
        "ErrImagePull, rpc error: code = NotFound desc = failed to pull, 0",
        "InvalidImageName, repository name must be lowercase, 0",
        "ImagePullBackOff, 503 Service Unavailable, 45",
        "CreateContainerConfigError, secret db: not found, 45"
    })
    void aFailureToStartThatMayPassGetsTime(String reason, String message, int seconds) {
        judged.fresh = List.of(pod(waiting(reason, message)));
        assertThat(IntStream.range(0, 60)
                        .filter(second -> kindAt(second) == Kind.ROLL_BACK)
                        .findFirst())
                .hasValue(seconds);
    }

    @ParameterizedTest
    @CsvSource({"configmap", "secret"})
    void aKubeletThatIsBehindIsNotTheReleasesFault(String kind) {
        judged.fresh = List.of(pod(waiting(
                "CreateContainerConfigError",
                "failed to sync " + kind + " cache: timed out waiting for the condition")));
        assertThat(List.of(kindAt(0), kindAt(100))).containsOnly(Kind.WATCH);
    }

    @Test
    void anImageThatAnotherPodRunsExists() {
        judged.fresh = List.of(pod(waiting("ErrImagePull", "code = NotFound")), pod(READY));
        assertThat(List.of(kindAt(0), kindAt(100))).containsOnly(Kind.WATCH);
    }

    @ParameterizedTest
    @CsvSource({
        "30, 20, 0, ROLL_BACK", "100, 19, 0, WATCH", "10, 20, 0, WATCH", "6, 100000, 0, ROLL_BACK",
        "6, 100000, 4, WATCH", "5, 100000, 0, WATCH", "30, 1000, 28, REFUSE", "100, 1000, 6, REFUSE"
    })
    void anErrorRateMustBeClearlyHighAndClearlyTheNewReleases(double percent, int requests, double old, Kind expected) {
        judged.traffic(percent, requests, old);
        assertThat(kindAt(10)).isEqualTo(expected);
    }

    @Test
    void aReleaseThatWasMeasuredIsNotDisplacedByOneThatWasNot() {
        judged.lastGood = Optional.of(RollbackSamples.stable(0.1));
        assertThat(List.of(kindAt(0), kindAt(500))).containsOnly(Kind.WATCH);
        judged.rates = Optional.of(Outcome.transientFailure("down"));
        assertThat(kindAt(501)).isEqualTo(Kind.WATCH);
        judged.traffic(0, 100, 0);
        assertThat(kindAt(502)).isEqualTo(Kind.PROVEN);
    }

    @Test
    void aPrometheusThatIsDownHoldsProofUpAndOneThatIsNotSetUpDoesNot() {
        judged.rates = Optional.of(Outcome.transientFailure("down"));
        assertThat(List.of(kindAt(0), kindAt(500))).containsOnly(Kind.WATCH);
        judged.rates = Optional.of(Readings.NO_PROMETHEUS);
        assertThat(kindAt(501)).isEqualTo(Kind.PROVEN);
    }

    @Test
    void proofStartsAgainAfterErrorsOrACrashThatNoReconcileSaw() {
        judged.traffic(6, 50, 0);
        judged.at(0);
        judged.traffic(1, 500, 0);
        judged.at(60);
        assertThat(kindAt(179)).isEqualTo(Kind.WATCH);
        judged.fresh = List.of(pod(READY + ", restartCount: 1, " + ended("Error", 200)));
        assertThat(kindAt(319)).isEqualTo(Kind.SUSPECT);
        assertThat(kindAt(320)).isEqualTo(Kind.PROVEN);
    }

    @Test
    void aCrashLoopWaitsForPrometheusToAnswerButNotToRecover() {
        judged.fresh = List.of(pod(dead(3, "Error", 10)));
        judged.rates = Optional.empty();
        assertThat(kindAt(11)).isEqualTo(Kind.SUSPECT);
        judged.rates = Optional.of(Outcome.transientFailure("no answer"));
        assertThat(kindAt(12)).isEqualTo(Kind.ROLL_BACK);
    }

    @Test
    void whatAnOutageLeftBehindIsNotHeldAgainstTheRelease() {
        judged.fresh = List.of(pod(dead(5, "Error", 10)));
        judged.old = List.of(unreadySince(5));
        assertThat(judged.at(11).reason()).isEqualTo("LastGoodReleaseFailing");

        judged.old = List.of(pod(READY));
        judged.traffic(50, 1000, 0);
        assertThat(kindAt(60)).isEqualTo(Kind.WATCH);
        judged.fresh = List.of(pod(dead(6, "Error", 90)));
        assertThat(kindAt(91)).isEqualTo(Kind.ROLL_BACK);
    }

    @Test
    void aFailingLastGoodReleaseIsRememberedWhenItsPodsAreGone() {
        judged.traffic(80, 1000, 80);
        judged.at(10);
        judged.old = List.of();
        judged.traffic(80, 1000, 0);
        assertThat(kindAt(300)).isEqualTo(Kind.REFUSE);
    }

    @Test
    void oneSickOrStartingOldPodIsNoOutage() {
        judged.fresh = List.of(pod(dead(3, "Error", 10)));
        judged.old = List.of(pod(READY), pod(READY), unreadySince(5), unreadySince(-600), unreadySince(-600));
        assertThat(kindAt(11)).isEqualTo(Kind.ROLL_BACK);
    }

    @Test
    void aPausedDeploymentAndAFirstOneAreRefused() {
        judged.fresh = List.of(pod(dead(3, "Error", 10)));
        judged.deployment.getSpec().setPaused(true);
        assertThat(judged.at(11).reason()).isEqualTo("DeploymentPaused");
        judged.lastGood = Optional.empty();
        assertThat(judged.at(12).reason()).isEqualTo("NoStableRevision");
    }

    @Property(tries = 150, seed = "7")
    void whateverLogsEventsAndTheModelSayNothingIsRolledBack(
            @ForAll String text, @ForAll byte risk, @ForAll boolean ready) {
        var noisy = new JudgedRelease();
        noisy.fresh = List.of(pod(ready ? READY : STARTING));
        noisy.logs = List.of("ERROR " + text);
        noisy.warnings = List.of(text);
        noisy.advice = Optional.of(new ModelAdvice(Math.abs(risk) / 128.0, text));

        assertThat(noisy.at(10).kind()).isEqualTo(noisy.advice.get().risk() >= 0.7 ? Kind.ASK : Kind.WATCH);
    }

    @Test
    void aReleaseWellUnderTheThresholdSurvivesEveryLookAtItsFirstRequests() {
        var random = new Random(7);
        for (int release = 0; release < 2000; release++) {
            int errors = 0;
            double worst = 0;
            for (int requests = 1; requests <= 500; requests++) {
                errors += random.nextDouble() < 0.01 ? 1 : 0;
                var traffic = new ErrorRates.Traffic(100.0 * errors / requests, OptionalDouble.of(requests));
                worst = Math.max(worst, traffic.enough() ? traffic.atLeast() : 0);
            }
            assertThat(worst).isLessThanOrEqualTo(5);
        }
    }

    private Kind kindAt(int second) {
        return judged.at(second).kind();
    }

    private static Pod unreadySince(int second) {
        Pod pod = pod(STARTING);
        pod.getStatus()
                .setConditions(List.of(new PodConditionBuilder()
                        .withType("ContainersReady")
                        .withLastTransitionTime(
                                RollbackSamples.START.plusSeconds(second).toString())
                        .build()));
        return pod;
    }
}
