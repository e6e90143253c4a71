package dev.mainstay.e2e.rollback;

import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.e2e.Lab;
import io.fabric8.kubernetes.api.model.EnvFromSourceBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Rollbacks that involve more than a Deployment's pod template. */
final class WholeReleases {
    private static final String SAFE_POD =
            "terminationGracePeriodSeconds: 1, securityContext: {runAsNonRoot: true, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}";
    private static final String SAFE_CONTAINER = "name: receipts, image: '" + AppVersion.GOOD.image()
            + "', securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}, readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1, timeoutSeconds: 10}";

    private WholeReleases() {}

    /** Helm 4 applies like this. The fix meets no conflict, and removes what the rollback had put back. */
    static void serverSideApply(App app) {
        Deployment good = app.manifest(AppVersion.GOOD);
        good.getSpec().getTemplate().getMetadata().setAnnotations(Map.of("only-in-the-good-release", "yes"));
        applyAsHelm(good);
        app.watch(Expect.QUICK);
        app.awaitPhase("Healthy");
        applyAsHelm(app.manifest(AppVersion.MISSPELT_IMAGE));
        Expect.rolledBack(app, 1);
        // The Event is written after the status that it tells of.
        App.eventually()
                .untilAsserted(() -> assertThat(app.sandbox()
                                .kubectl("describe", "deployment", app.name())
                                .orThrow())
                        .contains("ReleaseRolledBack"));

        applyAsHelm(app.manifest(AppVersion.FIXED));
        assertThat(app.version()).isEqualTo(AppVersion.FIXED);
        assertThat(app.deployment().getSpec().getTemplate().getMetadata().getAnnotations())
                .isEmpty();
    }

    static void editedConfigMap(App app) {
        app.sandbox()
                .kubectl("create", "configmap", app.name(), "--from-literal=MODE=ok")
                .orThrow();
        app.create(
                AppVersion.running("test $MODE = ok && exec receipts"),
                deployment -> deployment
                        .getSpec()
                        .getTemplate()
                        .getSpec()
                        .getContainers()
                        .getFirst()
                        .setEnvFrom(List.of(new EnvFromSourceBuilder()
                                .withNewConfigMapRef(app.name(), false)
                                .build())));
        app.watch(Expect.QUICK);
        app.awaitPhase("Healthy");
        app.sandbox().patch("ConfigMap", app.name(), "data: {MODE: bad}");
        app.sandbox().kubectl("rollout", "restart", "deployment/" + app.name()).orThrow();

        Expect.rolledBack(app, 1, "a crash loop");
        assertThat(app.sandbox().get("ConfigMap", app.name()).at("/data/MODE").asText())
                .isEqualTo("ok");
    }

    static void tenTimesSlower(App app) {
        app.create(AppVersion.running("DELAY_MILLIS=5 exec receipts"), App::scraped);
        try (Load _ = app.load(10)) {
            app.watch("""
                    stableAfter: 10s, signals: {metrics: [{name: latency, maxRatio: 3, tolerateFor: 2s, query:
                      'sum(rate(http_seconds_sum{pod=~"$pods"}[$window])) / sum(rate(http_seconds_count{pod=~"$pods"}[$window]))'}]}""");
            app.awaitPhase("Healthy");

            app.deploy(AppVersion.running("DELAY_MILLIS=50 exec receipts"));

            Expect.rolledBack(app, 1, "a metric that is out of bounds", "latency");
        }
    }

    static void statefulSet(App app) {
        crashes(
                app,
                "StatefulSet",
                "replicas: 3, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}]",
                ", volumeMounts: [{name: data, mountPath: /data}]",
                () -> app.sandbox()
                        .exec(app.name() + "-2", "sh", "-c", "echo kept > /data/proof")
                        .orThrow());
        assertThat(app.sandbox().exec(app.name() + "-2", "cat", "/data/proof").orThrow())
                .contains("kept");
    }

    static void daemonSet(App app) {
        crashes(app, "DaemonSet", "revisionHistoryLimit: 0", "", () -> {});
    }

    private static void crashes(App app, String kind, String spec, String container, Runnable whileHealthy) {
        Consumer<AppVersion> deploy = version -> app.sandbox()
                .apply("""
    apiVersion: apps/v1
    kind: %1$s
    metadata: {name: %2$s}
    spec: {%3$s, selector: {matchLabels: {app: %2$s}},
      template: {metadata: {labels: {app: %2$s}}, spec: {%4$s, containers: [{%5$s, command: [sh, -c, "%6$s"]}]}}}
    """.formatted(kind, app.name(), spec, SAFE_POD, SAFE_CONTAINER + container, version.script()));
        deploy.accept(AppVersion.GOOD);
        app.sandbox().apply("""
    apiVersion: mainstay.dev/v1
    kind: RollbackPolicy
    metadata: {name: %1$s}
    spec: {targetRef: {apiVersion: apps/v1, kind: %2$s, name: %1$s}, %3$s}
    """.formatted(app.name(), kind, Expect.QUICK));
        app.awaitPhase("Healthy");
        whileHealthy.run();
        deploy.accept(AppVersion.CRASHING);

        app.awaitPhase("RolledBack");
        assertThat(app.pods())
                .isNotEmpty()
                .allMatch(pod -> pod.at("/spec/containers/0/command/2").asText().equals(AppVersion.GOOD.script())
                        && pod.at("/status/containerStatuses/0/ready").asBoolean());
    }

    private static void applyAsHelm(Deployment deployment) {
        Lab.get().client().resource(deployment).fieldManager("helm").serverSideApply();
    }
}
