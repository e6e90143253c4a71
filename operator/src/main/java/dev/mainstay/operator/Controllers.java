package dev.mainstay.operator;

import dev.mainstay.api.Names;
import dev.mainstay.api.ObservedStatus;
import dev.mainstay.kit.Controller;
import dev.mainstay.kit.Environment;
import dev.mainstay.kit.Feature;
import dev.mainstay.kit.FleetLimit;
import dev.mainstay.kit.OperatorSettings;
import dev.mainstay.kit.cache.DeferredWatchSource;
import dev.mainstay.kit.operation.OrphanController;
import dev.mainstay.kit.queue.SettledResources;
import dev.mainstay.kit.queue.WorkerPool;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.RegisteredController;
import io.javaoperatorsdk.operator.api.config.ResolvedControllerConfiguration;
import io.javaoperatorsdk.operator.api.config.informer.InformerConfiguration;
import io.javaoperatorsdk.operator.processing.event.EventProcessor;
import io.javaoperatorsdk.operator.processing.retry.GenericRetry;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.lang.management.ManagementFactory;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.slf4j.LoggerFactory;

/** The controllers that are switched on, on the Java Operator SDK's queues and informers. */
final class Controllers {
    private static final int WORKERS = 16;
    private static final int SPARE_WORKERS = 144;
    private static final Duration RESYNC = Duration.ofHours(1);

    private final KubernetesClient client;
    private final OperatorOptions options;
    private final Operator operator;
    private final WorkerPool workers = new WorkerPool(WORKERS, SPARE_WORKERS);
    private final List<SettledResources> settled = new ArrayList<>();
    private final List<DeferredWatchSource<?, ?>> deferred = new ArrayList<>();
    private volatile boolean healthy = true;

    Controllers(KubernetesClient client, OperatorOptions options) {
        this.client = client;
        this.options = options;
        var metrics = new OperatorMetrics(PrometheusRegistry.defaultRegistry, workers, this::running);
        this.operator = new Operator(configuration -> configuration
                .withKubernetesClient(client)
                .withCloseClientOnStop(false)
                .withExecutorService(workers)
                .withMetrics(metrics)
                .withReconciliationTerminationTimeout(Duration.ofSeconds(3))
                .withUseSSAToPatchPrimaryResource(false)
                .withInformerStoppedHandler((informer, failure) -> healthy &= failure == null));
    }

    /**
     * False once an informer has given up or threads are deadlocked, which only a restart mends. An API server that is away
     * is not that.
     */
    boolean healthy() {
        return healthy && ManagementFactory.getThreadMXBean().findDeadlockedThreads() == null;
    }

    boolean running() {
        return operator.getRuntimeInfo().isStarted();
    }

    /** Returns once every resource has been queued. */
    void start() throws InterruptedException {
        OperatorSettings settings = new LiveSettings(client, options.namespace());
        var environment = new Environment(
                client,
                Clock.systemUTC(),
                options.namespace(),
                options.watchedNamespaces(),
                options.image(),
                settings,
                new FleetLimit(settings));
        List<Feature> features = Installation.features(
                options.controllers(), !options.watchedNamespaces().isEmpty());
        register(new OrphanController(features, environment.clock()));
        features.forEach(feature -> feature.controllers(environment).forEach(this::register));
        operator.start();
        LoggerFactory.getLogger(Controllers.class).info("Running the controllers {}", options.controllers());
        // One kind at a time, which leaves a core to the resources that have changed.
        deferred.forEach(DeferredWatchSource::fill);
        for (SettledResources resources : settled) {
            resources.release(WORKERS / 2);
        }
    }

    void stop() {
        operator.stop();
    }

    private <S extends ObservedStatus, R extends CustomResource<?, S>> void register(Controller<S, R> controller) {
        var informer = InformerConfiguration.builder(controller.kind());
        if (!options.watchedNamespaces().isEmpty()) {
            informer.withNamespaces(options.watchedNamespaces());
        }
        RegisteredController<R> registered = operator.register(
                controller,
                new ResolvedControllerConfiguration<>(
                        controller.getClass().getSimpleName().toLowerCase(Locale.ROOT),
                        // The pause annotation and a deletion do not raise the generation.
                        /* generationAware= */ false,
                        controller.getClass().getName(),
                        new GenericRetry()
                                .withoutMaxAttempts()
                                .setInitialInterval(500)
                                .setIntervalMultiplier(2)
                                .setMaxInterval(15_000),
                        /* rateLimiter= */ null,
                        RESYNC,
                        Names.FINALIZER,
                        Map.of(),
                        Names.MAINSTAY,
                        operator.getConfigurationService(),
                        informer.buildForController(),
                        controller.seesDeletion(),
                        /* workflowSpec= */ null));
        var running = (io.javaoperatorsdk.operator.processing.Controller<R>) registered;
        EventProcessor<R> queue = running.getEventProcessor();
        var held = new SettledResources(queue, queue::isUnderProcessing);
        running.getEventSourceManager().allEventSourcesStream().forEach(source -> {
            source.setEventHandler(held);
            if (source instanceof DeferredWatchSource<?, ?> watch) {
                deferred.add(watch);
            }
        });
        settled.add(held);
    }
}
