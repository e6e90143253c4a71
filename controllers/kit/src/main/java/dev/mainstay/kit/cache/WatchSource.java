package dev.mainstay.kit.cache;

import dev.mainstay.kit.cache.WatchCache.Change;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.javaoperatorsdk.operator.api.config.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.Event;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.AbstractEventSource;
import io.javaoperatorsdk.operator.processing.event.source.Cache;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A controller's event source for one kind: a {@link WatchCache} of {@link CompressedObject}s for each namespace that
 * the controller watches. {@link Watches} makes them.
 *
 * <p>The SDK's own informer source cannot hold objects compressed: it has every object in memory at once while it starts,
 * and shares one item store between the watches of several namespaces.
 */
public sealed class WatchSource<T extends HasMetadata, R extends HasMetadata> extends AbstractEventSource<T, R>
        implements Cache<T> permits DeferredWatchSource {
    private static final String ALL_NAMESPACES = "";

    private final ControllerConfiguration<R> controller;
    private final Map<String, WatchCache<T, CompressedObject<T>>> caches = new HashMap<>();

    /** The selector may be empty. {@code affected} names the resources to reconcile after a change. */
    WatchSource(
            Class<T> kind,
            String selector,
            UnaryOperator<T> trim,
            Function<T, Optional<String>> ownerName,
            Function<Change<CompressedObject<T>>, Set<ResourceID>> affected,
            EventSourceContext<R> context) {
        super(kind);
        this.controller = context.getControllerConfiguration();
        Class<R> ownerKind = context.getPrimaryResourceClass();
        Function<Informable<T>, WatchCache<T, CompressedObject<T>>> cache = selection -> new WatchCache<>(
                kind,
                selection,
                object -> new CompressedObject<>(kind, trim.apply(object)),
                object -> ownerName.apply(object).map(name -> Watches.near(object, ownerKind, name)),
                change -> wake(affected.apply(change)));
        var objects = context.getClient().resources(kind);
        if (controller.getInformerConfig().watchAllNamespaces() || !Namespaced.class.isAssignableFrom(kind)) {
            caches.put(ALL_NAMESPACES, cache.apply(objects.inAnyNamespace().withLabelSelector(selector)));
        } else {
            for (String namespace : controller.getEffectiveNamespaces()) {
                caches.put(namespace, cache.apply(objects.inNamespace(namespace).withLabelSelector(selector)));
            }
        }
    }

    @Override
    public void start() {
        for (WatchCache<T, ?> cache : caches.values()) {
            controller.getConfigurationService().getInformerStoppedHandler().ifPresent(handler -> {
                var _ = cache.stopped().whenComplete((_, failure) -> handler.onStop(cache.informer(), failure));
            });
            cache.start(WatchCache.Retry.ONCE_SYNCED).join();
        }
        super.start();
    }

    @Override
    public void stop() {
        super.stop();
        caches.values().forEach(WatchCache::stop);
    }

    @Override
    public Optional<T> get(ResourceID id) {
        return compressed(id).map(CompressedObject::object);
    }

    @Override
    public Set<T> getSecondaryResources(R owner) {
        // By identity, which spares hashing every field.
        Set<T> children = Collections.newSetFromMap(new IdentityHashMap<>());
        ownedBy(ResourceID.fromResource(owner)).forEach(children::add);
        return children;
    }

    public Stream<T> ownedBy(ResourceID owner) {
        return caches.values().stream()
                .flatMap(cache -> cache.ownedBy(owner).stream())
                .map(CompressedObject::object);
    }

    @Override
    public Stream<ResourceID> keys() {
        return caches.values().stream().flatMap(cache -> cache.ids().stream());
    }

    @Override
    public Stream<T> list(Predicate<T> wanted) {
        return keys().flatMap(id -> get(id).stream()).filter(wanted);
    }

    /** Makes sure that the cache has this owner's children. A full one has. */
    public void loadChildrenOf(HasMetadata owner) {}

    /** Lets the next reconcile see our write even if the watch has not delivered it. */
    public void written(T object) {
        cacheOf(ResourceID.fromResource(object)).ifPresent(it -> it.written(object));
    }

    public Optional<CompressedObject<T>> compressed(ResourceID id) {
        return cacheOf(id).flatMap(it -> it.get(id));
    }

    private Optional<WatchCache<T, CompressedObject<T>>> cacheOf(ResourceID id) {
        return Optional.ofNullable(caches.get(ALL_NAMESPACES))
                .or(() -> id.getNamespace().map(caches::get));
    }

    /** Every resource is reconciled anyway once the caches are full. */
    boolean wakes(ResourceID resource) {
        return isRunning();
    }

    private void wake(Set<ResourceID> resources) {
        resources.stream().filter(this::wakes).forEach(id -> getEventHandler().handleEvent(new Event(id)));
    }
}
