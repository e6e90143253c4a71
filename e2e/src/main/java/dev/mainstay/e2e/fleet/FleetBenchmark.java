package dev.mainstay.e2e.fleet;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.mainstay.e2e.Lab;
import dev.mainstay.e2e.OperatorControl;
import dev.mainstay.e2e.Writes;
import dev.mainstay.e2e.fleet.Stopwatch.Lap;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A fleet of PostgresClusters against a parallel client that applies the same objects. See docs/benchmarks.md. */
public final class FleetBenchmark {
    static final int THREADS = 32;

    private static final int INSTANCES = 3;
    private static final int WARM_UP = 10;
    private static final int CHANGES = 200;
    private static final int NEWS = 10;
    private static final Duration REST = Duration.ofSeconds(20);

    private final Lab lab = Lab.get();
    private final Path home;
    private final int count;
    private final List<Address> fleet;
    private final Rest rest;
    private final Rest peer;
    private final StandInAgents agents;
    private final Random random = new Random(1);
    private boolean held = true;

    private FleetBenchmark(Path home, int count) throws IOException {
        this.home = home;
        this.count = count;
        this.fleet = Address.spread("fleet", count);
        lab.kubectl("create", "serviceaccount", "bench").orThrow();
        lab.kubectl(
                        "create",
                        "clusterrolebinding",
                        "bench",
                        "--clusterrole=cluster-admin",
                        "--serviceaccount=default:bench")
                .orThrow();
        this.rest = connect("default", "bench");
        // An administrator is spared the check that a Role grants no more than its maker has.
        this.peer = connect(OperatorControl.NAMESPACE, "mainstay");
        this.agents = new StandInAgents(rest);
    }

    private Rest connect(String namespace, String account) throws IOException {
        Config config = Config.fromKubeconfig(
                LocalOperator.kubeconfig(lab, home, namespace, account).toFile());
        config.setRequestTimeout(120_000);
        return new Rest(new KubernetesClientBuilder().withConfig(config).build());
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {

        Thread.setDefaultUncaughtExceptionHandler((_, problem) -> {
            problem.printStackTrace();
            System.exit(2);
        });
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(() -> ProcessHandle.current().children().forEach(ProcessHandle::destroy)));
        var benchmark = new FleetBenchmark(Path.of(arguments[0]), Integer.parseInt(arguments[1]));
        benchmark.run();
        System.exit(benchmark.held ? 0 : 1);
    }

    private void run() throws IOException, InterruptedException {
        System.out.printf("%n%d clusters%n", count);
        Clusters clusters = new Clusters(rest);
        RecordedObjects model;
        Lap operated;
        double peak;
        try (var operator = new LocalOperator(lab, home)) {
            warmUp(List.of(new Address(RecordedObjects.NAMESPACE, RecordedObjects.NAME)));
            model = RecordedObjects.read(rest);
            direct(model, Address.spread("warm-direct", WARM_UP));
            warmUp(Address.spread("warm", WARM_UP));

            Lap direct = direct(model, Address.spread("direct", count));
            System.out.printf(
                    "applying %d objects each directly: %s%n", model.children().size(), direct);
            operated = converge(operator, clusters, model);
            check(
                    operated.wall() <= 2 * direct.wall(),
                    "ratio until Ready %.2f, at most 2 (of CPU time: %.2f)"
                            .formatted(operated.wall() / direct.wall(), operated.allCpu() / direct.allCpu()));
            atRest(operator);
            agentsNews(clusters);
            singleChanges("all healthy", clusters, fleet);
            besideTrouble(clusters);
            peak = operator.peakMebibytes();
        }
        peak = Math.max(peak, restart(clusters));
        check(peak < 768, "peak RSS %.0f MiB, under 768".formatted(peak));
        growth(operated, peak);
    }

    /** Until every pod is ready. */
    private Lap direct(RecordedObjects model, List<Address> clusters) throws IOException, InterruptedException {
        makeNamespaces(clusters);
        try (var nodes = new StandInNodes(rest, agents)) {
            var stopwatch = new Stopwatch();
            inParallel(
                    clusters,
                    cluster -> model.children().forEach(it -> peer.apply(it.path(cluster), it.body(cluster))));
            await("the pods", () -> nodes.readyPods() == INSTANCES * clusters.size());
            return stopwatch.lap();
        }
    }

