package dev.mainstay.rollback.route;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.mainstay.api.Names;
import dev.mainstay.api.rollback.Hold;
import dev.mainstay.api.rollback.RollbackPolicy;
import dev.mainstay.api.rollback.RollbackPolicySpec;
import dev.mainstay.kit.OperatorSettings;
import dev.mainstay.kit.objects.Json;
import dev.mainstay.kit.objects.KubernetesNames;
import dev.mainstay.rollback.release.TargetWorkload;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** Finds a workload's route. Argo CD's and Flux's objects are read when needed and never watched: their CRDs may be missing. */
public final class DeliveryRoutes {
    private static final String ARGO_NAMESPACE = "argocd.namespace";
    private static final String ARGO_DESTINATION = "argocd.destination";
    public static final Map<String, String> SETTINGS = Map.of(
            ARGO_NAMESPACE, "The namespace of an Argo CD Application that is named without one. The default is argocd.",
            ARGO_DESTINATION, "This cluster's name or server in Applications, if it is not Argo CD's in-cluster.");

    private static final Set<String> IN_CLUSTER = Set.of("in-cluster", "https://kubernetes.default.svc");

    private final KubernetesClient client;
    private final OperatorSettings settings;

    public DeliveryRoutes(KubernetesClient client, OperatorSettings settings) {
        this.client = client;
        this.settings = settings;
    }

    public DeliveryRoute of(RollbackPolicySpec spec, TargetWorkload workload) {
        Optional<String> named = Optional.ofNullable(spec.argoApplication())
                .or(() ->
                        Optional.ofNullable(workload.metadata().getAnnotations().get(RollbackPolicy.IRIS_ANNOTATION)));
        if (named.isPresent()) {
            return argo(named.get(), workload);
        }
        // An Application that only a mark points to may live in another cluster, or not be one at all.
        return GitOpsTracking.argoApplication(workload)
                .or(() -> GitOpsTracking.instanceLabel(workload))
                .map(name -> argo(name, workload))
                .filter(DeliveryRoute.Argo.class::isInstance)
                .or(() -> GitOpsTracking.flux(workload).map(it -> flux(it.kind(), it.namespace(), it.name())))
                .orElseGet(DeliveryRoute.Direct::new);
    }

    /** The object that a hold is on, whatever the policy names by now. */
    public DeliveryRoute of(Hold hold) {
        return hold.kind() == Hold.Kind.Application
                ? read(hold.kind(), hold.namespace(), hold.name())
                        .<DeliveryRoute>map(it -> new DeliveryRoute.Argo(new Application(it)))
                        .orElseGet(DeliveryRoute.Direct::new)
                : flux(hold.kind(), hold.namespace(), hold.name());
    }

    /** Fails with a conflict if the Application has changed since it was read. */
    void patch(Application application, ObjectNode mergePatch) {
        mergePatch
                .withObject("/metadata")
                .set("resourceVersion", application.json().at("/metadata/resourceVersion"));
        resource(Hold.Kind.Application, application.namespace(), application.name())
                .patch(
                        new PatchContext.Builder()
                                .withPatchType(PatchType.JSON_MERGE)
                                .withFieldManager(Names.MAINSTAY)
                                .build(),
                        mergePatch.toString());
    }

    private DeliveryRoute argo(String reference, TargetWorkload workload) {
        String id = qualified(reference);
        String subject = "Argo CD's Application " + id;
        Optional<Application> found = readIfAllowed(
                        Hold.Kind.Application, id.substring(0, id.indexOf('/')), id.substring(id.indexOf('/') + 1))
                .map(Application::new);
        if (found.isEmpty()) {
            return new DeliveryRoute.Closed(subject
                    + " does not exist, or the operator may not read it. See the setting " + ARGO_NAMESPACE + ".");
        }
        Application application = found.get();
        if (!application.lists(workload)) {
            return new DeliveryRoute.Closed(
                    subject + " does not list this " + workload.kind() + " among its resources.");
        }
        if (!IN_CLUSTER.contains(application.destination())
                && settings.get(ARGO_DESTINATION)
                        .map(String::strip)
                        .filter(application.destination()::equals)
                        .isEmpty()) {
            return new DeliveryRoute.Closed(
                    subject + " deploys to another cluster. If it is this one, set " + ARGO_DESTINATION + ".");
        }
        return GitOpsTracking.argoApplication(workload)
                .map(this::qualified)
                .filter(tracker -> !tracker.equals(id))
                .<DeliveryRoute>map(tracker -> new DeliveryRoute.Closed(
                        "the " + workload.kind() + " is tracked by " + tracker + ", and not by " + subject + "."))
                .orElse(new DeliveryRoute.Argo(application));
    }

