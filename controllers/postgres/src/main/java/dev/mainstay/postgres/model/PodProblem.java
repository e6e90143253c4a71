package dev.mainstay.postgres.model;

import dev.mainstay.kit.status.ContainerStates;
import dev.mainstay.kit.status.Health;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What Kubernetes says about a pod that does not run. */
public final class PodProblem {
    /** A new pod is often unschedulable for a moment, until its claim is bound. */
    private static final Duration PATIENCE = Duration.ofSeconds(15);

    private static final Set<String> IMAGE_REASONS =
            Set.of("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull");
    private static final Set<String> START_REASONS =
            Set.of("CrashLoopBackOff", "CreateContainerConfigError", "CreateContainerError", "RunContainerError");

    private PodProblem() {}

    public static Optional<Health> of(Pod pod, Instant now) {
        PodStatus status = pod.getStatus();
        return status.getConditions().stream()
                .filter(it -> "PodScheduled".equals(it.getType()) && "False".equals(it.getStatus()))
                .findFirst()
                .map(it -> since(pod, "Unschedulable", "it cannot be scheduled: " + it.getMessage(), now))
                .or(() -> Stream.concat(
                                status.getInitContainerStatuses().stream(), status.getContainerStatuses().stream())
                        .flatMap(container -> of(container).stream())
                        .findFirst());
    }

    /** Stalled once the object is no longer new. */
    public static Health since(HasMetadata object, String reason, String message, Instant now) {
        boolean young = Instant.parse(object.getMetadata().getCreationTimestamp())
                .plus(PATIENCE)
                .isAfter(now);
        return young ? Health.reconciling(reason, message) : Health.stalled(reason, message);
    }

    /** The last line that a container printed, or else Kubernetes' reason for its end. */
    public static String lastWords(ContainerStateTerminated ended) {
        return ended.getMessage() == null || ended.getMessage().isBlank()
                ? ended.getReason()
                : ended.getMessage().strip().lines().toList().getLast();
    }

    private static Optional<Health> of(ContainerStatus container) {
        Optional<ContainerStateWaiting> waiting = ContainerStates.waiting(container);
        String reason = waiting.map(ContainerStateWaiting::getReason).orElse("");
        if (IMAGE_REASONS.contains(reason)) {
            // The kubelet alternates between two reasons and their messages, and status should hold still.
            return Optional.of(Health.stalled(
                    "ImagePullFailed",
                    "the image " + container.getImage()
                            + " cannot be pulled; check its name, and the pull secrets in podTemplate"));
        }
        if (!START_REASONS.contains(reason)) {
            return Optional.empty();
        }
        String lastWords = Optional.ofNullable(container.getLastState())
                .map(ContainerState::getTerminated)
                .map(PodProblem::lastWords)
                .orElseGet(() -> String.valueOf(waiting.orElseThrow().getMessage()));
        return Optional.of(Health.stalled(
                "ContainerFailing", "the container " + container.getName() + " keeps failing: " + lastWords));
    }
}
