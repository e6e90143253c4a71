package dev.mainstay.kit.apply;

import dev.mainstay.kit.cache.CompressedObject;
import dev.mainstay.kit.cache.WatchSource;
import dev.mainstay.kit.cache.Watches;
import dev.mainstay.kit.objects.Ownership;
import dev.mainstay.kit.status.ApiErrors;
import dev.mainstay.kit.status.Events;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The objects that one resource owns, for one reconcile. A kind that has a {@link Watches#children} source is read from
 * that cache. Any other, such as one whose CRD may be missing, is read from the API server by {@link #find} and
 * {@link #fetchAll}.
 */
public final class Children {
    private final HasMetadata owner;
    private final KubernetesClient client;
    private final Applier applier;
    private final Function<Class<?>, Optional<WatchSource<?, ?>>> sources;
    private final Set<String> ignored = new TreeSet<>();
    private final Set<Class<?>> loaded = new HashSet<>();

    /** What this reconcile has read. A write is a compare-and-swap on that, however far the cache has moved since. */
    private final Map<String, HasMetadata> seen = new HashMap<>();

    /** Names are then most likely free, and not worth asking about. */
    private final boolean firstReconcile;

    public Children(
            CustomResource<?, ?> owner,
            KubernetesClient client,
            Function<Class<?>, Optional<WatchSource<?, ?>>> sources,
            Events events) {
        this.firstReconcile = owner.getStatus() == null;
        this.owner = owner;
        this.client = client;
        this.sources = sources;
        this.applier = new Applier(client, owner, events);
    }

    /** From the cache, in the owner's namespace. */
    public <T extends HasMetadata> Optional<T> get(Class<T> kind, String name) {
        requireSource(kind);
        return known(kind, name);
    }

    /** From the API server when the cache lacks it: for an object that must never be made twice. */
    public <T extends HasMetadata> Optional<T> find(Class<T> kind, String name) {
        return known(kind, name)
                .or(() -> Optional.ofNullable(client.resources(kind)
                                .inNamespace(owner.getMetadata().getNamespace())
                                .withName(name)
                                .get())
                        .filter(it -> Ownership.belongsTo(it, owner))
                        .map(this::note));
    }

    /** From the cache, by name. */
    public <T extends HasMetadata> List<T> list(Class<T> kind) {
        return requireSource(kind)
                .ownedBy(ResourceID.fromResource(owner))
                .sorted(Comparator.comparing(it -> it.getMetadata().getName()))
                .toList();
    }

    /** From the API server: those of the objects with this label that belong to the owner. */
    public <T extends HasMetadata> List<T> fetchAll(Class<T> kind, String namespace, String label, String value) {
        return client.resources(kind).inNamespace(namespace).withLabel(label, value).list().getItems().stream()
                .filter(it -> Ownership.belongsTo(it, owner))
                .map(this::note)
                .toList();
    }

    /** Applies a child that goes when its owner does. */
    public <T extends HasMetadata> T apply(T desired) {
        return converge(Ownership.own(desired, owner), List.of());
    }

    /**
     * The same, for a child that is costly to build. It is not built while neither it nor the inputs have changed.
     *
     * @param inputs immutable values: everything that the builder reads
     */
    public <T extends HasMetadata> T apply(Class<T> kind, String name, List<?> inputs, Supplier<T> builder) {
        List<?> all = List.of(owner.getMetadata().getUid(), inputs);
        return get(kind, name)
                .filter(live -> cacheEntry(live).filter(it -> it.intactFor(all)).isPresent())
                .orElseGet(() -> converge(Ownership.own(builder.get(), owner), all));
    }

    /** Applies a child that outlives its owner. */
    public <T extends HasMetadata> T retain(T desired) {
        return converge(Ownership.retain(desired, owner), List.of());
    }

    /**
     * Creates a retained child with fields that are meant for its first moment alone, and are never applied again. If
     * the name is taken it does nothing, and {@link #retain} finds out by whom.
     */
    public void createRetained(HasMetadata initial) {
        try {
            remember(client.resource(Ownership.retain(initial, owner)).create());
        } catch (KubernetesClientException e) {
            if (!ApiErrors.conflict(e)) {
                throw e;
            }
        }
    }

    /** Creates a child that goes when its owner does and is never updated, such as a Job. It fails if the name is taken. */
    public <T extends HasMetadata> T create(T child) {
        return remember(client.resource(Ownership.own(child, owner)).create());
    }

    /** Deletes a child from {@link #create}. Nothing is applied to those, so ignore-diff does not protect them. */
    public void discard(HasMetadata live) {
        if (!live.isMarkedForDeletion()) {
            client.resource(live).delete();
        }
    }

    /** Changes a few fields by compare-and-swap, outside of what is applied. */
    public <T extends HasMetadata> T patch(T live, Object mergePatch) {
        return remember(Applier.mergePatch(client, live, mergePatch));
    }

    /** Deletes this very object, and not a later one of the same name. */
    public void delete(HasMetadata live) {
        if (Applier.ignored(live)) {
            ignored.add(Applier.describe(live));
        } else if (!live.isMarkedForDeletion()) {
            client.resource(live)
                    .lockResourceVersion(live.getMetadata().getResourceVersion())
                    .delete();
        }
    }

    /** The children that this reconcile left alone because of their ignore-diff annotation, as Kind/name. */
    public List<String> ignored() {
        return List.copyOf(ignored);
    }

    private <T extends HasMetadata> T converge(T desired, List<?> inputs) {
        var request = new ApplyRequest<>(desired);
        Optional<T> live = read(kindOf(desired), ResourceID.fromResource(desired));
        Optional<CompressedObject<T>> intact =
                live.flatMap(this::cacheEntry).filter(it -> it.intactAs(request.digest()));
        if (intact.isPresent()) {
            intact.get().foundIntact(request.digest(), inputs);
            return live.orElseThrow();
        }
        Applier.Applied<T> applied = (live.isEmpty() && firstReconcile
                        ? applier.create(request)
                        : Optional.<Applier.Applied<T>>empty())
                .orElseGet(() -> applier.apply(request, live, /* reportDrift= */ true));
        if (applied.change() == Applier.Change.IGNORED) {
            ignored.add(Applier.describe(desired));
        }
        if (applied.written()) {
            remember(applied.object());
        }
        if (applied.change() != Applier.Change.IGNORED) {
            cacheEntry(applied.object()).ifPresent(it -> it.foundIntact(request.digest(), inputs));
        }
        return applied.object();
    }

    private <T extends HasMetadata> T remember(T written) {
        source(kindOf(written)).ifPresent(it -> it.written(written));
        return note(written);
    }

    /** The cache's entry, if it is of this very version. */
    private <T extends HasMetadata> Optional<CompressedObject<T>> cacheEntry(T object) {
        return source(kindOf(object))
                .flatMap(it -> it.compressed(ResourceID.fromResource(object)))
                .filter(it -> it.sameVersionAs(object));
    }

    @SuppressWarnings("unchecked")
    private <T extends HasMetadata> Optional<WatchSource<T, ?>> source(Class<T> kind) {
        Optional<WatchSource<T, ?>> source = sources.apply(kind).map(it -> (WatchSource<T, ?>) it);
        if (!loaded.contains(kind)) {
            source.ifPresent(it -> it.loadChildrenOf(owner));
            loaded.add(kind);
        }
        return source;
    }

    private <T extends HasMetadata> WatchSource<T, ?> requireSource(Class<T> kind) {
        return source(kind)
                .orElseThrow(() -> new IllegalStateException("the controller does not watch " + kind.getSimpleName()));
    }

    private <T extends HasMetadata> Optional<T> known(Class<T> kind, String name) {
        return read(kind, Watches.near(owner, kind, name)).filter(it -> Ownership.belongsTo(it, owner));
    }

    private <T extends HasMetadata> Optional<T> read(Class<T> kind, ResourceID id) {
        return Optional.ofNullable(seen.get(key(kind, id)))
                .map(kind::cast)
                .or(() -> source(kind).flatMap(it -> it.get(id)).map(this::note));
    }

    private <T extends HasMetadata> T note(T object) {
        seen.put(key(object.getClass(), ResourceID.fromResource(object)), object);
        return object;
    }

    private static String key(Class<?> kind, ResourceID id) {
        return kind.getName() + id;
    }

    @SuppressWarnings("unchecked")
    static <T extends HasMetadata> Class<T> kindOf(T object) {
        return (Class<T>) object.getClass();
    }
}
