package dev.oidproxy.proxy.internal.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class BeatsTest {
    @Test
    void theyFallOnTheSameThreeMomentsOfEverySecond() {
        assertThat(LongStream.iterate(1_000_000, Beats::next).skip(1).limit(5))
                .containsExactly(1_000_030L, 1_000_364L, 1_000_697L, 1_001_030L, 1_001_364L);
    }

    @Test
    void onlyAMemberThatKeptTheLastBeatIsWaitedFor() {
        assertThat(LongStream.of(1_000_370, 1_000_360, 1_000_031, 999_697)
                        .filter(spoke -> Beats.isDue(spoke, 1_000_364)))
                .containsExactly(1_000_031L);
    }
}
