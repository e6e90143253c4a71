package dev.mainstay.kit.status;

import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import java.util.Optional;
import java.util.regex.Pattern;

/** What the kubelet says of a container. */
public final class ContainerStates {
    private static final Pattern KUBELET_IS_BEHIND = Pattern.compile("failed to sync (configmap|secret) cache");

    private ContainerStates() {}

    /**
     * Why the container waits. Empty too while a busy kubelet has not heard from the API server in time: it reports that as
     * a CreateContainerConfigError, although nothing is wrong with the pod.
     */
    public static Optional<ContainerStateWaiting> waiting(ContainerStatus status) {
        return Optional.ofNullable(status.getState())
                .map(ContainerState::getWaiting)
                .filter(it -> !KUBELET_IS_BEHIND
                        .matcher(String.valueOf(it.getMessage()))
                        .find());
    }
}
