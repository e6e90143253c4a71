package dev.mainstay.kit.queue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.api.postgres.PostgresCluster;
import dev.mainstay.kit.objects.Json;
import io.javaoperatorsdk.operator.processing.event.Event;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.ResourceAction;
import io.javaoperatorsdk.operator.processing.event.source.controller.ResourceEvent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SettledResourcesTest {
    private final List<Event> queued = new ArrayList<>();
    private Predicate<ResourceID> reconciling = _ -> false;
    private final SettledResources settled = new SettledResources(this::enqueue, id -> reconciling.test(id));

    @Test
    void whatNeedsWorkIsQueuedAtOnceAndOnlyOnce() throws InterruptedException {
        PostgresCluster deleted = cluster("deleted", 1, "True");
        deleted.getMetadata().setDeletionTimestamp("2027-01-01T00:00:00Z");
        PostgresCluster fresh = cluster("new", 1, "True");
        fresh.setStatus(null);

        List<Event> events = add(cluster("changed", 2, "True"), cluster("unwell", 1, "False"), deleted, fresh);
        assertThat(queued).isEqualTo(events);

        settled.release(1);
        assertThat(queued).isEqualTo(events);
    }

    @Test
    void theRestFollowEvenIfNoReconcileEnds() throws InterruptedException {
        reconciling = _ -> true;
        List<Event> events = add(cluster("a", 1, "True"), cluster("b", 1, "True"));
        assertThat(queued).isEmpty();

        settled.release(1);

        assertThat(queued).isEqualTo(events);
    }

    @Test
    void slowReconcilesDoNotPileUp() throws InterruptedException {
        var checksLeft = new HashMap<ResourceID, Integer>();
        var inProgress = new ArrayList<Integer>();
        var slow = new SettledResources(
                event -> {
                    checksLeft.put(event.getRelatedCustomResourceID(), 30);
                    inProgress.add(checksLeft.size());
                },
                id -> checksLeft.compute(id, (_, left) -> left == 1 ? null : left - 1) != null);
        for (int i = 0; i < 6; i++) {
            added(cluster("db" + i, 1, "True")).forEach(slow::handleEvent);
        }

        slow.release(3);

        assertThat(inProgress).containsExactly(1, 2, 3, 1, 2, 3);
    }

    @Test
    void newsOfOneDoesNotWaitForTheOthers() {
        Event second = add(cluster("a", 1, "True"), cluster("b", 1, "True")).getLast();
        var news = new Event(second.getRelatedCustomResourceID());

        settled.handleEvent(news);

        assertThat(queued).containsExactly(second, news);
    }

    @Test
    void nothingIsHeldAfterTheRelease() throws InterruptedException {
        settled.release(1);

        assertThat(add(cluster("late", 1, "True"))).isEqualTo(queued);
    }

    /** The real queue holds its lock when it asks for a reconcile at once, so the opposite order would deadlock. */
    private void enqueue(Event event) {
        assertThat(Thread.holdsLock(settled))
                .as("a lock is held while the queue is called")
                .isFalse();
        queued.add(event);
    }

    private List<Event> add(PostgresCluster... clusters) {
        List<Event> events = added(clusters);
        events.forEach(settled::handleEvent);
        return events;
    }

    private static List<Event> added(PostgresCluster... clusters) {
        return Stream.of(clusters)
                .<Event>map(it -> new ResourceEvent(ResourceAction.ADDED, ResourceID.fromResource(it), it))
                .toList();
    }

    private static PostgresCluster cluster(String name, int generation, String ready) {
        return Json.convert(Json.parse("""
                {"metadata": {"name": "%s", "generation": %d},
                 "status": {"observedGeneration": 1, "conditions": [{"type": "Ready", "status": "%s"}]}}""".formatted(name, generation, ready)), PostgresCluster.class);
    }
}
