package dev.mainstay.e2e;

import java.nio.file.Path;

/** Someone at a terminal outside the cluster. */
public record User(Path kubeconfig) {
    public Program kubectl() {
        return command("kubectl");
    }

    public Program mainstay() {
        return command("./mainstay");
    }

    /** Waits until a new CRD's kind can be listed. `kubectl wait` fails on a CRD whose conditions are still null. */
    public void awaitServed(String crdName) {
        Waits.eventually().until(() -> kubectl().run("get", crdName), Result::succeeded);
    }

    private Program command(String program) {
        return Lab.outside("env", "KUBECONFIG=" + kubeconfig, program);
    }
}
