package dev.oidproxy.proxy.internal.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.config.Address;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PortFileTest {
    @ParameterizedTest
    @ValueSource(strings = {"70000", "-1", "many"})
    void aFileWithAnImpossiblePortIsIgnored(String port, @TempDir Path directory) throws IOException {
        Path path = directory.resolve("members");
        PortFile file = new PortFile(path, "set");
        Map<Address, Integer> ports = Map.of(new Address("db1", 27017), 27118);
        file.save(ports);
        assertThat(file.load()).isEqualTo(ports);

        Files.writeString(path, Files.readString(path).replace("27118", port));
        assertThat(file.load()).isEmpty();
    }
}
