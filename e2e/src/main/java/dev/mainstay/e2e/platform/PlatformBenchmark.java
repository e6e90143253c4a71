package dev.mainstay.e2e.platform;

import dev.mainstay.api.ObservedStatus;
import dev.mainstay.api.platform.Platform;
import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.Sandbox;
import dev.mainstay.kit.objects.Json;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Platforms against a parallel client that applies the same objects in no order. See docs/platform.md. */
public final class PlatformBenchmark {
    private static final int COMPONENTS = 32;
    private static final int WIDTH = 4;
    private static final int THREADS = 32;
    private static final int LATENCY_RUNS = 10;
    private static final double RATIO_LIMIT = 2;
    private static final double LEVEL_LIMIT_MILLIS = 200;
    private static final double REPAIR_LIMIT_MILLIS = 2000;
    private static final PatchContext EDIT = new PatchContext.Builder()
            .withPatchType(PatchType.JSON_MERGE)
            .withFieldManager("kubectl-edit")
            .build();
    private static final PatchContext APPLY = new PatchContext.Builder()
            .withPatchType(PatchType.SERVER_SIDE_APPLY)
            .withFieldManager("bench")
            .withForce(true)
            .build();

    private static final String WIDGET = """
            {"apiVersion": "%s", "kind": "Widget", "metadata": {"name": "%s"}, "spec": {"size": 2, "pod": {
              "labels": {"app": "%2$s"},
              "containers": [{"name": "main", "image": "example.com/service:%s", "args": ["serve", "--port=8080"],
                "env": [{"name": "ROLE", "value": "%2$s"}, {"name": "LOG_LEVEL", "value": "info"}],
                "resources": {"requests": {"cpu": "100m", "memory": "256Mi"}, "limits": {"memory": "256Mi"}}}]}}}""";

    private final Lab lab = Lab.get();
    private final KubernetesClient client = lab.client();

    private PlatformBenchmark() {}

    public static void main(String[] arguments) throws InterruptedException {
        int platforms = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 100;
        int rounds = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 3;
        System.exit(new PlatformBenchmark().run(platforms, rounds) ? 0 : 1);
    }

    private boolean run(int platforms, int rounds) throws InterruptedException {
        lab.namespace("default").apply(Widgets.CRD);
        lab.admin().awaitServed("widgets.bench.mainstay.dev");
        direct(Math.min(platforms, 10));
        operated(Math.min(platforms, 10));

        List<Double> levels = levelMillis();
        List<Double> repairs = repairMillis();
        var ratios = new ArrayList<Double>();
        for (int round = 1; round <= rounds; round++) {
            double direct = direct(platforms);
            double operated = operated(platforms);
            ratios.add(operated / direct);
            System.out.printf(
                    "round %d: %d x %d objects: direct %.1f s, Platforms %.1f s, ratio %.2f (load %.1f)%n",
                    round,
                    platforms,
                    COMPONENTS,
                    direct,
                    operated,
                    operated / direct,
                    ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage());
        }
        System.out.printf("median ratio: %.2f (limit %.0f)%n", quantile(ratios, 0.5), RATIO_LIMIT);
        System.out.printf(
                "each level of one Platform adds: median %.0f ms, 95th percentile %.0f ms, of %d (limit %.0f ms)%n",
                quantile(levels, 0.5), quantile(levels, 0.95), levels.size(), LEVEL_LIMIT_MILLIS);
        System.out.printf(
                "an edited object is restored in: median %.0f ms, at most %.0f ms, of %d (limit %.0f ms)%n",
                quantile(repairs, 0.5), quantile(repairs, 1), repairs.size(), REPAIR_LIMIT_MILLIS);
        return quantile(repairs, 1) < REPAIR_LIMIT_MILLIS
                && quantile(ratios, 0.5) <= RATIO_LIMIT
                && quantile(levels, 0.5) < LEVEL_LIMIT_MILLIS;
    }

    /** Seconds from the first request until every Widget is ready. */
    private double direct(int platforms) throws InterruptedException {
        String namespace = namespace();
        try (var widgets = new Widgets(client, namespace, platforms * COMPONENTS, THREADS);
                ExecutorService senders = Executors.newFixedThreadPool(THREADS)) {
            long start = System.nanoTime();
            for (int i = 0; i < platforms * COMPONENTS; i++) {
                String body = WIDGET.formatted(Widgets.API_VERSION, name("p" + i / COMPONENTS, i % COMPONENTS), "1");
                senders.execute(() -> client.genericKubernetesResources(Widgets.DEFINITION)
                        .inNamespace(namespace)
                        .resource(Json.convert(Json.parse(body), GenericKubernetesResource.class))
                        .patch(APPLY, body));
            }
            widgets.awaitAllReady();
            return (System.nanoTime() - start) / 1e9;
        }
    }