    private String qualified(String reference) {
        return reference.contains("/")
                ? reference
                : settings.get(ARGO_NAMESPACE).orElse("argocd").strip() + "/" + reference;
    }

    private DeliveryRoute flux(Hold.Kind kind, String namespace, String name) {
        Optional<JsonNode> found = readIfAllowed(kind, namespace, name);
        return new DeliveryRoute.Flux(
                kind,
                namespace,
                name,
                found.map(it -> (it.at("/status/lastAttemptedRevision").asText() + " "
                                        + it.at("/status/lastAttemptedConfigDigest")
                                                .asText())
                                .strip())
                        .filter(it -> !it.isEmpty()),
                found.map(it -> fluxInputs(it, reference -> substitutions(namespace, reference))));
    }

    /** A fix may come through patches, images or substitutions, none of which changes the source's revision. */
    static String fluxInputs(JsonNode object, Function<JsonNode, String> substitutions) {
        ObjectNode spec = Json.tree(object)
                .withObjectProperty("spec")
                .deepCopy()
                .without(List.of("suspend", "interval", "retryInterval", "timeout"));
        return Json.digest(List.of(
                spec,
                spec.at("/postBuild/substituteFrom")
                        .valueStream()
                        .map(substitutions)
                        .toList()));
    }

    /** The version of a ConfigMap or a Secret that a Kustomization takes variables from. */
    private String substitutions(String namespace, JsonNode reference) {
        Class<? extends HasMetadata> kind =
                reference.path("kind").asText().equals("Secret") ? Secret.class : ConfigMap.class;
        return ifAllowed(() -> Optional.of(reference.path("name").asText())
                        .filter(KubernetesNames::valid)
                        .map(name -> client.resources(kind)
                                .inNamespace(namespace)
                                .withName(name)
                                .get())
                        .map(it -> it.getMetadata().getResourceVersion()))
                .orElse("");
    }

    private Optional<JsonNode> readIfAllowed(Hold.Kind kind, String namespace, String name) {
        return ifAllowed(() -> read(kind, namespace, name));
    }

    private static <T> Optional<T> ifAllowed(Supplier<Optional<T>> read) {
        try {
            return read.get();
        } catch (KubernetesClientException e) {
            if (e.getCode() == HttpURLConnection.HTTP_FORBIDDEN) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private Optional<JsonNode> read(Hold.Kind kind, String namespace, String name) {
        return KubernetesNames.valid(namespace) && KubernetesNames.valid(name)
                ? Optional.ofNullable(resource(kind, namespace, name).get()).map(Json::tree)
                : Optional.empty();
    }

    private Resource<GenericKubernetesResource> resource(Hold.Kind kind, String namespace, String name) {
        var definition =
                new ResourceDefinitionContext.Builder().withKind(kind.name()).withNamespaced(true);
        return client.genericKubernetesResources((switch (kind) {
                            case Application ->
                                definition
                                        .withGroup("argoproj.io")
                                        .withVersion("v1alpha1")
                                        .withPlural("applications");
                            case Kustomization ->
                                definition
                                        .withGroup("kustomize.toolkit.fluxcd.io")
                                        .withVersion("v1")
                                        .withPlural("kustomizations");
                            case HelmRelease ->
                                definition
                                        .withGroup("helm.toolkit.fluxcd.io")
                                        .withVersion("v2")
                                        .withPlural("helmreleases");
                        })
                        .build())
                .inNamespace(namespace)
                .withName(name);
    }
}
