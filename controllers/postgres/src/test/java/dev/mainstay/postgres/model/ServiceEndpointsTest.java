package dev.mainstay.postgres.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServiceEndpointsTest {
    private static final KubernetesSerialization YAML = new KubernetesSerialization();
    private static final List<Pod> PODS = List.of(
            pod("db-1-0", "primary", 1, true),
            pod("db-2-0", "standby", 2, true),
            pod("db-3-0", "standby", 3, true),
            pod("db-4-0", "starting", 4, false));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            standby  | [{addresses: [10.0.0.2]}, {addresses: [10.0.0.3]}]       |
            standby  | [{addresses: [10.0.0.2]}]                                |
            standby  | [{addresses: ["fd00::2"], conditions: {ready: true}}]    |
            starting | []                                                       |
            standby  | []                                                       | list no ready pod
            standby  | null                                                     | list no ready pod
            standby  | [{addresses: [10.0.0.2], conditions: {ready: false}}]    | list no ready pod
            standby  | [{addresses: [10.0.0.2]}, {addresses: [10.0.0.1]}]       | still list 10.0.0.1
            standby  | [{addresses: [10.0.0.9], targetRef: {name: db-2-0}}]     | still list db-2-0 at 10.0.0.9
            """)
    void onlyWhatFailsOrMisleadsAClientIsAProblem(String role, String endpoints, String problem) {
        assertThat(endpoints("{role: " + role + "}", slice("db-x", endpoints))
                        .problem()
                        .orElse(null))
                .isEqualTo(problem == null ? null : "the EndpointSlices of db-x " + problem);
    }

    @Test
    void everySliceOfTheServiceCountsAndNoOther() {
        EndpointSlice primary = slice("db-x", "[{addresses: [10.0.0.1]}]");
        String standby = "[{addresses: [10.0.0.2]}]";

        assertThat(endpoints("{role: primary}", primary, slice("db-y", standby)).problemReaching("db-1-0"))
                .isEmpty();
        assertThat(endpoints("{role: primary}", primary, slice("db-x", standby)).problemReaching("db-1-0"))
                .contains("the EndpointSlices of db-x still list 10.0.0.2");
    }

    @Test
    void aSelectorThatHasNotFollowedThePrimaryIsAProblemToo() {
        assertThat(endpoints("{role: standby}", slice("db-x", "[{addresses: [10.0.0.2]}]"))
                        .problemReaching("db-1-0"))
                .contains("db-x leads to db-2-0");
        assertThat(endpoints("{}").problemReaching("db-1-0")).contains("db-x leads to no pod");
    }

    private static ServiceEndpoints endpoints(String selector, EndpointSlice... slices) {
        Service service = YAML.unmarshal(
                "apiVersion: v1\nkind: Service\nmetadata: {name: db-x}\nspec: {selector: " + selector + "}",
                Service.class);
        return ServiceEndpoints.of(service, List.of(slices), PODS);
    }

    private static EndpointSlice slice(String service, String endpoints) {
        return YAML.unmarshal("""
                apiVersion: discovery.k8s.io/v1
                kind: EndpointSlice
                metadata: {labels: {kubernetes.io/service-name: %s}}
                endpoints: %s
                """.formatted(service, endpoints), EndpointSlice.class);
    }

    private static Pod pod(String name, String role, int host, boolean ready) {
        return YAML.unmarshal("""
                apiVersion: v1
                kind: Pod
                metadata: {name: %s, labels: {role: %s}}
                status:
                  podIPs: [{ip: 10.0.0.%d}, {ip: "fd00::%3$d"}]
                  conditions: [{type: Ready, status: "%s"}]
                """.formatted(name, role, host, ready ? "True" : "False"), Pod.class);
    }
}
