package dev.mainstay.agent.pooler;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.mainstay.agent.config.DesiredConfig;
import dev.mainstay.agent.kube.PoolerPods;
import dev.mainstay.agent.system.Log;
import dev.mainstay.agent.system.RetryLog;
import dev.mainstay.agent.system.Threads;
import dev.mainstay.wire.PodLayout;
import dev.mainstay.wire.PoolerConfig;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Takes a pooler whose node has died out of its Service, which Kubernetes would do only after most of a minute. It marks
 * the pod not ready, as the node controller does, and the pod's kubelet undoes that if it is alive after all.
 *
 * <p>Every instance watches, so that a new primary knows at once of a pooler that died with the old one. Only the primary
 * acts: a pooler that it cannot reach is of no use.
 */
public final class PoolerLiveness {
    private static final int ROUND = 500;
    private static final long WHILE_SILENT = 50;
    private static final long REPEAT_AFTER = 5_000;

    private final PoolerPods pods;
    private final Supplier<DesiredConfig> desired;
    private final BooleanSupplier leads;
    private final Map<String, Long> silentSince = new HashMap<>();
    private final Map<String, Long> checkedAt = new HashMap<>();

    public PoolerLiveness(PoolerPods pods, Supplier<DesiredConfig> desired, BooleanSupplier leads) {
        this.pods = pods;
        this.desired = desired;
        this.leads = leads;
    }

    public void start() {
        var trouble = new RetryLog("marking a pooler not ready");
        Threads.start("watch poolers", () -> {
            while (!desired.get().secret().containsKey(PoolerConfig.SECRET_KEY)) {
                Thread.sleep(4L * ROUND);
            }
            pods.watch();
            while (true) {
                try {
                    look();
                    trouble.succeeded();
                } catch (IOException e) {
                    trouble.failed(e);
                }
                Thread.sleep(silentSince.isEmpty() ? round() : WHILE_SILENT);
            }
        });
    }

    /** So that a pooler is asked at least twice before it counts as dead. */
    private int round() {
        return (int) Math.min(ROUND, desired.get().config().failoverAfterMillis() / 2);
    }

    private void look() throws IOException {
        Map<String, String> addresses = pods.addresses();
        silentSince.keySet().retainAll(addresses.keySet());
        addresses.forEach((name, address) -> {
            long askedAt = Threads.now();
            silentSince.compute(name, (_, since) -> answers(address) ? null : requireNonNullElse(since, askedAt));
        });
        long now = Threads.now();
        checkedAt.keySet().retainAll(silentSince.keySet());
        checkedAt.values().removeIf(at -> now - at >= REPEAT_AFTER);
        for (String name :
                dead(addresses.size(), silentSince, now, desired.get().config().failoverAfterMillis())) {
            if (leads.getAsBoolean() && !checkedAt.containsKey(name)) {
                if (pods.isReadyAt(name, requireNonNull(addresses.get(name)))) {
                    pods.markNotReady(name);
                    Log.warn("marked the pooler " + name + " not ready, since it does not answer");
                }
                checkedAt.put(name, now);
            }
        }
    }

    /** None while no other pooler answers: the fault may then be here, and the clients would have nowhere to go. */
    static List<String> dead(int poolers, Map<String, Long> silentSince, long now, long patience) {
        return silentSince.entrySet().stream()
                .filter(it -> silentSince.size() < poolers && now - it.getValue() >= patience)
                .map(Map.Entry::getKey)
                .toList();
    }

    /** The kernel completes the handshake, so a pooler that is merely busy still answers. */
    private boolean answers(String address) {
        try (var socket = new Socket()) {
            socket.connect(new InetSocketAddress(address, PodLayout.PROBE_PORT), round());
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
