package dev.mainstay.rollback.evidence;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.mainstay.api.Durations;
import dev.mainstay.api.rollback.Evidence;
import dev.mainstay.api.rollback.Release;
import dev.mainstay.kit.time.Times;
import dev.mainstay.rollback.release.PodContainer;
import dev.mainstay.rollback.release.ReleasePods;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentStatus;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What the new release's pods show. A pod that is merely not ready shows nothing before its deadline: it may be starting slowly, be part of a
 * scale-up, or be on a node that is lost.
 */
final class PodSignals {
    static final Set<String> PULL_FAILURES =
            Set.of("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull");
    static final Set<String> CREATION_FAILURES = Set.of("CreateContainerConfigError", "CreateContainerError");

    /** The registry has answered, so that waiting will not help. */
    private static final Pattern NO_SUCH_IMAGE =
            Pattern.compile("InvalidImageName|code = NotFound|manifest unknown|: not found$");

    private final Observation seen;
    private final Release release;
    private final ReleasePods candidate;
    private final List<PodContainer> crashing;

    /** The release is as this observation has left it. */
    PodSignals(Observation seen, Release release) {
        this.seen = seen;
        this.release = release;
        this.candidate = seen.pods().candidate();
        String recoveredAt = release.baseline().recoveredAt();
        this.crashing = candidate.containers().stream()
                .filter(it -> it.crashing(seen.now().minus(seen.stableAfter())))
                .filter(it -> recoveredAt == null || it.crashedAfter(Instant.parse(recoveredAt)))
                .sorted(Comparator.comparingInt(PodContainer::crashes).reversed())
                .toList();
    }

    /** The containers that fail to start for one of these reasons, unless their like has started in another pod. */
    static List<PodContainer> stuck(ReleasePods candidate, Set<String> reasons) {
        List<PodContainer> all = candidate.containers();
        Set<String> started = all.stream()
                .filter(it -> it.running() || it.ready())
                .map(it -> it.status().getName())
                .collect(toSet());
        return all.stream()
                .filter(it ->
                        it.waitingFor(reasons) && !started.contains(it.status().getName()))
                .toList();
    }

    List<Evidence> evidence() {
        return List.of(
                crashLoop(),
                cannotStart(FailureSignal.ImagePull, PULL_FAILURES),
                cannotStart(FailureSignal.ContainerCreation, CREATION_FAILURES),
                new NeverReady(seen, release).evidence(),
                progressDeadline(),
                restarts(),
                outOfMemory());
    }

    private Evidence crashLoop() {
        int limit = seen.signals().maxRestartCount();
        return crashing.stream()
                .filter(it -> it.crashes() > limit)
                .findFirst()
                .map(it -> FailureSignal.CrashLoop.present(crash(it) + "; maxRestartCount is " + limit))
                .orElseGet(() ->
                        FailureSignal.CrashLoop.absent("no container is past maxRestartCount, which is " + limit));
    }

    private Evidence restarts() {
        boolean excused = candidate.containers().stream()
                .anyMatch(it -> it.crashing(seen.now().minus(seen.stableAfter())));
        return crashing.isEmpty()
                ? FailureSignal.Restarts.absent(
                        excused
                                ? "no container has crashed since the last good release recovered"
                                : "no container has crashed lately")
                : FailureSignal.Restarts.present(crash(crashing.getFirst()));
    }

    private Evidence outOfMemory() {
        return crashing.stream()
                .filter(it -> "OOMKilled".equals(it.lastCrash().orElseThrow().getReason()))
                .findFirst()
                .map(it -> FailureSignal.OutOfMemory.present(it + " was killed for its memory use"))
                .orElseGet(() -> FailureSignal.OutOfMemory.absent("no container was killed for its memory use"));
    }

    private Evidence cannotStart(FailureSignal signal, Set<String> reasons) {
        List<PodContainer> stuck = stuck(candidate, reasons);
        if (stuck.isEmpty()) {
            return signal.absent("no container is failing to start for this reason");
        }
        ContainerStateWaiting waiting = stuck.getFirst().waiting().orElseThrow();
        String said = waiting.getReason() + ": " + requireNonNullElse(waiting.getMessage(), "");
        String detail = stuck.getFirst() + ": " + Redactor.redact(said);
        Instant deadline = Instant.parse(requireNonNull(release.stuckSince()))
                .plus(Durations.parse(seen.signals().stuckAfter()));
        boolean hopeless =
                signal == FailureSignal.ImagePull && NO_SUCH_IMAGE.matcher(said).find();
        return hopeless || !seen.now().isBefore(deadline)
                ? signal.present(detail)
                : signal.absent("it counts if it lasts until " + Times.format(deadline) + ": " + detail);
    }

    private Evidence progressDeadline() {
        // The condition may be left over from the rollout before, so it must name one of this release's ReplicaSets.
        boolean exceeded = (seen.pods().workload().resource() instanceof Deployment deployment
                        ? Stream.ofNullable(deployment.getStatus())
                        : Stream.<DeploymentStatus>empty())
                .flatMap(status -> status.getConditions().stream())
                .filter(it -> "ProgressDeadlineExceeded".equals(it.getReason()))
                .anyMatch(it -> candidate.revisionNames().stream().anyMatch(String.valueOf(it.getMessage())::contains));
        long ready =
                candidate.pods().stream().filter(PodSignals::containersReady).count();
        // Pods that no node has taken are for NeverReady to judge, which knows whose fault that is.
        boolean started = candidate.pods().isEmpty() || !candidate.containers().isEmpty();
        String detail = ready + " of " + candidate.pods().size() + " pods are ready, and the deadline has "
                + (exceeded ? "passed" : "not passed");
        return exceeded && started && ready == 0 && release.baseline().recoveredAt() == null
                ? FailureSignal.ProgressDeadline.present(detail)
                : FailureSignal.ProgressDeadline.absent(detail);
    }

    /** Unlike the pod's Ready condition, this stays true when its node is lost. */
    static boolean containersReady(Pod pod) {
        List<PodContainer> containers = PodContainer.of(pod);
        return !containers.isEmpty() && containers.stream().allMatch(PodContainer::ready);
    }

    private static String crash(PodContainer container) {
        ContainerStateTerminated end = container.lastCrash().orElseThrow();
        return container + " has crashed " + (container.crashes() == 1 ? "once" : container.crashes() + " times")
                + ", last with exit code " + end.getExitCode() + " (" + end.getReason() + ")";
    }
}
