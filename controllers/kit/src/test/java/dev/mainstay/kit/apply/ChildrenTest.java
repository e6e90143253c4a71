package dev.mainstay.kit.apply;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.mainstay.api.Names;
import dev.mainstay.api.postgres.PostgresCluster;
import dev.mainstay.kit.cache.DeferredWatchSource;
import dev.mainstay.kit.cache.WatchSource;
import dev.mainstay.kit.cache.Watches;
import dev.mainstay.kit.objects.Json;
import dev.mainstay.kit.objects.Ownership;
import dev.mainstay.kit.status.ApiErrors;
import dev.mainstay.kit.status.Events;
import dev.mainstay.kit.status.Stall;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.api.config.ConfigurationService;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.Event;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Children, the Applier and the watch cache together, through the real client. */
class ChildrenTest {
    private final PostgresCluster owner = cluster("db", "first");
    private final BlockingQueue<Event> wakes = new LinkedBlockingQueue<>();
    private ConfigMapServer server;
    private EventSourceContext<PostgresCluster> context;
    private WatchSource<ConfigMap, PostgresCluster> source;

    private static final class Idle implements Reconciler<PostgresCluster> {
        @Override
        public UpdateControl<PostgresCluster> reconcile(PostgresCluster cluster, Context<PostgresCluster> context) {
            return UpdateControl.noUpdate();
        }
    }

    @BeforeEach
    void start() throws IOException {
        server = new ConfigMapServer();
        var configuration = ConfigurationService.newOverriddenConfigurationService(
                        it -> it.withKubernetesClient(server.client).withInformerStoppedHandler((_, _) -> {}))
                .getConfigurationFor(new Idle());
        context = new EventSourceContext<>(null, configuration, server.client, PostgresCluster.class);
        source = Watches.children(ConfigMap.class, context);
        source.setEventHandler(wakes::add);
        source.start();
    }

    @AfterEach
    void stop() {
        source.stop();
        server.close();
    }

    @Test
    void aNewChildTakesOneRequestAndIsReadBackBeforeTheWatchHasIt() {
        children().apply(desired("1"));

        assertThat(server.takeRequests()).containsExactly("PATCH");
        assertThat(server.stored().getMetadata().getOwnerReferences())
                .extracting(OwnerReference::getUid)
                .containsExactly("first");
        assertThat(children().list(ConfigMap.class)).containsExactly(server.stored());
    }

    @Test
    void anUnchangedChildCostsNoRequestAndIsNotBuiltAgain() {
        var builds = new AtomicInteger();
        for (int reconcile = 0; reconcile < 3; reconcile++) {
            children().apply(ConfigMap.class, "child", List.of("1"), () -> desired("" + builds.incrementAndGet()));
        }
        children().apply(desired("1"));

        assertThat(builds).hasValue(1);
        assertThat(server.takeRequests()).containsExactly("PATCH");
    }

    @Test
    void aNewDesiredStateIsAppliedAndIsNoDrift() {
        children().apply(desired("1"));
        children().apply(desired("2"));

        assertThat(server.stored().getData()).isEqualTo(Map.of("key", "2"));
        assertThat(server.events()).isEmpty();
    }

    @Test
    void anEditByHandIsRevertedAndReported() throws Exception {
        children().apply(desired("1"));
        server.edit("kubectl-edit", Map.of("key", "edited", "extra", "added"));
        awaitWake();

        children().apply(desired("1"));

        assertThat(server.stored().getData()).isEqualTo(Map.of("key", "1"));
        assertThat(server.events())
                .singleElement()
                .asString()
                .startsWith("DriftReverted: Restored ConfigMap/child: data")
                .endsWith(", by kubectl-edit");
    }

    /** An edit of a workload is followed at once by a write of its status, so this conflict is the usual case. */
    @Test
    void aFieldAddedByHandIsRemovedEvenIfTheApplyMeetsAConflict() throws Exception {
        children().apply(desired("1"));
        server.edit("kubectl-edit", Map.of("extra", "added"));
        awaitWake();
        server.changeBeforeNextApply();
        assertConflict(() -> children().apply(desired("1")));

        childrenOf(owner, Optional.empty()).apply(desired("1"));

        assertThat(server.stored().getData()).isEqualTo(Map.of("key", "1"));
        assertThat(server.events())
                .containsExactly("DriftReverted: Restored ConfigMap/child: added fields, by kubectl-edit");
    }

