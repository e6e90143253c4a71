package dev.mainstay.kit.objects;

import java.util.regex.Pattern;

/** Names that come from annotations, labels and references go into a URL, so they are checked first. */
public final class KubernetesNames {
    private static final Pattern NAME = Pattern.compile("[a-z0-9][-.a-z0-9]{0,252}");

    private KubernetesNames() {}

    public static boolean valid(String name) {
        return NAME.matcher(name).matches();
    }
}
