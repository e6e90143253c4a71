package dev.mainstay.e2e;

import static dev.mainstay.e2e.Waits.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.mainstay.wire.PodLayout;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

/** A namespace that enforces the restricted Pod Security level. Kinds are spelled as in YAML: "PostgresCluster". */
public final class Sandbox implements AutoCloseable {
    /** After that, a status that keeps changing no longer prolongs a wait. */
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(6);

    private static final String POD_SECURITY = "pod-security.kubernetes.io/enforce";

    private final Lab lab;
    private final String name;

    Sandbox(Lab lab, String name) {
        this.lab = lab;
        this.name = name;
    }

    static Sandbox create(Lab lab, String prefix) {
        String words = prefix.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "-");
        var namespace = new NamespaceBuilder()
                .withNewMetadata()
                .withGenerateName(words.substring(0, Math.min(words.length(), 20)) + "-")
                .addToLabels(POD_SECURITY, "restricted")
                .endMetadata()
                .build();
        var sandbox = new Sandbox(
                lab, lab.client().resource(namespace).create().getMetadata().getName());
        sandbox.await("ServiceAccount", "default", "exist", _ -> true);
        return sandbox;
    }

    public String name() {
        return name;
    }

    /** For the few pods that need more than the restricted level, such as log collectors. */
    public void allowPrivilegedPods() {
        lab.kubectl("label", "--overwrite", "namespace", name, POD_SECURITY + "=privileged")
                .orThrow();
    }

    public Result kubectl(String... arguments) {
        return lab.admin().kubectl().with("-n", name).run(arguments);
    }

    /** Runs the CLI in this namespace. Only psql, which hands its output to kubectl, gets a process. */
    public Result mainstay(String... arguments) {
        return arguments[0].equals("psql")
                ? lab.admin().mainstay().with("-n", name).run(arguments)
                : Cli.run(lab.apiAccess(), name, arguments);
    }

    public void apply(String yaml) {
        tryApply(yaml).orThrow();
    }

    public Result tryApply(String yaml) {
        return lab.admin().kubectl().withInput(yaml).run("-n", name, "apply", "-f", "-");
    }

    /** Applies a merge patch, in YAML or JSON. */
    public void patch(String kind, String objectName, String patch) {
        kubectl("patch", kind, objectName, "--type=merge", "-p", patch).orThrow();
    }

    /** Returns once the object is gone, or has been replaced. */
    public void delete(String kind, String objectName) {
        kubectl("delete", kind, objectName, "--timeout=4m").orThrow();
    }

    public Optional<JsonNode> find(String kind, String objectName) {
        return lab.resources().find(name, kind, objectName);
    }

    public JsonNode get(String kind, String objectName) {
        return find(kind, objectName)
                .orElseThrow(() -> new AssertionError("There is no %s %s in %s".formatted(kind, objectName, name)));
    }

    public List<JsonNode> list(String kind) {
        return list(kind, "");
    }

    public List<JsonNode> list(String kind, String labelSelector) {
        return lab.resources().list(name, kind, labelSelector);
    }

    public String secret(String secretName, String key) {
        String encoded = get("Secret", secretName).path("data").required(key).asText();
        return new String(Base64.getDecoder().decode(encoded), StandardCharsets.UTF_8);
    }

    /**
     * Returns the object once it passes the test. A failure says that it "did not WHAT", and shows its last status. An
     * upgrade or a migration is many steps in a row, so the usual limit counts from the last status that was new.
     */
    @CanIgnoreReturnValue
    public JsonNode await(String kind, String objectName, String what, Predicate<JsonNode> test) {
        var seen = new HashSet<JsonNode>();
        Instant deadline = Instant.now().plus(LONGEST_WAIT);
        var last = new AtomicReference<JsonNode>(MissingNode.getInstance());
        var passed = new AtomicBoolean();
        while (!passed.get()) {
            eventually().untilAsserted(() -> {
                JsonNode object = get(kind, objectName);
                last.set(object);
                passed.set(test.test(object));
                boolean advanced = Instant.now().isBefore(deadline) && seen.add(object.path("status"));
                if (!passed.get() && !advanced) {
                    throw new AssertionError("%s %s did not %s. At generation %s its status was %s"
                            .formatted(
                                    kind, objectName, what, object.at("/metadata/generation"), object.path("status")));
                }
            });
        }
        return Objects.requireNonNull(last.get());
    }

    /** Returns the object once it is Ready, for its current spec. */
    @CanIgnoreReturnValue
    public JsonNode awaitReady(String kind, String objectName) {
        return await(kind, objectName, "become Ready", object -> hasCondition(object, "Ready", "True"));
    }

    /** Returns the condition, with its reason and message, once it has this status for the object's current spec. */
    @CanIgnoreReturnValue
    public JsonNode awaitCondition(String kind, String objectName, String type, String status) {
        JsonNode object = await(kind, objectName, "reach " + type + "=" + status, it -> hasCondition(it, type, status));
        return condition(object, type).orElseThrow();
    }

    public static Optional<JsonNode> condition(JsonNode object, String type) {
        return object.at("/status/conditions")
                .valueStream()
                .filter(condition -> condition.path("type").asText().equals(type))
                .findFirst();
    }

    private static boolean hasCondition(JsonNode object, String type, String status) {
        // A pod's status need not name a generation.
        boolean current = object.path("kind").asText().equals("Pod")
                || object.at("/status/observedGeneration").equals(object.at("/metadata/generation"));
        return current
                && condition(object, type)
                        .filter(condition -> condition.path("status").asText().equals(status))
                        .isPresent();
    }

    /** Starts a restricted pod and waits until it runs. The image is a tag, as {@link Lab#image} returns. */
    public void runPod(String podName, String image, String... command) {
        apply("""
                apiVersion: v1
                kind: Pod
                metadata: {name: %s}
                spec:
                  terminationGracePeriodSeconds: 0
                  securityContext: {runAsNonRoot: true, runAsUser: 999, seccompProfile: {type: RuntimeDefault}}
                  containers:
                    - name: main
                      image: %s
                      command: %s
                      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
                """.formatted(podName, image, TestJson.write(command)));
        awaitReady("Pod", podName);
    }

    /** Runs a command in the pod's default container. */
    public Result exec(String pod, String... command) {
        return inPod(pod).run(command);
    }

    /** The same as a program, to which the command is yet to be added. */
    public Program inPod(String pod) {
        return lab.admin().kubectl().with("-n", name, "exec", "-q", pod, "--");
    }

    /** Runs SQL as the superuser in an instance's pod, and returns the rows. Throws if it fails. */
    @CanIgnoreReturnValue
    public String psql(String pod, String statements) {
        return exec(pod, PodLayout.PSQL_COMMAND, "-qAtc", statements).orThrow();
    }

    public String nodeOf(String pod) {
        return get("Pod", pod).requiredAt("/spec/nodeName").asText();
    }

    /** The name of the pod that a PostgresCluster's status gives as its primary, or "" while it gives none. */
    public String primaryOf(String cluster) {
        return get("PostgresCluster", cluster).at("/status/primary").asText();
    }

    /** The application's way into a PostgresCluster: its -rw Service, its -app Secret and sslmode=verify-full. */
    public Database database(String cluster) {
        return database(cluster + "-rw", cluster + "-app");
    }

    /** Any Service of a PostgresCluster, with any Secret that is shaped like the -app one. */
    public Database database(String service, String secretName) {
        return new Database(
                service + "." + name + ".svc",
                secret(secretName, "dbname"),
                secret(secretName, "username"),
                secret(secretName, "password"),
                Optional.of(Database.storeAuthority(lab.directory(), secret(secretName, "ca.crt"))));
    }

    /** What dev/diagnose says about this namespace, with so many lines of each log. */
    public String diagnose(int logLines) {
        return Program.of("env", "LAB_LOG_LINES=" + logLines, "dev/diagnose", name)
                .run()
                .out();
    }

    /** Starts to delete the namespace, unless LAB_KEEP is true. */
    @Override
    public void close() {
        if (!Boolean.parseBoolean(System.getenv("LAB_KEEP"))) {
            lab.client().namespaces().withName(name).delete();
        }
    }
}
