package dev.mainstay.e2e.rollback;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.mainstay.e2e.Lab;
import java.util.Locale;

/** A CRD without a schema, for a kind of another project whose own CRD is not at hand. */
final class SchemalessKind implements AutoCloseable {
    private final String name;

    private SchemalessKind(String name) {
        this.name = name;
    }

    @CanIgnoreReturnValue
    static SchemalessKind install(String apiVersion, String kind, boolean statusSubresource) {
        String[] groupAndVersion = apiVersion.split("/", 2);
        String plural = kind.toLowerCase(Locale.ROOT) + "s";
        String name = plural + "." + groupAndVersion[0];
        Lab.get()
                .admin()
                .kubectl()
                .withInput("""
                apiVersion: apiextensions.k8s.io/v1
                kind: CustomResourceDefinition
                metadata: {name: %s}
                spec:
                  group: %s
                  scope: Namespaced
                  names: {plural: %s, kind: %s}
                  versions:
                    - name: %s
                      served: true
                      storage: true
                      subresources: {%s}
                      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                """.formatted(
                                name,
                                groupAndVersion[0],
                                plural,
                                kind,
                                groupAndVersion[1],
                                statusSubresource ? "status: {}" : ""))
                .run("apply", "-f", "-")
                .orThrow();
        Lab.get().admin().awaitServed(name);
        return new SchemalessKind(name);
    }

    @Override
    public void close() {
        Lab.get().kubectl("delete", "crd", name).orThrow();
    }
}
