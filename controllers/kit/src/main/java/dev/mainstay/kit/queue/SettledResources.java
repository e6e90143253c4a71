package dev.mainstay.kit.queue;

import dev.mainstay.api.ObservedStatus;
import io.fabric8.kubernetes.client.CustomResource;
import io.javaoperatorsdk.operator.processing.event.Event;
import io.javaoperatorsdk.operator.processing.event.EventHandler;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.ResourceAction;
import io.javaoperatorsdk.operator.processing.event.source.controller.ResourceEvent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Stands between a controller's event sources and its queue. When the operator starts, it holds back the resources that look
 * settled, and lets them in a few at a time or when there is news of them. So nothing waits behind the first reconcile of a
 * whole fleet.
 */
public final class SettledResources implements EventHandler {
    private static final long WAIT_MILLIS = 10;

    /** So that each has its turn, and its backups their schedule, even if those before it are reconciled without a pause. */
    private static final int MOST_WAITS = 100;

    private final EventHandler queue;
    private final Predicate<ResourceID> reconciling;
    private final SequencedMap<ResourceID, Event> held = new LinkedHashMap<>();
    private boolean released;

    /** A resource is {@code reconciling} from the moment when it is queued. */
    public SettledResources(EventHandler queue, Predicate<ResourceID> reconciling) {
        this.queue = queue;
        this.reconciling = reconciling;
    }

    /** The queue calls this while it holds its own lock, so it must never be called while this holds one. */
    @Override
    public void handleEvent(Event event) {
        due(event).forEach(queue::handleEvent);
    }

    /**
     * Returns once each has been queued. The pace is that at which they finish: any fixed one is too fast for an operator that
     * is short of CPU, whose calls to the agents would pile up and time out.
     */
    public void release(int atOnce) throws InterruptedException {
        var unfinished = new ArrayList<ResourceID>();
        for (Event next = takeOldest(); next != null; next = takeOldest()) {
            queue.handleEvent(next);
            unfinished.add(next.getRelatedCustomResourceID());
            for (int waits = 0; waits < MOST_WAITS && unfinished.size() >= atOnce; waits++) {
                Thread.sleep(WAIT_MILLIS);
                unfinished.removeIf(reconciling.negate());
            }
        }
    }

    private synchronized List<Event> due(Event event) {
        Event added = held.remove(event.getRelatedCustomResourceID());
        if (added != null) {
            // It goes first, since the queue ignores all news of a resource that was never added.
            return List.of(added, event);
        }
        if (!released && addsSettled(event)) {
            held.put(event.getRelatedCustomResourceID(), event);
            return List.of();
        }
        return List.of(event);
    }

    private synchronized @Nullable Event takeOldest() {
        released = held.isEmpty();
        return released ? null : held.pollFirstEntry().getValue();
    }

    private static boolean addsSettled(Event event) {
        return event instanceof ResourceEvent change
                && change.getAction() == ResourceAction.ADDED
                && change.getResource().orElse(null) instanceof CustomResource<?, ?> resource
                && resource.getStatus() instanceof ObservedStatus status
                && ObservedStatus.observed(resource, status.observedGeneration())
                && status.holds(ObservedStatus.READY)
                && !resource.isMarkedForDeletion();
    }
}
