package dev.mainstay.kit.apply;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.mainstay.api.Names;
import dev.mainstay.kit.objects.Json;
import dev.mainstay.kit.objects.Ownership;
import dev.mainstay.kit.status.ApiErrors;
import dev.mainstay.kit.status.Events;
import dev.mainstay.kit.status.Stall;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ManagedFieldsEntry;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Brings an owner's objects to their desired state by server-side apply, and writes nothing to one that is there already.
 * Drift that it reverts is reported as an Event on the owner.
 */
public final class Applier {
    private final KubernetesClient client;
    private final HasMetadata owner;
    private final Events events;

    public Applier(KubernetesClient client, HasMetadata owner, Events events) {
        this.client = client;
        this.owner = owner;
        this.events = events;
    }

    /** What had to be done. */
    public enum Change {
        NONE,
        CREATED,
        UPDATED,
        /** Somebody had changed the object, and that was undone. */
        REVERTED,
        /** It carries the ignore-diff annotation. */
        IGNORED
    }

    /** The object as it now is. */
    public record Applied<T extends HasMetadata>(T object, Change change) {
        public boolean written() {
            return change != Change.NONE && change != Change.IGNORED;
        }
    }

    /**
     * Applies an object that was marked through {@link Ownership}.
     *
     * @param cached the cache's copy; without one, the API server is asked
     * @throws Stall if the name is taken by an object that does not belong to the owner
     */
    public <T extends HasMetadata> Applied<T> apply(T desired, Optional<T> cached) {
        return apply(new ApplyRequest<>(desired), cached, true);
    }

    /** The same for an object that Mainstay itself has changed since, so that the difference is not reported as drift. */
    public <T extends HasMetadata> Applied<T> restore(T desired, T live) {
        return apply(new ApplyRequest<>(desired), Optional.of(live), false);
    }

    /**
     * Creates a marked object in one request, without asking first whether the name is free.
     *
     * @return empty if it is not
     */
    public <T extends HasMetadata> Optional<Applied<T>> create(T desired) {
        return create(new ApplyRequest<>(desired));
    }

    <T extends HasMetadata> Optional<Applied<T>> create(ApplyRequest<T> request) {
        try {
            // An apply that names a version creates an object that is missing, and conflicts with one that exists.
            return Optional.of(new Applied<>(request.send(client, "1"), Change.CREATED));
        } catch (KubernetesClientException e) {
            if (ApiErrors.conflict(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    <T extends HasMetadata> Applied<T> apply(ApplyRequest<T> request, Optional<T> cached, boolean reportDrift) {
        T live = cached.orElseGet(() -> client.resource(request.desired()).get());
        if (live == null) {
            return new Applied<>(request.send(client, "1"), Change.CREATED);
        }
        if (!Ownership.belongsTo(live, owner)) {
            throw new Stall(
                    "NameTaken",
                    describe(live) + " exists and was not made for this " + owner.getKind()
                            + ". Delete it, or choose another name.");
        }
        if (Ownership.leftByPredecessor(live, owner)) {
            // Adopting it would race with the garbage collector, and keep some of the old children but not others.
            throw Stall.briefly(
                    "AwaitingCleanup",
                    describe(live) + " belonged to a deleted " + owner.getKind()
                            + " of this name, and is being removed");
        }
        if (ignored(live)) {
            return new Applied<>(live, Change.IGNORED);
        }
        boolean current =
                request.digest().equals(live.getMetadata().getAnnotations().get(Names.APPLIED_DIGEST));
        List<String> lost = current ? Drift.lostFields(request.body(), live) : List.of();
        List<String> editors = Drift.handEdits(live).stream()
                .map(ManagedFieldsEntry::getManager)
                .toList();
        if (current && lost.isEmpty() && editors.isEmpty()) {
            return new Applied<>(live, Change.NONE);
        }
        // The version guards against an ignore-diff annotation that the cache has not seen yet.
        T written = editors.isEmpty() ? request.sendOver(client, live) : claimHandEdits(live);
        // After the first write, since the next reconcile finishes the revert without knowing that it is one.
        if (current && reportDrift) {
            events.warning(
                    "DriftReverted",
                    "Restored " + describe(live) + ": " + (lost.isEmpty() ? "added fields" : String.join(", ", lost))
                            + (editors.isEmpty() ? "" : ", by " + String.join(" and ", editors)));
        }
        return new Applied<>(
                editors.isEmpty() ? written : request.sendOver(client, written),
                current ? Change.REVERTED : Change.UPDATED);
    }

    /** The digest goes too. Otherwise the claimed fields would pass for applied ones if the apply that follows failed. */
    private <T extends HasMetadata> T claimHandEdits(T live) {
        ObjectNode patch = Json.tree(Map.of("metadata", Map.of("managedFields", Drift.claimHandEdits(live))));
        patch.withObject("/metadata/annotations").putNull(Names.APPLIED_DIGEST);
        return mergePatch(client, live, patch);
    }

    /** A JSON merge patch that fails with a conflict if the object has changed since it was read. */
    public static <T extends HasMetadata> T mergePatch(KubernetesClient client, T live, Object patch) {
        ObjectNode body = Json.tree(patch);
        body.withObject("/metadata").put("resourceVersion", live.getMetadata().getResourceVersion());
        PatchContext merge = new PatchContext.Builder()
                .withPatchType(PatchType.JSON_MERGE)
                .withFieldManager(Names.MAINSTAY)
                .build();
        return patch(client, live, merge, body);
    }

    static <T extends HasMetadata> T patch(KubernetesClient client, T object, PatchContext how, ObjectNode body) {
        // The client would copy the whole object, only to read its name.
        T target = object instanceof GenericKubernetesResource
                ? object
                : Json.stub(Children.kindOf(object), ResourceID.fromResource(object));
        return client.resource(target).patch(how, body.toString());
    }

    public static boolean ignored(HasMetadata object) {
        return "true".equals(object.getMetadata().getAnnotations().get(Names.IGNORE_DIFF));
    }

    public static String describe(HasMetadata object) {
        return object.getKind() + "/" + object.getMetadata().getName();
    }
}