    /** Seconds from the first request until every Platform says that it is Ready. */
    private double operated(int platforms) throws InterruptedException {
        String namespace = namespace();
        try (var widgets = new Widgets(client, namespace, platforms * COMPONENTS, THREADS)) {
            long start = System.nanoTime();
            converge(
                    namespace,
                    IntStream.range(0, platforms).mapToObj(i -> "p" + i).toList());
            widgets.awaitAllReady();
            return (System.nanoTime() - start) / 1e9;
        }
    }

    /** From the request that makes a level's last Widget ready until the last of the next level shows, one Platform at a time. */
    private List<Double> levelMillis() {
        String namespace = namespace();
        var gaps = new ArrayList<Double>();
        try (var widgets = new Widgets(client, namespace, LATENCY_RUNS * COMPONENTS, THREADS)) {
            for (int run = 0; run < LATENCY_RUNS; run++) {
                String platform = "p" + run;
                converge(namespace, List.of(platform));
                for (int first = WIDTH; first < COMPONENTS; first += WIDTH) {
                    long ready = IntStream.range(first - WIDTH, first)
                            .mapToLong(i -> widgets.readyAt(name(platform, i)))
                            .max()
                            .orElseThrow();
                    long seen = IntStream.range(first, first + WIDTH)
                            .mapToLong(i -> widgets.seenAt(name(platform, i)))
                            .max()
                            .orElseThrow();
                    gaps.add((seen - ready) / 1e6);
                }
            }
        }
        return gaps;
    }

    /** From the request that edits a Widget until a watch shows it restored. */
    private List<Double> repairMillis() throws InterruptedException {
        String namespace = namespace();
        var times = new ArrayList<Double>();
        try (var widgets = new Widgets(client, namespace, COMPONENTS, THREADS)) {
            converge(namespace, List.of("p"));
            widgets.awaitAllReady();
            for (int component = 0; component < COMPONENTS; component++) {
                var widget = client.genericKubernetesResources(Widgets.DEFINITION)
                        .inNamespace(namespace)
                        .withName(name("p", component));
                long start = System.nanoTime();
                widget.patch(EDIT, "{\"spec\": {\"size\": 9}}");
                widget.waitUntilCondition(it -> Json.tree(it).at("/spec/size").asInt() == 2, 1, TimeUnit.MINUTES);
                times.add((System.nanoTime() - start) / 1e6);
            }
        }
        return times;
    }

    private void converge(String namespace, List<String> names) {
        var platforms = client.resources(Platform.class).inNamespace(namespace);
        CompletableFuture<?> done = platforms.informOnCondition(all -> all.stream()
                        .filter(it -> it.getStatus() != null
                                && it.getStatus().holds(ObservedStatus.READY)
                                && names.contains(it.getMetadata().getName()))
                        .count()
                == names.size());
        try (ExecutorService senders = Executors.newFixedThreadPool(THREADS)) {
            for (String name : names) {
                Platform platform = Json.convert(
                        Map.of(
                                "metadata",
                                Map.of("name", name),
                                "spec",
                                Map.of("blueprint", "layers", "parameters", Map.of("version", "1"))),
                        Platform.class);
                senders.execute(() -> platforms.resource(platform).create());
            }
        }
        done.orTimeout(20, TimeUnit.MINUTES).join();
    }

    /** It stays until the lab goes, since deleting it would load the rounds that follow. */
    private String namespace() {
        Sandbox sandbox = lab.sandbox("bench-platform");
        sandbox.kubectl(
                        "create",
                        "role",
                        "widgets",
                        "--verb=get,list,watch,create,patch,delete",
                        "--resource=widgets.bench.mainstay.dev")
                .orThrow();
        sandbox.kubectl(
                        "create",
                        "rolebinding",
                        "widgets",
                        "--role=widgets",
                        "--serviceaccount=" + sandbox.name() + ":" + Platform.SERVICE_ACCOUNT)
                .orThrow();
        List<?> components = IntStream.range(0, COMPONENTS)
                .mapToObj(i -> Map.of(
                        "name", "c" + i,
                        "dependsOn",
                                IntStream.range(Math.max(0, (i / WIDTH - 1) * WIDTH), i / WIDTH * WIDTH)
                                        .mapToObj(below -> "c" + below)
                                        .toList(),
                        "resources",
                                List.of(Json.parse(WIDGET.formatted(
                                        Widgets.API_VERSION, name("${platform.name}", i), "${params.version}")))))
                .toList();
        sandbox.apply(Json.text(Map.of(
                "apiVersion",
                "mainstay.dev/v1",
                "kind",
                "Blueprint",
                "metadata",
                Map.of("name", "layers"),
                "spec",
                Map.of("parameters", Map.of("version", Map.of("type", "string")), "components", components))));
        sandbox.awaitReady("Blueprint", "layers");
        return sandbox.name();
    }

    private static String name(String platform, int component) {
        return platform + "-c" + component;
    }

    private static double quantile(List<Double> values, double share) {
        return values.stream().sorted().toList().get((int) Math.min(values.size() - 1, values.size() * share));
    }
}
