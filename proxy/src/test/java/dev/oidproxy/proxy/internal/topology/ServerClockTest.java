package dev.oidproxy.proxy.internal.topology;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ServerClockTest {
    private long elapsed;
    private final ServerClock clock = new ServerClock(() -> elapsed * 1_000_000);

    @Test
    void oneLateReplyDoesNotSetItBackButTwoDo() {
        clock.read(100_000);
        elapsed = 20_000;
        clock.read(101_000);
        clock.read(102_000);
        assertThat(clock.millis()).isEqualTo(120_000);

        elapsed = 30_000;
        clock.read(112_000);
        assertThat(clock.millis()).isEqualTo(112_000);
    }
}
