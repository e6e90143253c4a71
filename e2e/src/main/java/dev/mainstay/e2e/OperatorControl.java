package dev.mainstay.e2e;

import static dev.mainstay.e2e.Waits.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** The operator's Deployment. Every test depends on it, so changing it needs {@link Disruptive}. */
public final class OperatorControl {
    public static final String NAMESPACE = "mainstay-system";
    private static final String DEPLOYMENT = "mainstay";

    private final Lab lab;
    private final Sandbox home;

    OperatorControl(Lab lab) {
        this.lab = lab;
        this.home = lab.namespace(NAMESPACE);
    }

    public List<String> pods() {
        return home.list("Pod").stream()
                .filter(pod ->
                        pod.at("/metadata/ownerReferences/0/name").asText().matches(DEPLOYMENT + "-[a-z0-9]+"))
                .map(pod -> pod.at("/metadata/name").asText())
                .toList();
    }

    /**
     * Kills the operator's JVM without warning, waiting first until one runs. Its Lease and pod are deleted too,
     * so that the next one waits neither for the Lease to expire nor for a restart back-off.
     */
    public void kill() {
        eventually().untilAsserted(() -> {
            String pod = pods().getFirst();
            lab.faults().signal(home, pod, "java", "KILL");
            lab.client().leases().inNamespace(NAMESPACE).withName(DEPLOYMENT).delete();
            lab.client()
                    .pods()
                    .inNamespace(NAMESPACE)
                    .withName(pod)
                    .withGracePeriod(0)
                    .delete();
        });
    }

    /** Returns once exactly that many pods exist, all of them ready. */
    public void scale(int replicas) {
        home.kubectl("scale", "deployment", DEPLOYMENT, "--replicas=" + replicas)
                .orThrow();
        awaitReady();
    }

    /** Has the operator run on this node alone. */
    public void moveTo(String node) {
        String others = "kubernetes.io/hostname!=" + node;
        lab.kubectl("cordon", "--selector", others).orThrow();
        try {
            pods().stream()
                    .filter(pod -> !home.nodeOf(pod).equals(node))
                    .forEach(pod -> home.kubectl("delete", "pod", pod).orThrow());
            awaitReady();
        } finally {
            lab.kubectl("uncordon", "--selector", others).orThrow();
        }
    }

    public void awaitReady() {
        home.await("Deployment", DEPLOYMENT, "settle", deployment -> {
            int wanted = replicas(deployment);
            return deployment.at("/status/readyReplicas").asInt() == wanted && pods().size() == wanted;
        });
    }

    public String log() {
        return home.kubectl("logs", "deployment/" + DEPLOYMENT).orThrow();
    }

    /** Brings back an operator that a test has scaled to zero or killed. A lab may also have none. */
    void restore() {
        home.find("Deployment", DEPLOYMENT).ifPresent(deployment -> scale(Math.max(1, replicas(deployment))));
    }

    private static int replicas(JsonNode deployment) {
        return deployment.at("/spec/replicas").asInt();
    }
}