    /** Until every cluster is Ready, which is what a user waits for. */
    private Lap converge(LocalOperator operator, Clusters clusters, RecordedObjects model)
            throws IOException, InterruptedException {
        makeNamespaces(fleet);
        try (var nodes = new StandInNodes(rest, agents)) {
            var stopwatch = new Stopwatch(operator);
            inParallel(fleet, clusters::create);
            await("convergence", () -> nodes.readyPods() == INSTANCES * count && clusters.observed() == count);
            System.out.println("until every pod is ready and every spec observed: " + stopwatch.lap());
            await("every cluster to be Ready", () -> clusters.ready() == count);
            Lap ready = stopwatch.lap();
            System.out.println("until every status says Ready: " + ready);
            long children = Address.namespaces(fleet).stream()
                    .mapToLong(it -> RecordedObjects.count(rest, it))
                    .sum();
            check(children == (long) count * model.children().size(), children + " children exist");
            return ready;
        }
    }

    private void warmUp(List<Address> few) throws InterruptedException {
        makeNamespaces(few);
        try (var _ = new StandInNodes(rest, agents);
                var clusters = new Clusters(rest)) {
            inParallel(few, clusters::create);
            await("the first clusters", () -> clusters.ready() == few.size());
        }
    }

    private void atRest(LocalOperator operator) throws IOException, InterruptedException {
        await("the queue to empty", () -> idle(operator));
        shareOfCore("straight after that", operator);
        // The JVM is still compiling then, and closing its connections to the agents.
        Thread.sleep(REST.multipliedBy(2));
        shareOfCore("a minute after that", operator);
        long own = (long) INSTANCES * everyCluster();
        for (String kind : List.of("Pod", "Secret")) {
            long cached = (long)
                    operator.metric("mainstay_cached_objects{controller=\"PostgresCluster\",kind=\"" + kind + "\"}");
            check(
                    cached == own,
                    "%d %ss cached, of %d own and %d unrelated".formatted(cached, kind, own, own - INSTANCES));
        }
    }

    private void shareOfCore(String when, LocalOperator operator) throws IOException, InterruptedException {
        double passes = passes(operator);
        var stopwatch = new Stopwatch(operator);
        Thread.sleep(REST);
        Lap lap = stopwatch.lap();
        double percent = 100 * lap.cpu().getOrDefault(Stopwatch.OPERATOR, 0.0) / lap.wall();
        check(
                percent <= 5,
                "at rest, %s: %.1f passes a second, on %.1f%% of a core, at most 5"
                        .formatted(when, (passes(operator) - passes) / lap.wall(), percent));
    }

    private void agentsNews(Clusters clusters) throws IOException, InterruptedException {
        double worst = 0;
        for (int i = 0; i < NEWS; i++) {
            Address cluster = fleet.get(random.nextInt(count));
            long start = System.nanoTime();
            agents.setStreaming(cluster, false);
            await("the news to show", () -> clusters.ready() < count);
            worst = Math.max(worst, (System.nanoTime() - start) / 1e9);
            agents.setStreaming(cluster, true);
            await("recovery", () -> clusters.ready() == count);
        }
        check(worst <= 5, "an agent's news is in status within %.1f s, at most 5".formatted(worst));
    }

    private void singleChanges(String setting, Clusters clusters, List<Address> among) throws InterruptedException {
        var millis = new ArrayList<Double>();
        for (int i = 0; i < CHANGES; i++) {
            millis.add(clusters.change(among.get(random.nextInt(among.size()))));
            Thread.sleep(50);
        }
        millis.sort(null);
        double slow = millis.get(CHANGES * 99 / 100 - 1);
        check(
                slow < 1000,
                "%d single changes, %s: median %.0f ms, 99%% within %.0f ms, worst %.0f ms"
                        .formatted(CHANGES, setting, millis.get(CHANGES / 2), slow, millis.getLast()));
    }

