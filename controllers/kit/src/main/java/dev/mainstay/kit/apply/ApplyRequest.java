package dev.mainstay.kit.apply;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.mainstay.api.Names;
import dev.mainstay.kit.objects.Json;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;

/** A desired object as it is applied: without status, and annotated with its digest. */
final class ApplyRequest<T extends HasMetadata> {
    private static final PatchContext APPLY = new PatchContext.Builder()
            .withPatchType(PatchType.SERVER_SIDE_APPLY)
            .withFieldManager(Names.MAINSTAY)
            .withForce(true)
            .build();

    private final T desired;
    private final ObjectNode body;
    private final String digest;

    ApplyRequest(T desired) {
        this.desired = desired;
        this.body = Json.tree(desired);
        body.remove("status");
        this.digest = Json.digest(body);
        body.withObject("/metadata/annotations").put(Names.APPLIED_DIGEST, digest);
    }

    T desired() {
        return desired;
    }

    ObjectNode body() {
        return body;
    }

    String digest() {
        return digest;
    }

    /** Fails with a conflict if the object has changed since it was read. */
    T sendOver(KubernetesClient client, T live) {
        return send(client, live.getMetadata().getResourceVersion());
    }

    /** Fails with a conflict if the object exists in another version. */
    T send(KubernetesClient client, String version) {
        body.withObject("/metadata").put("resourceVersion", version);
        return Applier.patch(client, desired, APPLY, body);
    }
}
