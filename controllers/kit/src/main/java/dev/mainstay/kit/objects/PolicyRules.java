package dev.mainstay.kit.objects;

import io.fabric8.kubernetes.api.model.rbac.PolicyRule;
import io.fabric8.kubernetes.api.model.rbac.PolicyRuleBuilder;
import java.util.List;

/** RBAC rules in one line each. */
public final class PolicyRules {
    public static final String CORE = "";
    public static final List<String> READ = List.of("get", "list", "watch");
    public static final List<String> MANAGE = List.of("get", "list", "watch", "create", "patch", "delete");

    private PolicyRules() {}

    public static PolicyRule allow(List<String> verbs, String group, String... resources) {
        return new PolicyRuleBuilder()
                .withVerbs(verbs)
                .withApiGroups(group)
                .withResources(resources)
                .build();
    }

    /** The same, on the object of one name alone. */
    public static PolicyRule allowOn(String name, List<String> verbs, String group, String... resources) {
        return allowOn(List.of(name), verbs, group, resources);
    }

    /** The same, on several. There must be one at least, since a rule that names no object covers them all. */
    public static PolicyRule allowOn(List<String> names, List<String> verbs, String group, String... resources) {
        if (names.isEmpty()) {
            throw new IllegalArgumentException("a rule on named objects needs a name");
        }
        return allow(verbs, group, resources).edit().withResourceNames(names).build();
    }
}
