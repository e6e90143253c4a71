package dev.mainstay.e2e.rollback;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.mainstay.e2e.ClusterTest;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Result;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.TestJson;
import dev.mainstay.e2e.Waits;
import dev.mainstay.e2e.Writes;
import dev.mainstay.e2e.prometheus.LabPrometheus;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

@ClusterTest
@Order(20)
class RollbackIT {
    private final Lab lab;
    private final StandIns standIns;
    private final ArgoCd argoCd;

    RollbackIT(Lab lab) throws IOException {
        this.lab = lab;
        lab.image("receipts");
        LabPrometheus.start(lab);
        standIns = new StandIns(lab, false);
        argoCd = new ArgoCd(lab);
    }

    @AfterAll
    void stopServers() {
        standIns.close();
        argoCd.close();
    }

    @TestFactory
    List<DynamicTest> releases(Sandbox sandbox) {
        var argo = new ArgoReleases(argoCd);
        return new Scenarios(sandbox)
                .start("crash-loop", new BadReleases(standIns)::crashLoop)
                .start("ready-for-a-moment", BadReleases::readyForAMoment)
                .start("failing-init-container", BadReleases::failingInitContainer)
                .start("missing-image", BadReleases::missingImage)
                .start("thirty-percent-errors", BadReleases::errors)
                .start("two-in-a-row", BadReleases::twoInARow)
                .start("one-on-top-of-another", BadReleases::oneOnTopOfAnother)
                .start("applied-again", BadReleases::appliedAgain)
                .start("by-hand", BadReleases::byHand)
                .start("after-a-migration", app -> {
                    // A migration holds up every rollback in its namespace.
                    try (Sandbox apart = lab.sandbox("migration")) {
                        BadReleases.afterAMigration(new App(apart, app.name()));
                    }
                })
                .start("server-side-apply", WholeReleases::serverSideApply)
                .start("edited-configmap", WholeReleases::editedConfigMap)
                .start("ten-times-slower", WholeReleases::tenTimesSlower)
                .start("statefulset", WholeReleases::statefulSet)
                .start("daemonset", WholeReleases::daemonSet)
                .start("slow-start", InnocentReleases::slowStart)
                .start("scale-up", InnocentReleases::scaleUp)
                .start("proven-release-restarts", InnocentReleases::provenReleaseRestarts)
                .start("first-deployment", InnocentReleases::firstDeployment)
                .start("both-answer-errors", InnocentReleases::bothAnswerErrors)
                .start("both-crash", InnocentReleases::bothCrash)
                .start("prometheus-empty", app -> InnocentReleases.noErrorRate(app, false))
                .start("prometheus-nan", app -> InnocentReleases.noErrorRate(app, true))
                .start("model-talks-nonsense", InnocentReleases::modelTalksNonsense)
                .start("log-tells-the-model", new InnocentReleases(standIns)::logTellsTheModel)
                .start("argo", argo::badCommitThenUnrelatedCommitThenFix)
                .start("argo-later-wave", argo::policyInALaterWave)
                .start("argo-sync-window", argo::syncWindow)
                .start("argo-set-env", argo::setEnvByHand)
                .start("argo-with-data", argo::withData)
                .start("argo-application-set", argo::applicationSet)
                .start("argo-of-another", argo::somebodyElsesApplication)
                .start("flux", FluxReleases::heldUntilGitMovesOn)
                .tests();
    }

    @Test
    void theAnnotationGivesAPolicyWithTheDefaults(Sandbox sandbox) {
        var app = new App(sandbox, "annotated");
        app.create(
                AppVersion.GOOD,
                deployment -> deployment.getMetadata().setAnnotations(Map.of("mainstay.dev/rollback", "true")));
        app.awaitPhase("Observing");
        JsonNode spec = sandbox.get("RollbackPolicy", app.name()).path("spec");
        assertThat(spec.path("autoRollback"))
                .isEqualTo(TestJson.parse("{\"enabled\": true, \"riskThreshold\": 0.7, \"cooldown\": \"5m\"}"));
        assertThat(spec.at("/signals/maxRestartCount").asInt()).isEqualTo(3);
        assertThat(spec.at("/signals/errorRateThreshold").asInt()).isEqualTo(5);

        app.edit(deployment -> deployment.getMetadata().getAnnotations().put("mainstay.dev/rollback", "yes"));
        App.eventually()
                .untilAsserted(() -> assertThat(sandbox.kubectl("describe", "deployment", app.name())
                                .out())
                        .contains("RollbackAnnotationIgnored"));
        app.edit(deployment -> deployment.getMetadata().getAnnotations().remove("mainstay.dev/rollback"));
        App.eventually().until(() -> sandbox.list("RollbackPolicy").isEmpty());
    }

    @Test
    void aProvenReleaseCausesNoWritesAndHasOnePolicy(Sandbox sandbox) {
        var app = new App(sandbox, "quiet");
        app.establish("stableAfter: 1s");
        sandbox.apply("""
                apiVersion: mainstay.dev/v1
                kind: RollbackPolicy
                metadata: {name: second}
                spec: {targetRef: {kind: Deployment, name: quiet}}
                """);
        assertThat(sandbox.awaitCondition("RollbackPolicy", "second", "Stalled", "True")
                        .path("reason")
                        .asText())
                .isEqualTo("AnotherPolicy");
        sandbox.delete("RollbackPolicy", "second");

        Writes writes = lab.writesFromNow();
        app.edit(deployment -> deployment.getMetadata().setLabels(Map.of("poked", "yes")));
        Waits.throughout(
                Duration.ofSeconds(3),
                () -> assertThat(writes.byOperatorIn(sandbox)).isEmpty());
    }

    @Test
    void theExampleIsAcceptedAndMistakesAreNamed(Sandbox sandbox) {
        sandbox.kubectl(
                        "apply",
                        "--dry-run=server",
                        "-f",
                        Lab.CHECKOUT
                                .resolve("examples/rollback")
                                .toAbsolutePath()
                                .toString())
                .orThrow();
        Result refused = sandbox.tryApply("""
                apiVersion: mainstay.dev/v1
                kind: RollbackPolicy
                metadata: {name: wrong}
                spec: {targetRef: {kind: CronJob, name: db}, autoRollback: {riskThreshold: 70}}
                """);
        assertThat(refused.err())
                .contains("targetRef.kind must be Deployment", "riskThreshold must be above 0 and at most 1");
        assertThat(sandbox.mainstay("rollback", "nothing").err())
                .contains("no RollbackPolicy in namespace " + sandbox.name());
    }
}
