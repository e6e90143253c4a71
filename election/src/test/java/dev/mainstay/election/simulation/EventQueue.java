package dev.mainstay.election.simulation;

import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** True time, what is due to happen, and the one source of chance. The same seed gives the same run. */
final class EventQueue {
    private record Event(long at, long order, Runnable effect) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return at != other.at ? Long.compare(at, other.at) : Long.compare(order, other.order);
        }
    }

    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private final SplittableRandom random;
    private long now;
    private long order;

    EventQueue(long seed) {
        random = new SplittableRandom(seed);
    }

    long now() {
        return now;
    }

    void after(long delay, Runnable effect) {
        events.add(new Event(now + delay, order++, effect));
    }

    void every(long period, Runnable effect) {
        after(between(period / 2, period * 3 / 2), () -> {
            effect.run();
            every(period, effect);
        });
    }

    /** Returns whether the goal was reached in time. */
    boolean runUntil(long limit, BooleanSupplier goal) {
        for (long end = now + limit; now < end; run(50)) {
            if (goal.getAsBoolean()) {
                return true;
            }
        }
        return false;
    }

    void run(long duration) {
        long end = now + duration;
        while (!events.isEmpty() && events.peek().at <= end) {
            Event next = events.poll();
            now = next.at;
            next.effect.run();
        }
        now = end;
    }

    long between(long least, long most) {
        return random.nextLong(least, most + 1);
    }

    boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
