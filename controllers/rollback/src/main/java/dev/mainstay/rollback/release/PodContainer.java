package dev.mainstay.rollback.release;

import static java.util.Objects.requireNonNullElse;

import dev.mainstay.kit.status.ContainerStates;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateRunning;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** One container of one pod, as its kubelet last reported it. */
public record PodContainer(Pod pod, ContainerStatus status, boolean init) {
    /** The kubelet's words for a container that went down with its node. */
    private static final Set<String> LOST = Set.of("Unknown", "ContainerStatusUnknown");

    public static List<PodContainer> of(Pod pod) {
        return Stream.concat(
                        pod.getStatus().getInitContainerStatuses().stream().map(it -> new PodContainer(pod, it, true)),
                        pod.getStatus().getContainerStatuses().stream().map(it -> new PodContainer(pod, it, false)))
                .toList();
    }

    /** It is running, and its startup probe has neither passed nor given up yet. */
    public boolean startingUp() {
        return running()
                && Boolean.FALSE.equals(status.getStarted())
                && lastCrash().isEmpty();
    }

    public Optional<Instant> runningSince() {
        return state().map(ContainerState::getRunning)
                .map(ContainerStateRunning::getStartedAt)
                .map(Instant::parse);
    }

    public boolean ready() {
        return Boolean.TRUE.equals(status.getReady());
    }

    public boolean running() {
        return state().map(ContainerState::getRunning).isPresent();
    }

    public Optional<ContainerStateWaiting> waiting() {
        return ContainerStates.waiting(status);
    }

    public boolean waitingFor(Set<String> reasons) {
        return waiting()
                .map(ContainerStateWaiting::getReason)
                .filter(reasons::contains)
                .isPresent();
    }

    public int restarts() {
        return requireNonNullElse(status.getRestartCount(), 0);
    }

    /** One more than its restarts while it lies dead. */
    public int crashes() {
        return lastCrash().isEmpty() ? 0 : restarts() + (running() || completed() ? 0 : 1);
    }

    /** How it last ended by its own fault. */
    public Optional<ContainerStateTerminated> lastCrash() {
        return state().map(ContainerState::getTerminated)
                .filter(_ -> !completed())
                .or(() -> Optional.ofNullable(status.getLastState()).map(ContainerState::getTerminated))
                .filter(end -> !LOST.contains(String.valueOf(end.getReason())))
                .filter(end -> !init || end.getExitCode() != 0 || waitingFor(Set.of("CrashLoopBackOff")));
    }

    public boolean crashedAfter(Instant time) {
        return lastCrash()
                .map(ContainerStateTerminated::getFinishedAt)
                .map(Instant::parse)
                .filter(time::isBefore)
                .isPresent();
    }

    /** It has crashed, and has not recovered, or only lately. */
    public boolean crashing(Instant calmSince) {
        return lastCrash().isPresent() && !completed() && (!ready() || crashedAfter(calmSince));
    }

    private boolean completed() {
        return init
                && state().map(ContainerState::getTerminated)
                        .filter(end -> end.getExitCode() == 0)
                        .isPresent();
    }

    private Optional<ContainerState> state() {
        return Optional.ofNullable(status.getState());
    }

    @Override
    public String toString() {
        return (init ? "init container " : "container ") + status.getName() + " of pod "
                + pod.getMetadata().getName();
    }
}
