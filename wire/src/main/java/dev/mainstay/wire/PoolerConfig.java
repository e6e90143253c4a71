package dev.mainstay.wire;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the operator wants of a cluster's poolers.
 *
 * @param settings PgBouncer's, by its own names; the pooler adds those that it must own
 * @param drainMillis how long a switchover waits for open transactions
 * @param readOnly a second PgBouncer leads to the standbys
 */
public record PoolerConfig(Map<String, String> settings, long drainMillis, boolean readOnly) {
    /** Its key in the agents' Secret, which is absent while there is no pooler. */
    public static final String SECRET_KEY = "pooler.json";

    /** A pooler pod's command, in the Mainstay image. */
    public static final String COMMAND = "/opt/mainstay/agent/bin/pooler";

    /** The second PgBouncer's, in the pod. */
    public static final int READ_ONLY_PORT = 5433;

    public static final String POOL_SIZE = "default_pool_size";

    /** On the pooler's Service: its pods, as name=address with commas between. */
    public static final String PODS_ANNOTATION = "mainstay.dev/poolers";

    public static String serviceName(String cluster) {
        return cluster + "-pooler";
    }

    public static String formatPods(Map<String, String> addresses) {
        return new TreeMap<>(addresses)
                .entrySet().stream().map(Object::toString).collect(joining(","));
    }

    public static Map<String, String> parsePods(String annotation) {
        return Stream.of(annotation.split(","))
                .map(it -> it.split("=", 2))
                .filter(it -> it.length == 2)
                .collect(Collectors.toMap(it -> it[0], it -> it[1], (first, _) -> first));
    }
}
