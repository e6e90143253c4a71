package dev.mainstay.agent.link;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class StreamingCheckTest {
    private final StreamingCheck check = new StreamingCheck();

    @Test
    void aReceiverThatLacksWalStreamsOnlyOnceSomeArrives() {
        assertThat(check.streams(false, 400, 900)).isFalse();
        assertThat(check.streams(true, 400, 900)).isFalse();
        assertThat(check.streams(true, 401, 900)).isTrue();
    }

    @Test
    void oneThatReconnectsToAnIdleSourceStreamsAtOnce() {
        assertThat(check.streams(false, 400, 400)).isFalse();
        assertThat(check.streams(true, 400, 400)).isTrue();
    }

    @Test
    void aSlotThatMovedSinceTheLastLookInterruptsNothing() {
        assertThat(check.streams(true, 400, 400)).isTrue();
        assertThat(check.streams(true, 400, 900)).isTrue();
    }
}
