package dev.mainstay.telemetry.injection;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.mainstay.kit.status.ContainerStates;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What a pod shows of its injection. */
final class Pods {
    private static final String AGENT_CONTAINER = "opentelemetry-auto-instrumentation-";

    /** One crash is common in an application that starts before something that it needs. */
    private static final int CRASHES = 2;

    private static final Set<String> CANNOT_START =
            Set.of("ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "CreateContainerConfigError");

    private Pods() {}

    /** A container that does not run, and the words for it. */
    record Fault(String container, String description) {}

    /** The webhook fails open, so only its init containers prove that it has acted. */
    static boolean injected(Pod pod) {
        Set<String> present = pod.getSpec().getInitContainers().stream()
                .map(Container::getName)
                .collect(toSet());
        return marker(pod)
                .filter(marker -> marker.languages().stream().allMatch(it -> present.contains(AGENT_CONTAINER + it)))
                .isPresent();
    }

    static Optional<InjectionMarker> marker(Pod pod) {
        return InjectionMarker.in(pod.getMetadata().getAnnotations());
    }

    static boolean ended(Pod pod) {
        return pod.getStatus() != null
                && ("Failed".equals(pod.getStatus().getPhase())
                        || "Succeeded".equals(pod.getStatus().getPhase()));
    }

    static int restarts(Pod pod) {
        return statuses(pod).mapToInt(Pods::restarts).sum();
    }

    static Optional<Fault> fault(Pod pod) {
        return statuses(pod)
                .flatMap(status -> trouble(status)
                        .map(what -> new Fault(
                                status.getName(),
                                "the container " + status.getName() + " of "
                                        + pod.getMetadata().getName() + " " + what))
                        .stream())
                .findFirst();
    }

    private static Optional<String> trouble(ContainerStatus status) {
        if (restarts(status) >= CRASHES) {
            String exit = Optional.ofNullable(status.getLastState())
                    .map(ContainerState::getTerminated)
                    .map(it -> ", last with exit code " + it.getExitCode() + " (" + it.getReason() + ")")
                    .orElse("");
            return Optional.of("ended " + restarts(status) + " times" + exit);
        }
        return ContainerStates.waiting(status)
                .map(ContainerStateWaiting::getReason)
                .filter(CANNOT_START::contains)
                .map(reason -> "cannot start: " + reason);
    }

    private static int restarts(ContainerStatus status) {
        return requireNonNullElse(status.getRestartCount(), 0);
    }

    private static Stream<ContainerStatus> statuses(Pod pod) {
        return pod.getStatus() == null
                ? Stream.empty()
                : Stream.concat(
                        pod.getStatus().getInitContainerStatuses().stream(),
                        pod.getStatus().getContainerStatuses().stream());
    }
}
