package dev.mainstay.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class SamplesTest {
    @Test
    void medianIsTheMiddleValue() {
        assertThat(Samples.of(DoubleStream.of(30, 1, 2)).median()).isEqualTo(2);
    }

    @Test
    void medianOfAnEvenNumberIsBetweenTheMiddleTwo() {
        assertThat(Samples.of(DoubleStream.of(30, 1, 4, 2)).median()).isEqualTo(3);
    }
}
