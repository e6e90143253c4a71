package dev.mainstay.platform.rollout;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.mainstay.api.Names;
import dev.mainstay.api.platform.JobRecord;
import dev.mainstay.api.platform.Platform;
import dev.mainstay.kit.objects.Json;
import dev.mainstay.kit.objects.Ownership;
import dev.mainstay.platform.object.Kind;
import dev.mainstay.platform.object.ObjectKey;
import dev.mainstay.platform.object.PlatformLabels;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The rendered objects that exist already and are not the Platform's, and what taking them over would change.
 *
 * @param conflicts those that may not be taken over, and why
 * @param finishedJobs the Jobs that count as having run
 * @param pendingJobs the Jobs that will run afterwards
 * @param cacheBehind whether the cache has yet to show an object that was taken over
 */
public record Adoption(
        List<Candidate> candidates,
        Map<ObjectKey, String> conflicts,
        List<JobRecord> finishedJobs,
        List<ObjectKey> pendingJobs,
        boolean cacheBehind) {
    public static final Adoption NONE = new Adoption(List.of(), Map.of(), List.of(), List.of(), false);

    /** What an Operation's evidence can hold. */
    private static final int EVIDENCE_LIMIT = 60;

    private static final int LINE_LIMIT = 2000;

    /** An object that can be taken over. */
    public record Candidate(DesiredObject desired, ObjectNode live, List<String> differences) {
        public ObjectKey key() {
            return desired.manifest().key();
        }

        /** The object may be a Secret. */
        @Override
        public String toString() {
            return key().toString();
        }
    }

    /** Whether the components must wait. */
    public boolean pending() {
        return !candidates.isEmpty() || !conflicts.isEmpty() || cacheBehind;
    }

    /** Changes whenever an approver would be shown something else. */
    public String digest() {
        return Json.digest(List.of(
                candidates.stream()
                        .map(it -> List.of(
                                it.live().at("/metadata/uid").asText(),
                                it.desired().revision(),
                                it.differences()))
                        .toList(),
                pendingJobs));
    }

    public List<String> evidence() {
        var lines = new ArrayList<String>();
        pendingJobs.forEach(job -> lines.add(job + " will run"));
        candidates.stream()
                .filter(it -> !it.differences().isEmpty())
                .forEach(it -> lines.add(it.key() + " changes: " + String.join("; ", it.differences())));
        finishedJobs.forEach(job -> lines.add("Job/" + job.name() + " counts as having run"));
        String unchanged = candidates.stream()
                .filter(it -> it.differences().isEmpty())
                .map(it -> it.key().toString())
                .collect(joining(", "));
        if (!unchanged.isEmpty()) {
            lines.add("Taken over as they are: " + unchanged);
        }
        var shown = new ArrayList<>(lines.stream()
                .limit(EVIDENCE_LIMIT)
                .map(it -> it.length() > LINE_LIMIT ? it.substring(0, LINE_LIMIT) + "..." : it)
                .toList());
        if (!shown.equals(lines)) {
            shown.add("This list is cut short. `mainstay platform plan` shows all of it");
        }
        candidates.stream()
                .map(it -> helmRelease(it.live()))
                .filter(it -> !it.isEmpty())
                .findFirst()
                .ifPresent(release -> shown.add(
                        "`helm uninstall` may delete these objects. To have Helm forget them: kubectl delete secret -l owner=helm,name="
                                + release));
        return shown;
    }

    /** Makes the objects the Platform's by their metadata alone. Their specs are then applied in dependency order. */
    public void takeOver(Platform platform, JobLog log, DirectClient client) {
        // First, or a Job that has run would run again if the operator stopped in between.
        finishedJobs.forEach(log::save);
        candidates.forEach(it -> client.patch(it.live(), metadataPatch(platform, it)));
    }

    static String helmRelease(JsonNode live) {
        return PlatformLabels.annotation(live, "meta.helm.sh/release-name");
    }

    private static ObjectNode metadataPatch(Platform platform, Candidate candidate) {
        DesiredObject desired = candidate.desired();
        var marked = new GenericKubernetesResource();
        marked.setMetadata(new ObjectMeta());
        // An object that holds data, or has no namespace, gets no owner reference.
        if (Kind.holdsData(desired.manifest().body())
                || !candidate.live().path("metadata").has("namespace")) {
            Ownership.retain(marked, platform);
        } else {
            Ownership.own(marked, platform);
        }

        ObjectNode patch = JsonNodeFactory.instance.objectNode();
        ObjectNode metadata = patch.putObject("metadata");
        metadata.putObject("labels")
                .put(Names.MANAGED_BY, Names.MAINSTAY)
                .put(PlatformLabels.PLATFORM, platform.getMetadata().getName())
                .put(PlatformLabels.NAMESPACE, platform.getMetadata().getNamespace())
                .put(PlatformLabels.COMPONENT, desired.stage().name());
        // A digest from an earlier Platform would make the fields that are taken over pass for applied ones.
        metadata.set(
                "annotations", Json.tree(marked.getMetadata().getAnnotations()).putNull(Names.APPLIED_DIGEST));
        PlatformLabels.annotate(
                patch, PlatformLabels.LEVEL, Integer.toString(desired.stage().level()));
        if (!desired.configuration().isEmpty()) {
            PlatformLabels.annotate(patch, PlatformLabels.ADOPTED_CONFIGURATION, desired.configuration());
        }
        ArrayNode owners = metadata.putArray("ownerReferences");
        candidate.live().at("/metadata/ownerReferences").forEach(owners::add);
        marked.getMetadata().getOwnerReferences().forEach(it -> owners.add(Json.tree(it)));
        metadata.set(
                "managedFields",
                DeployerFields.takenOver(candidate.live(), desired.manifest().body()));
        return patch;
    }
}
