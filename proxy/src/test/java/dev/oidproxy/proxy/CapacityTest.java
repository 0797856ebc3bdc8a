package dev.oidproxy.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oidproxy.config.Settings;
import dev.oidproxy.config.SettingsException;
import dev.oidproxy.config.SettingsLoader;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CapacityTest {
    private static final Settings.Limits DEFAULTS =
            SettingsLoader.load(Map.of(), Map.of()).limits();

    @ParameterizedTest
    @CsvSource({
        "247, 256, 4096, 192, ''",
        "128, 256, 4096, 80, -Xmx",
        "256, 128, 4096, 96, MaxDirectMemorySize",
        "256, 256, 200, 72, container",
        "256, 256, 128, 16, container"
    })
    void theScarcestMemoryLimitsWhatIsBuffered(long heap, long direct, long memory, long expected, String advice) {
        try (StandardError log = StandardError.capture()) {
            assertThat(new Capacity(heap << 20, direct << 20, memory << 20, 1024).buffered(DEFAULTS))
                    .isEqualTo(expected << 20);
            assertThat(log.text()).contains(advice).hasLineCount(advice.isEmpty() ? 0 : 1);
        }
    }

    @Test
    void aHeapThatCannotHoldOneBatchIsRefused() {
        assertThatThrownBy(() -> new Capacity(32 << 20, 256 << 20, 1L << 32, 1024).buffered(DEFAULTS))
                .isInstanceOf(SettingsException.class)
                .hasMessage("the heap is 32 MB; raise -Xmx in OIDPROXY_JAVA_OPTS to 64m or more");
    }
}
