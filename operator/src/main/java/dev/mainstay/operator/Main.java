package dev.mainstay.operator;

import dev.mainstay.api.Names;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The operator's process: it answers probes at once, and runs the controllers while it is the leader. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws IOException {

        Logging.configure();
        // In seconds. A connection to an agent then outlasts the time between two polls, which saves their handshakes.
        System.getProperties().putIfAbsent("http.keepAlive.time.server", "15");
        var options = OperatorOptions.from(System.getenv());
        KubernetesClient client = new KubernetesClientBuilder()
                .editOrNewConfig()
                .withUserAgent(Names.MAINSTAY)
                // The work queues retry, and a worker should not be held for minutes meanwhile.
                .withRequestRetryBackoffLimit(2)
                .endConfig()
                .build();
        var controllers = new Controllers(client, options);
        var leader = new AtomicReference<String>();
        // A replica that waits behind another is ready, or no rolling update could finish.
        Probes.serve(
                controllers::healthy,
                () -> controllers.running()
                        || (leader.get() != null && !options.podName().equals(leader.get())));
        lead(client, options, controllers, leader::set);
    }

    private static void lead(
            KubernetesClient client, OperatorOptions options, Controllers controllers, Consumer<String> onNewLeader) {
        Logger log = LoggerFactory.getLogger(Main.class);
        var elected = new CompletableFuture<Boolean>();
        var stopping = new AtomicBoolean();
        Runnable deposed = () -> {
            if (!stopping.get()) {
                // No reconcile may go on beside the next leader's, and all progress lives in the cluster.
                log.error("Lost the leader's Lease; exiting");
                Runtime.getRuntime().halt(1);
            }
        };
        CompletableFuture<?> election = client.leaderElector()
                .withConfig(new LeaderElectionConfigBuilder()
                        .withName(Names.MAINSTAY)
                        .withLock(new LeaseLock(options.namespace(), Installation.NAME, options.podName()))
                        .withLeaseDuration(Duration.ofSeconds(20))
                        .withRenewDeadline(Duration.ofSeconds(15))
                        .withRetryPeriod(Duration.ofSeconds(2))
                        .withReleaseOnCancel()
                        .withLeaderCallbacks(new LeaderCallbacks(() -> elected.complete(true), deposed, onNewLeader))
                        .build())
                .build()
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            stopping.set(true);
            controllers.stop();
            election.cancel(true);
        }));
        elected.join();
        try {
            controllers.start();
        } catch (RuntimeException | InterruptedException e) {
            log.error("The controllers could not start", e);
            System.exit(1);
        }
    }
}
