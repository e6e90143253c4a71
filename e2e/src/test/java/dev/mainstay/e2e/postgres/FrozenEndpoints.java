package dev.mainstay.e2e.postgres;

import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.Waits;

/** Keeps one namespace's EndpointSlices as they are, as Kubernetes does for a while after an outage of its API server. */
final class FrozenEndpoints implements AutoCloseable {
    private static final String REFUSAL = "held for the test";

    private final Sandbox sandbox;

    FrozenEndpoints(Sandbox sandbox) {
        this.sandbox = sandbox;
        sandbox.apply("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicy
                metadata: {name: %1$s}
                spec:
                  matchConstraints:
                    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %1$s}}
                    resourceRules:
                      - {apiGroups: [discovery.k8s.io], apiVersions: [v1], resources: [endpointslices], operations: ["*"]}
                  validations: [{expression: "false", message: %2$s}]
                ---
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicyBinding
                metadata: {name: %1$s}
                spec: {policyName: %1$s, validationActions: [Deny]}
                """.formatted(sandbox.name(), REFUSAL));
        Waits.eventually().until(this::refused);
    }

    @Override
    public void close() {
        sandbox.kubectl("delete", "validatingadmissionpolicybinding,validatingadmissionpolicy", sandbox.name())
                .orThrow();
        Waits.eventually().until(() -> !refused());
        // The controller backs off after each refusal, but answers a change at once.
        sandbox.kubectl("annotate", "services", "--all", "--overwrite", "test/thawed=" + System.nanoTime())
                .orThrow();
    }

    private boolean refused() {
        return sandbox.kubectl("annotate", "endpointslices", "--all", "--dry-run=server", "test/probe=true")
                .err()
                .contains(REFUSAL);
    }
}
