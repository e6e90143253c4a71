package dev.mainstay.kit.cache;

import dev.mainstay.kit.objects.Json;
import dev.mainstay.kit.objects.KubernetesNames;
import dev.mainstay.kit.objects.Ownership;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.Cache;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The event sources that controllers have in common. */
public final class Watches {
    private Watches() {}

    /** Caches the objects of one kind that Mainstay made, and wakes the resource that each belongs to. */
    public static <T extends HasMetadata, R extends HasMetadata> WatchSource<T, R> children(
            Class<T> kind, EventSourceContext<R> context) {
        return children(kind, Ownership.SELECTOR, context);
    }

    /** The same with a narrower label selector, for a kind that other controllers make too. */
    public static <T extends HasMetadata, R extends HasMetadata> WatchSource<T, R> children(
            Class<T> kind, String selector, EventSourceContext<R> context) {
        return new WatchSource<>(
                kind, selector, UnaryOperator.identity(), byOwnership(context), WatchCache.Change::owners, context);
    }

    /**
     * The same without delaying the operator's start. Each child must be in its owner's namespace, and have the owner's name
     * as one of these labels.
     */
    public static <T extends HasMetadata, R extends HasMetadata> DeferredWatchSource<T, R> labelledChildren(
            Class<T> kind, String selector, Set<String> ownerLabels, EventSourceContext<R> context) {
        return new DeferredWatchSource<>(kind, selector, ownerLabels, byOwnership(context), context);
    }

    /** The same for what Kubernetes makes for a child and gives nothing but its labels, such as a Service's EndpointSlices. */
    public static <T extends HasMetadata, R extends HasMetadata> DeferredWatchSource<T, R> labelledGrandchildren(
            Class<T> kind, String selector, String ownerLabel, EventSourceContext<R> context) {
        return new DeferredWatchSource<>(
                kind,
                selector,
                Set.of(ownerLabel),
                object -> Optional.ofNullable(object.getMetadata().getLabels().get(ownerLabel)),
                context);
    }

    /**
     * Caches every object of one kind in the watched namespaces, whoever made it.
     *
     * @param trim reduces an object to what is worth keeping, which must include its name and resourceVersion
     * @param affected the resources to reconcile when this trimmed object has changed or gone; it must not block
     */
    public static <T extends HasMetadata, R extends HasMetadata> WatchSource<T, R> all(
            Class<T> kind,
            UnaryOperator<T> trim,
            Function<T, Set<ResourceID>> affected,
            EventSourceContext<R> context) {
        return new WatchSource<>(
                kind,
                "",
                trim,
                byOwnership(context),
                change -> affected.apply(change.value().object()),
                context);
    }

    /** The resource of this kind and name that an object refers to: in its namespace, if the kind has namespaces. */
    public static ResourceID near(HasMetadata object, Class<?> kind, String name) {
        return new ResourceID(
                name,
                Namespaced.class.isAssignableFrom(kind) ? object.getMetadata().getNamespace() : null);
    }

    /** The controller's one cache of this kind. */
    @SuppressWarnings("unchecked")
    public static <T extends HasMetadata> Cache<T> cache(Context<?> context, Class<T> kind) {
        return (Cache<T>) context.eventSourceRetriever().getEventSourceFor(kind);
    }

    /** From the API server when the cache lacks it, so that an object made a moment ago is not reported as missing. */
    public static <T extends HasMetadata> Optional<T> find(
            Cache<T> cache, KubernetesClient client, Class<T> kind, ResourceID id) {
        return cache.get(id)
                .or(() -> Optional.of(id)
                        .filter(it -> KubernetesNames.valid(it.getName()))
                        .map(it -> client.resource(Json.stub(kind, it)).get()));
    }

    /** The controller's source of this kind from {@link #children} or {@link #all}, if it has one. */
    public static Optional<WatchSource<?, ?>> source(Context<?> context, Class<?> kind) {
        return context.eventSourceRetriever().getEventSourcesFor(kind).stream()
                .filter(WatchSource.class::isInstance)
                .findFirst()
                .map(it -> (WatchSource<?, ?>) it);
    }

    /** The SDK's cache with its indexes, for a kind that is not watched as {@link #children}. */
    public static <T extends HasMetadata> InformerEventSource<T, ?> informer(Context<?> context, Class<T> kind) {
        return (InformerEventSource<T, ?>) cache(context, kind);
    }

    private static <T extends HasMetadata> Function<T, Optional<String>> byOwnership(EventSourceContext<?> context) {
        String ownerKind = HasMetadata.getKind(context.getPrimaryResourceClass());
        return object -> Ownership.ownerName(object, ownerKind);
    }
}
