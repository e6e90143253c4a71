package dev.mainstay.api.operation;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import dev.mainstay.api.Names;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crd.generator.annotation.AdditionalSelectableField;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.Optional;

/** One disruptive action: its request, approval, evidence and outcome. */
@Group(Names.GROUP)
@Version(Names.VERSION)
@ShortNames("op")
@Categories("mainstay")
@JsonClassDescription("One disruptive action: its request, approval, evidence and outcome.")
@AdditionalPrinterColumn(name = "Target", jsonPath = ".spec.targetRef.name")
@AdditionalPrinterColumn(name = "Type", jsonPath = ".spec.type")
@AdditionalPrinterColumn(name = "Phase", jsonPath = ".status.phase")
@AdditionalPrinterColumn(name = "Message", jsonPath = ".status.message", priority = 1)
@AdditionalPrinterColumn(
        name = "Age",
        jsonPath = ".metadata.creationTimestamp",
        type = AdditionalPrinterColumn.Type.DATE)
@AdditionalSelectableField(jsonPath = ".status.phase")
@AdditionalSelectableField(jsonPath = ".spec.type")
@AdditionalSelectableField(jsonPath = ".spec.targetRef.name")
public final class Operation extends CustomResource<OperationSpec, OperationStatus> implements Namespaced {
    private static final long serialVersionUID = 1;

    public String name() {
        return getMetadata().getName();
    }

    public String type() {
        return getSpec().type();
    }

    public boolean is(OperationType type) {
        return type.name().equals(type());
    }

    /** For an Operation that has come to the guard, which one of an unknown type never does. */
    public OperationType knownType() {
        return OperationType.valueOf(type());
    }

    /** Whether its target is not Ready while it runs. A type of a newer release counts as disruptive. */
    public boolean disruptive() {
        return OperationType.named(type())
                .filter(it -> it.exclusivity() == OperationType.Exclusivity.BACKGROUND)
                .isEmpty();
    }

    public Optional<String> parameter(String name) {
        return Optional.ofNullable(getSpec().parameters().get(name));
    }

    /** Whether the parameter is given as true. */
    public boolean flag(String name) {
        return "true".equals(getSpec().parameters().get(name));
    }

    /** A note that the Operation's runner saved in an earlier step. */
    public Optional<String> state(String key) {
        return Optional.ofNullable(getStatus()).map(status -> status.state().get(key));
    }

    /** Empty until a controller has looked at it. */
    public Optional<Phase> phase() {
        return Optional.ofNullable(getStatus()).map(OperationStatus::phase);
    }

    public boolean running() {
        return phase().filter(Phase.Running::equals).isPresent();
    }

    public boolean finished() {
        return phase().filter(Phase::finished).isPresent();
    }
}