    @Test
    void aFieldThatAnotherControllerAddsStays() throws Exception {
        children().apply(desired("1"));
        server.edit("injector", Map.of("extra", "added"));
        awaitWake();
        server.takeRequests();

        children().apply(desired("1"));

        assertThat(server.takeRequests()).isEmpty();
        assertThat(wakes).as("the echo of our own write").isEmpty();
    }

    @Test
    void anObjectOfSomebodyElseIsNeverOverwritten() {
        for (ConfigMap foreign :
                List.of(desired("theirs"), Ownership.own(desired("theirs"), cluster("other", "second")))) {
            server.put(foreign);

            assertThatThrownBy(() -> children().apply(desired("1")))
                    .isInstanceOfSatisfying(
                            Stall.class, it -> assertThat(it.health().reason()).isEqualTo("NameTaken"));
            assertThat(children().find(ConfigMap.class, "child")).isEmpty();
            assertThat(server.stored().getData()).containsEntry("key", "theirs");
        }
    }

    @Test
    void anIgnoredChildIsNeitherChangedNorDeleted() throws Exception {
        children().apply(desired("1"));
        ignore();
        awaitWake();
        server.takeRequests();

        Children children = children();
        children.delete(children.apply(desired("2")));

        assertThat(server.takeRequests()).isEmpty();
        assertThat(children.ignored()).containsExactly("ConfigMap/child");
    }

    @Test
    void anIgnoreAnnotationThatTheCacheHasNotSeenStillProtects() {
        ConfigMap cached = children().apply(desired("1"));
        ignore();

        assertConflict(() -> children().apply(desired("2")));
        assertConflict(() -> children().delete(cached));
        assertThat(server.stored().getData()).containsEntry("key", "1");
    }

    @Test
    void theChildOfADeletedOwnerOfTheSameNameIsWaitedFor() {
        server.put(Ownership.own(desired("old"), cluster("db", "deleted")));

        assertThatThrownBy(() -> children().apply(desired("1"))).isInstanceOfSatisfying(Stall.class, it -> {
            assertThat(it.health().reason()).isEqualTo("AwaitingCleanup");
            assertThat(it.health().stalled()).isFalse();
        });
        assertThat(server.stored().getData()).containsEntry("key", "old");
    }

    @Test
    void aRetainedChildHasNoOwnerReferenceAndIsAdoptedByTheNextOwnerOfThatName() {
        children().createRetained(desired("initial"));
        Children successor = childrenOf(cluster("db", "second"), Optional.of(source));
        successor.createRetained(desired("again"));
        assertThat(server.stored().getData()).containsEntry("key", "initial");

        successor.retain(desired("1"));

        assertThat(server.stored().getData()).containsEntry("key", "1");
        assertThat(server.stored().getMetadata().getOwnerReferences()).isEmpty();
        assertThat(server.stored().getMetadata().getLabels()).doesNotContainKey(Names.APP_INSTANCE);
    }

    @Test
    void aChildThatSomebodyDeletesWakesItsOwnerAndIsMadeAgain() throws Exception {
        server.client.resource(children().apply(desired("1"))).delete();
        awaitWake();
        assertThat(children().get(ConfigMap.class, "child")).isEmpty();

        children().apply(desired("1"));

        assertThat(server.stored().getData()).containsEntry("key", "1");
    }

    @Test
    void aKindWithoutAWatchIsReadOnceAndItsDriftIsRevertedToo() {
        children().apply(desired("1"));
        server.edit("injector", Map.of("key", "edited"));
        server.takeRequests();
        Children children = childrenOf(owner, Optional.empty());

        assertThat(children.fetchAll(ConfigMap.class, "shop", Names.MANAGED_BY, Names.MAINSTAY))
                .hasSize(1);
        children.apply(desired("1"));

        assertThat(server.takeRequests()).containsExactly("PATCH");
        assertThat(server.events()).hasSize(1);
        assertThatThrownBy(() -> children.get(ConfigMap.class, "child"))
                .hasMessageContaining("does not watch ConfigMap");
    }

