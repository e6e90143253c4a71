package dev.mainstay.e2e.rollback;

import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Program;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.e2e.install.ArgoHealth;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The real Argo CD: its application controller, ApplicationSet controller and repo server, with Valkey and a Git server.
 * They run as processes in the lab's network, and listen on its loopback address.
 */
final class ArgoCd implements AutoCloseable {
    private static final String NAMESPACE = "argocd";
    private static final String REDIS = "--redis=127.0.0.1:16379";
    private static final String REPO_SERVER = "127.0.0.1:18081";
    private static final Path KUBECONFIG = Path.of(System.getenv("LAB_DIR"), "admin.conf");
    private static final Path APPLICATION_CRD = Lab.CHECKOUT.resolve("../shared/crds/argoproj.io_applications.yaml");

    private final Path home;
    private final List<Process> processes = new ArrayList<>();

    ArgoCd(Lab lab) throws IOException {
        home = Files.createTempDirectory(Path.of(System.getenv("LAB_DIR"), "logs"), "argocd-");
        install(lab);
        String kubeconfig = "--kubeconfig=" + KUBECONFIG;
        start(
                "valkey",
                ArgoHealth.TOOLS.resolve("valkey-server").toString(),
                "--bind",
                "127.0.0.1",
                "--port",
                "16379",
                "--save",
                "");
        start("git", "git", "daemon", "--listen=127.0.0.1", "--reuseaddr", "--export-all", "--base-path=" + home);
        startArgo(
                "repo-server",
                REDIS,
                "--address=127.0.0.1",
                "--port=18081",
                "--metrics-address=127.0.0.1",
                "--disable-tls");
        startArgo(
                "application-controller",
                REDIS,
                kubeconfig,
                "--namespace=" + NAMESPACE,
                "--repo-server=" + REPO_SERVER,
                "--repo-server-plaintext",
                "--application-namespaces=*",
                "--operation-processors=30",
                "--persist-resource-health");
        startArgo(
                "applicationset-controller",
                kubeconfig,
                "--namespace=" + NAMESPACE,
                "--argocd-repo-server=" + REPO_SERVER,
                "--repo-server-plaintext",
                "--applicationset-namespaces=*",
                "--enable-scm-providers=false",
                "--metrics-addr=0",
                "--probe-addr=0",
                "--webhook-addr=127.0.0.1:17000");
    }

    /** A new Git repository, which Argo CD reaches at {@link #urlOf}. */
    Path repository(String name) {
        Path directory = home.resolve(name);
        Program.of("git", "init", "--initial-branch=main", directory.toString())
                .run()
                .orThrow();
        return directory;
    }

    static String urlOf(Path repository) {
        return "git://127.0.0.1/" + repository.getFileName();
    }

    /** Creates or changes a project that may deploy anything. The fields are more of its spec, in YAML's flow style. */
    static void project(String name, String fields) {
        Lab.get().namespace(NAMESPACE).apply("""
                {apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: %s}, spec: {sourceRepos: ['*'],
                  sourceNamespaces: ['*'], destinations: [{server: '*', namespace: '*'}],
                  clusterResourceWhitelist: [{group: '*', kind: '*'}], %s}}""".formatted(name, fields));
    }

    @Override
    public void close() {
        for (Process process : processes) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
        }
    }

    /** The binary brings no CRDs. Those without a schema serve as well, but let a wrong field of ours through. */
    private static void install(Lab lab) throws IOException {
        if (Files.exists(APPLICATION_CRD)) {
            lab.kubectl(
                            "apply",
                            "--server-side",
                            "-f",
                            APPLICATION_CRD.toAbsolutePath().toString())
                    .orThrow();
            lab.admin().awaitServed("applications.argoproj.io");
        } else {
            SchemalessKind.install("argoproj.io/v1alpha1", "Application", false);
        }
        SchemalessKind.install("argoproj.io/v1alpha1", "AppProject", false);
        SchemalessKind.install("argoproj.io/v1alpha1", "ApplicationSet", true);
        Sandbox argocd = lab.namespace(NAMESPACE);
        argocd.apply("""
                {apiVersion: v1, kind: Namespace, metadata: {name: %s}}
                ---
                {apiVersion: v1, kind: Secret, stringData: {server.secretkey: unused},
                  metadata: {name: argocd-secret, labels: {app.kubernetes.io/part-of: argocd}}}
                ---
                {apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, labels: {app.kubernetes.io/part-of: argocd}},
                  data: {resource.inclusions: '[{apiGroups: [apps, mainstay.dev]}, {apiGroups: [""], kinds: [ConfigMap, PersistentVolumeClaim]}]'}}
                """.formatted(NAMESPACE));
        argocd.patch("ConfigMap", "argocd-cm", ArgoHealth.configMapPatch().toString());
        project("default", "description: any");
    }

    private void startArgo(String component, String... arguments) {
        start(
                component,
                Stream.concat(
                                Stream.of(
                                        "env",
                                        "ARGOCD_BINARY_NAME=argocd-" + component,
                                        "ARGOCD_FAKE_IN_CLUSTER=true",
                                        "KUBECONFIG=" + KUBECONFIG,
                                        "ARGOCD_GPG_ENABLED=false",
                                        "TMPDIR=" + home,
                                        ArgoHealth.TOOLS.resolve("argocd").toString()),
                                Stream.of(arguments))
                        .toArray(String[]::new));
    }

    private void start(String name, String... command) {
        try {
            processes.add(new ProcessBuilder(command)
                    .directory(home.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(home.resolve(name + ".log").toFile())
                    .start());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
