package dev.mainstay.kit.cache;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * A source of children that does not hold up the operator's start, since listing those of a fleet takes long. Until {@link
 * #fill} has returned, each reconcile asks the API server for its own, and the cache says nothing about any others.
 */
public final class DeferredWatchSource<T extends HasMetadata, R extends HasMetadata> extends WatchSource<T, R> {
    private final KubernetesClient client;
    private final String selector;
    private final Set<String> ownerLabels;

    /** Those that have been reconciled early, and so cannot count on a first reconcile that is yet to come. */
    private final Set<ResourceID> early = ConcurrentHashMap.newKeySet();

    DeferredWatchSource(
            Class<T> kind,
            String selector,
            Set<String> ownerLabels,
            Function<T, Optional<String>> ownerName,
            EventSourceContext<R> context) {
        super(kind, selector, UnaryOperator.identity(), ownerName, WatchCache.Change::owners, context);
        this.client = context.getClient();
        this.selector = selector;
        this.ownerLabels = ownerLabels;
    }

    @Override
    public void start() {}

    /** Lists every object, and starts to watch. */
    public void fill() {
        super.start();
    }

    @Override
    public void loadChildrenOf(HasMetadata owner) {
        if (!isRunning()) {
            early.add(ResourceID.fromResource(owner));
            for (String ownerLabel : ownerLabels) {
                client.resources(resourceType())
                        .inNamespace(owner.getMetadata().getNamespace())
                        .withLabelSelector(selector + "," + ownerLabel + "="
                                + owner.getMetadata().getName())
                        .list()
                        .getItems()
                        .forEach(this::written);
            }
        }
    }

    @Override
    boolean wakes(ResourceID owner) {
        return super.wakes(owner) || early.contains(owner);
    }
}
