package dev.oidproxy.lab.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A script stands in for the installer, since a real one cannot be made to fail half-way. */
class InstallationTest {
    private static final String INSTALL = """
            echo "$@" >> "$(dirname "$0")/calls"
            mkdir -p "$5/bin" && touch "$5/bin/mongod" && chmod +x "$5/bin/mongod"
            """;

    private final Properties properties = new Properties();
    private final Map<String, String> environment = new HashMap<>();
    private final Installation installation = new Installation(properties, environment);

    @TempDir
    Path home;

    @BeforeEach
    void isolate() {
        environment.put("HOME", home.toString());
        environment.put("PATH", home.toString());
    }

    @Test
    void aSettingComesBeforePath() throws IOException {
        Path onPath = program("mongod", "");
        assertThat(installation.mongod()).isEqualTo(onPath);

        environment.put("OIDPROXY_MONGOD", program("from-variable", "").toString());
        assertThat(installation.mongod()).hasFileName("from-variable");

        properties.setProperty("mongod", program("from-property", "").toString());
        assertThat(installation.mongod()).hasFileName("from-property");
    }

    @Test
    void aChosenVersionIsInstalledOnceFromCondaForgeAlone() throws IOException {
        program("mongod", "");
        program("conda", INSTALL);
        environment.put("OIDPROXY_MONGO_VERSION", "6.0.16");

        assertThat(Stream.of(1, 2, 3).parallel().map(caller -> installation.mongod()))
                .containsOnly(home.resolve(".cache/oidproxy/mongodb-6.0.16/bin/mongod"));
        assertThat(home.resolve("calls"))
                .content()
                .hasLineCount(1)
                .contains("--override-channels --channel conda-forge mongodb=6.0.16");
    }

    @Test
    void anInstallThatDidNotFinishIsDoneAgain() throws IOException {
        program("micromamba", INSTALL + "echo 'network down'; exit 1");
        assertThatThrownBy(installation::mongod).hasMessageContainingAll("network down", "--upstream");

        program("micromamba", INSTALL);
        assertThat(installation.mongod()).exists();
        assertThat(home.resolve("calls")).content().hasLineCount(2);
    }

    @Test
    void withNoSourceTheMessageNamesTheWaysOut() {
        assertThatThrownBy(installation::mongod)
                .isInstanceOf(ServerException.class)
                .hasMessageContainingAll("micromamba", "--upstream", "docker compose up");
    }

    @Test
    void aWrongSettingIsNotPassedOver() {
        environment.put("OIDPROXY_MONGO_VERSION", "../8");
        assertThatThrownBy(installation::mongod).hasMessageContaining("not a MongoDB version");

        environment.put("OIDPROXY_MONGOD", home.toString());
        assertThatThrownBy(installation::mongod).hasMessageContaining("not a program");
    }

    private Path program(String name, String script) throws IOException {
        Path file = Files.writeString(home.resolve(name), "#!/bin/sh\n" + script);
        assertThat(file.toFile().setExecutable(true)).isTrue();
        return file;
    }
}