    @Test
    void beforeADeferredCacheIsFullAReconcileListsItsOwnChildrenAndIsWokenByTheirChanges() throws Exception {
        ConfigMap child = children().apply(desired("1"));
        var deferred = deferred();
        Children early = childrenOf(owner, Optional.of(deferred));
        server.takeSelectors();

        assertThat(early.list(ConfigMap.class)).containsExactly(child);
        assertThat(early.get(ConfigMap.class, "child")).contains(child);
        assertThat(server.takeSelectors()).containsExactlyInAnyOrder("kind=child,owner=db", "kind=child,part-of=db");

        server.edit("injector", Map.of("key", "edited"));
        deferred.fill();

        assertThat(wakes).containsExactly(new Event(ResourceID.fromResource(owner)));
        server.takeSelectors();
        assertThat(childrenOf(owner, Optional.of(deferred)).list(ConfigMap.class))
                .containsExactly(server.stored());
        assertThat(server.takeSelectors()).isEmpty();
        deferred.stop();
    }

    @Test
    void fillingADeferredCacheWakesNoOtherOwner() {
        children().apply(desired("1"));
        var deferred = deferred();

        deferred.fill();

        assertThat(deferred.keys()).hasSize(1);
        assertThat(wakes).isEmpty();
        deferred.stop();
    }

    @Test
    void anObjectThatTheWatchHasYetToDeliverIsFound() throws Exception {
        var id = Watches.near(owner, ConfigMap.class, "child");
        assertThat(Watches.find(source, server.client, ConfigMap.class, id)).isEmpty();

        childrenOf(owner, Optional.empty()).apply(desired("1"));
        assertThat(source.get(id)).isEmpty();
        assertThat(Watches.find(source, server.client, ConfigMap.class, id)).contains(server.stored());

        awaitWake();
        server.takeRequests();
        assertThat(Watches.find(source, server.client, ConfigMap.class, id)).isPresent();
        assertThat(server.takeRequests()).isEmpty();
    }

    @Test
    void aNameThatIsAPathIsNotAskedFor() {
        var id = Watches.near(owner, ConfigMap.class, "../../other/configmaps/child");

        assertThat(Watches.find(source, server.client, ConfigMap.class, id)).isEmpty();
        assertThat(server.takeRequests()).isEmpty();
    }

    private DeferredWatchSource<ConfigMap, PostgresCluster> deferred() {
        var deferred = Watches.labelledChildren(ConfigMap.class, "kind=child", Set.of("owner", "part-of"), context);
        deferred.setEventHandler(wakes::add);
        deferred.start();
        return deferred;
    }

    private void ignore() {
        server.change(it -> it.withObject("/metadata/annotations").put(Names.IGNORE_DIFF, "true"));
    }

    private void awaitWake() throws IOException, InterruptedException {
        server.deliver();
        assertThat(wakes.poll(1, TimeUnit.MINUTES)).isEqualTo(new Event(ResourceID.fromResource(owner)));
    }

    private static void assertConflict(ThrowingCallable write) {
        assertThatThrownBy(write)
                .isInstanceOfSatisfying(
                        KubernetesClientException.class,
                        it -> assertThat(ApiErrors.conflict(it)).isTrue());
    }

    /** As one reconcile has them. */
    private Children children() {
        return childrenOf(owner, Optional.of(source));
    }

    private Children childrenOf(PostgresCluster cluster, Optional<WatchSource<?, ?>> watch) {
        return new Children(cluster, server.client, _ -> watch, new Events(server.client, cluster, Instant.EPOCH));
    }

    private static ConfigMap desired(String value) {
        return new ConfigMapBuilder()
                .withNewMetadata()
                .withNamespace("shop")
                .withName("child")
                .endMetadata()
                .addToData("key", value)
                .build();
    }

    private static PostgresCluster cluster(String name, String uid) {
        return Json.convert(
                Map.of("metadata", Map.of("namespace", "shop", "name", name, "uid", uid)), PostgresCluster.class);
    }
}
