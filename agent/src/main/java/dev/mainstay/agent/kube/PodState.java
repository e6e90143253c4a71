package dev.mainstay.agent.kube;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What decides whether a Service leads to a pod, and at which address. */
public record PodState(@Nullable Status status) {
    /** A pod's status. */
    public record Status(@Nullable String podIP, @Nullable List<Condition> conditions) {}

    /** One of its conditions. */
    public record Condition(String type, String status) {}

    boolean isReadyAt(String address) {
        return status != null
                && address.equals(status.podIP)
                && status.conditions != null
                && status.conditions.contains(new Condition("Ready", "True"));
    }
}
