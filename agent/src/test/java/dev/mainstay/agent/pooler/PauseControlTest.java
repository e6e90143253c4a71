package dev.mainstay.agent.pooler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PauseControlTest {
    private final List<String> events = new ArrayList<>();
    private Optional<String> selected = Optional.of("db-1-0");
    private int busyFor;

    private final PauseControl gate = new PauseControl(
            new PauseControl.Pool() {
                @Override
                public void pause() {
                    events.add("pause");
                }

                @Override
                public void pauseAtOnce() {
                    events.add("pause at once");
                }

                @Override
                public boolean busy() {
                    events.add(busyFor > 0 ? "busy" : "idle");
                    return busyFor-- > 0;
                }

                @Override
                public void forgetServer() {
                    events.add("forget");
                }

                @Override
                public void resume() {
                    events.add("resume");
                }
            },
            () -> selected);

    @Test
    void tellsTheHolderOnlyOnceTransactionsHaveEnded() throws Exception {
        busyFor = 2;
        attend("db-1-0", false, true, true, true, false);
        assertThat(events)
                .containsExactly(
                        PauseSessions.OPEN, "forget", "resume", "pause", "busy", "busy", "idle", PauseSessions.PAUSED);
    }

    @Test
    void doesNotOpenDuringAHold() throws Exception {
        attend("db-1-0", true, true, false);
        assertThat(events).doesNotContain("resume");
        assertThat(gate.hasOpened()).isFalse();
    }

    @Test
    void doesNotOpenTowardsAFormerPrimary() {
        selected = Optional.of("db-2-0");
        assertThatThrownBy(() -> attend("db-1-0", false)).hasMessageContaining("still leads to db-1-0");
        assertThat(events).doesNotContain("resume");
    }

    @Test
    void opensWithoutTheApiServer() throws Exception {
        selected = Optional.empty();
        attend("db-2-0", false, true, false);
        assertThat(events).contains("resume");
    }

    @Test
    void pausesWhenTheSessionBreaksAndEndsNoClientOfTheSameServer() {
        assertThatThrownBy(() -> attend("db-1-0", false)).hasMessage("closed");
        assertThat(events).endsWith("resume", "pause");

        events.clear();
        assertThatThrownBy(() -> attend("db-1-0", false)).hasMessage("closed");
        assertThat(events).containsExactly(PauseSessions.OPEN, "resume", "pause");
    }

    @Test
    void leavesAServerThatIsNoLongerSelectedWithoutWaitingForIt() {
        assertThatThrownBy(() -> gate.attend(new Scripted("db-1-0", false), () -> {
                    gate.selected("db-1-0");
                    events.add("moved");
                    gate.selected("db-2-0");
                }))
                .hasMessage("closed");
        assertThat(events).endsWith("resume", "moved", "close", "pause at once");
    }

    private void attend(String instance, Boolean... held) throws Exception {
        gate.attend(new Scripted(instance, held), () -> {});
    }

    /** Its session breaks when the answers run out. */
    private final class Scripted implements PauseControl.Server {
        private final String instance;
        private final Iterator<Boolean> held;

        Scripted(String instance, Boolean... held) {
            this.instance = instance;
            this.held = List.of(held).iterator();
        }

        @Override
        public String instance() {
            return instance;
        }

        @Override
        public String life() {
            return instance;
        }

        @Override
        public void show(String sign) {
            events.add(sign);
        }

        @Override
        public boolean held() throws SQLException {
            if (!held.hasNext()) {
                throw new SQLException("closed");
            }
            return held.next();
        }

        @Override
        public void awaitNews() {}

        @Override
        public void close() {
            events.add("close");
        }
    }
}