    /** More agents hang than there are workers, as after the loss of a node. */
    private void besideTrouble(Clusters clusters) throws InterruptedException {
        List<String> silent =
                fleet.subList(1, count / 2).stream().map(Address::name).toList();
        clusters.spoil(fleet.getFirst());
        agents.hang(silent);
        await("the silence to show", () -> clusters.ready() <= count - Math.min(silent.size(), 2 * THREADS) - 1);
        singleChanges("one cluster broken and the agents of half hanging", clusters, fleet.subList(count / 2, count));
        agents.hang(List.of());
        await("recovery", () -> clusters.ready() == count - 1 && clusters.observed() == count);
        // The Events that announce the last statuses.
        Thread.sleep(Duration.ofSeconds(3));
    }

    /** Returns the new process's peak RSS. */
    private double restart(Clusters clusters) throws IOException, InterruptedException {
        Writes writes = lab.writesFromNow();
        agents.forgetQuestions();
        long start = System.nanoTime();
        Address changed = fleet.getLast();
        var change = CompletableFuture.supplyAsync(() -> clusters.change(changed));
        try (var operator = new LocalOperator(lab, home)) {
            await("a reconcile of each", () -> agents.answeredFor(fleet) && idle(operator));
            double seconds = (System.nanoTime() - start) / 1e9;
            Thread.sleep(Duration.ofSeconds(12));
            List<Writes.Write> written = writes.all().stream()
                    .filter(it -> it.byOperator() && !it.namespace().equals(OperatorControl.NAMESPACE))
                    .filter(it -> !it.name().startsWith(changed.name()))
                    .toList();
            check(
                    change.join() <= 10_000,
                    "a restart has acted on a change after %.1f s, at most 10".formatted(change.join() / 1000));
            check(
                    written.isEmpty() && seconds <= 60,
                    "a restart has looked at each after %.1f s, at most 60, with %d writes but for the leader's Lease"
                            .formatted(seconds, written.size()));
            written.stream().limit(10).forEach(System.out::println);
            return operator.peakMebibytes();
        }
    }

    /** Against the first count of this run. */
    private void growth(Lap operated, double peak) throws IOException {
        double cpu = operated.cpu().getOrDefault(Stopwatch.OPERATOR, 0.0);
        Path results = Files.writeString(
                home.resolve("results"), count + " " + operated.wall() + " " + cpu + " " + peak + "\n", CREATE, APPEND);
        List<Double> first = Stream.of(Files.readAllLines(results).getFirst().split(" "))
                .map(Double::valueOf)
                .toList();
        double factor = count / first.get(0);
        if (factor > 1) {
            double time = operated.wall() / first.get(1);
            double memory = peak / first.get(3);
            check(
                    time <= factor && memory <= factor,
                    "%.0f times the clusters: %.1f times the time, %.1f times the operator's CPU, %.1f times the memory"
                            .formatted(factor, time, cpu / first.get(2), memory));
        }
    }

    private int everyCluster() {
        return count + WARM_UP + 1;
    }

    private void check(boolean holds, String finding) {
        System.out.println((holds ? "ok      " : "FAILED  ") + finding);
        held &= holds;
    }

    private void makeNamespaces(List<Address> clusters) {
        for (String name : Address.namespaces(clusters)) {
            rest.apply(
                    "api/v1/namespaces/" + name,
                    "{\"apiVersion\": \"v1\", \"kind\": \"Namespace\", \"metadata\": {\"name\": \"" + name + "\"}}");
        }
    }

    /** The spare workers can hold over a hundred reconciles after the queue has emptied. */
    private static boolean idle(LocalOperator operator) {
        return operator.metric("mainstay_queue_depth") == 0 && operator.metric("mainstay_workers_busy") == 0;
    }

    private static double passes(LocalOperator operator) {
        return operator.metric("mainstay_reconciles_total{kind=\"PostgresCluster\"");
    }

    private static void inParallel(List<Address> items, Consumer<Address> send) {
        try (ExecutorService senders = Executors.newFixedThreadPool(THREADS)) {
            items.stream()
                    .map(it -> CompletableFuture.runAsync(() -> send.accept(it), senders))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
    }

    private static void await(String what, BooleanSupplier done) throws InterruptedException {
        long deadline = System.nanoTime() + Duration.ofMinutes(30).toNanos();
        while (!done.getAsBoolean()) {
            if (System.nanoTime() > deadline
                    || ProcessHandle.current().children().findAny().isEmpty()) {
                throw new IllegalStateException("gave up waiting for " + what + ", or the operator has ended");
            }
            Thread.sleep(200);
        }
    }
}
