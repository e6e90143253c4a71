package dev.mainstay.election;

import java.util.List;
import java.util.Set;

/**
 * What the operator asks of the protocol. Agents may hold different versions of it for a while.
 *
 * @param members every instance, oldest first
 * @param leaving the members that are about to be removed
 * @param automatic whether agents may start an election unasked
 * @param failoverAfter how long the primary may stay silent, in milliseconds like every duration in this package
 */
public record ElectionSettings(
        List<String> members,
        Set<String> leaving,
        boolean synchronous,
        boolean automatic,
        long failoverAfter,
        LinkSettings link) {

    /** For a cluster that has no link. */
    public ElectionSettings(
            List<String> members, Set<String> leaving, boolean synchronous, boolean automatic, long failoverAfter) {
        this(members, leaving, synchronous, automatic, failoverAfter, LinkSettings.NONE);
    }

    public ElectionSettings with(LinkSettings linked) {
        return new ElectionSettings(members, leaving, synchronous, automatic, failoverAfter, linked);
    }

    boolean stays(String instance) {
        return members.contains(instance) && !leaving.contains(instance);
    }

    List<String> staying() {
        return members.stream().filter(this::stays).toList();
    }

    /** Whether commits should wait for a standby. */
    boolean wantsAcks() {
        int staying = 0;
        for (String member : members) {
            staying += leaving.contains(member) ? 0 : 1;
        }
        return synchronous && staying > 1;
    }

    /** How long a primary serves without proof that it is still the primary. */
    long fenceAfter() {
        return failoverAfter + 2_000;
    }
}
