package dev.oidproxy.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oidproxy.config.SettingsException;
import dev.oidproxy.config.SettingsLoader;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpoolDirectoryTest {
    private static Path directory(String spool, String sync) {
        Map<String, String> flags = Map.of("audit-spool", spool, "audit-sync", sync);
        return SpoolDirectory.of(SettingsLoader.load(flags, Map.of()).audit());
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aDirectoryInMemoryIsTakenUnlessEveryReplyWaitsForASync() {
        assertThat(directory("/dev/shm", "periodic")).isEqualTo(Path.of("/dev/shm"));
        assertThat(directory("/dev/shm", "always")).isNull();
        assertThat(directory("auto", "always")).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"off", "OFF", "false"})
    void itCanBeTurnedOff(String spelling) {
        assertThat(directory(spelling, "periodic")).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/proc", "/dev/shm/not-there", "/dev/null"})
    void anyOtherDirectoryIsRefused(String path) {
        assertThatThrownBy(() -> directory(path, "periodic"))
                .isInstanceOf(SettingsException.class)
                .hasMessageContainingAll("audit-spool", path, "tmpfs");
    }
}
