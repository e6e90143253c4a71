package dev.mainstay.e2e;

import java.util.List;
import java.util.stream.DoubleStream;

/** One or more measurements of the same thing. */
public record Samples(List<Double> sorted) {
    public static Samples of(DoubleStream values) {
        return new Samples(values.sorted().boxed().toList());
    }

    public double median() {
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    public double min() {
        return sorted.getFirst();
    }

    public double max() {
        return sorted.getLast();
    }
}
