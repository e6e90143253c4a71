package dev.mainstay.e2e.telemetry;

/** Applications for the tests to instrument. */
final class Workloads {
    private Workloads() {}

    static String workload(String kind, String app, int replicas, String annotations, String image, String container) {
        return """
                apiVersion: apps/v1
                kind: %s
                metadata: {name: $APP}
                spec:
                  replicas: %d
                  selector: {matchLabels: {app: $APP}}
                  template:
                    metadata: {labels: {app: $APP}, annotations: %s}
                    spec:
                      terminationGracePeriodSeconds: 1
                      securityContext: {runAsNonRoot: true, runAsUser: 999, seccompProfile: {type: RuntimeDefault}}
                      containers:
                        - {name: app, image: "%s", %s,
                           securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}
                """.formatted(kind, replicas, annotations, image, container).replace("$APP", app);
    }
}
