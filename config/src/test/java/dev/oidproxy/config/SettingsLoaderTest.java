package dev.oidproxy.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oidproxy.objectid.IdScheme;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsLoaderTest {
    private static final Path EXAMPLE = Path.of("oidproxy.example.yaml");
    private static final Settings DEFAULTS = SettingsLoader.load(Map.of(), Map.of());

    @TempDir
    Path directory;

    private String file(String yaml) throws IOException {
        return Files.writeString(directory.resolve("s.yaml"), yaml).toString();
    }

    private Settings yaml(String yaml) throws IOException {
        return SettingsLoader.load(Map.of("config", file(yaml)), Map.of());
    }

    @Test
    void theDefaults() {
        assertThat(DEFAULTS.network().upstream().reveal()).isEqualTo("mongodb://127.0.0.1:27017");
        assertThat(DEFAULTS.network().listen()).isEqualTo(new Address("127.0.0.1", 27117));
        assertThat(DEFAULTS.ids()).isEqualTo(new Settings.Ids(Settings.Mode.ASSIGN, IdScheme.STANDARD, null));
        assertThat(DEFAULTS.limits())
                .isEqualTo(new Settings.Limits(10_000, 192 << 20, Duration.ofSeconds(30), Duration.ofSeconds(10)));
    }

    @Test
    void theExampleShowsTheDefaultsAndItsCommentedLinesWork() throws IOException {
        String example = Files.readString(EXAMPLE);
        assertThat(yaml(example)).isEqualTo(DEFAULTS);

        Settings all = yaml(example.replaceAll("(?m)^#(?=\\w)", ""));
        assertThat(all.network().memberPorts()).containsEntry(new Address("db2.example.net", 27017), 27118);
        assertThat(all.fence().namespaces()).containsExactly("shop.orders", "*.events");
        assertThat(all.audit().retainSize()).isEqualTo(20L << 30);
        assertThat(all.audit().retainAge()).isEqualTo(Duration.ofDays(30));
    }

    @ParameterizedTest
    @EnumSource(names = "CONFIG", mode = EnumSource.Mode.EXCLUDE)
    void everySettingIsInTheExampleAndTheManual(Setting setting) throws IOException {
        assertThat(Files.readString(EXAMPLE)).containsPattern("(?m)^#?" + setting.key() + ": ");
        String row = "| `" + setting.key() + "` | "
                + (setting.defaultValue() == null ? "" : "`" + setting.defaultValue() + "`");
        assertThat(Files.readString(Path.of("../docs/settings.md"))).contains(row);
    }

    @Test
    void flagsBeatVariablesWhichBeatTheFile() throws IOException {
        Settings settings = SettingsLoader.load(
                Map.of("threads", "7"),
                Map.of(
                        "OIDPROXY_CONFIG",
                        file("threads: 5\nfence: a.b\nmode: observe"),
                        "OIDPROXY_THREADS",
                        "6",
                        "OIDPROXY_FENCE",
                        "c.d, e.*",
                        "OIDPROXY_MODE",
                        ""));

        assertThat(settings.network().threads()).isEqualTo(7);
        assertThat(settings.fence().namespaces()).containsExactly("c.d", "e.*");
        assertThat(settings.ids().mode()).isEqualTo(Settings.Mode.OBSERVE);
    }

    @ParameterizedTest
    @CsvSource({"000010, 16", "1e5, 485", "0xFF, 255", "\"fffffd\", 16777213"})
    void aCounterIsHexWhateverYamlWouldMakeOfIt(String text, int counter) throws IOException {
        assertThat(yaml("counter-start: " + text).ids().counterStart()).isEqualTo(counter);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "# nothing\n",
                "---\n",
                "\ufeffmode: assign\r\n\r\n",
                "MODE: Assign",
                "audit_file_size: 64 mib",
                "admin: null\nfence: []\nfence-app:",
                "max-connections: 10,000",
                "stall-timeout: 0.5 minutes",
                "allow-x509-login: No",
                "listen: 27117",
                "{\"mode\": \"assign\"}"
            })
    void ordinarySpellingsAreAccepted(String text) throws IOException {
        assertThat(yaml(text)).isEqualTo(DEFAULTS);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            mode: assign/lisen: x         | s.yaml, line 2: unknown key 'lisen'; did you mean listen?
            auditDir: x                   | did you mean audit-dir?
            mode: obsrve                  | line 1, mode: cannot use 'obsrve': the choices are assign, observe; did you mean observe?
            mode: assign/mode: observe    | line 2: 'mode' is set twice
            tls-ca-file:                  | line 1, tls-ca-file: the value is empty
            stall-timeout: 30             | expected a number and a unit
            max-buffered: 1MB             | expected at least 16MB
            listen: h:70000               | a port is a number from 0 to 65535
            listen: [::1]                 | quote a value
            advertise: h:27117            | without a port
            counter-start: 1000000        | up to 6 hex digits
            fence:/  - a.b/  - orders     | line 3, fence: cannot use 'orders'
            fence: *.events               | starts with * needs quotes
            member-port: a:1=5,b:1=5      | repeats a member or a port
            tls-ca-file: ca.pem           | set tls-certificate-key-file too
            mode=assign                   | expected lines of 'key: value'
            """)
    void aMistakeIsNamedWithItsPlace(String lines, String message) {
        assertThatThrownBy(() -> yaml(lines.replace('/', '\n')))
                .isInstanceOf(SettingsException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "upstream: mongo://u:hunter2@h",
                "upstream: \"mongodb://u:hunter2@h",
                "listen: mongodb://u:hunter2@h",
                "mongodb://u:hunter2@h: x",
                "tls-key-password: *hunter2",
                "tls-key-password: hunter2"
            })
    void noMessageShowsAPassword(String text) {
        assertThatThrownBy(() -> yaml(text))
                .isInstanceOf(SettingsException.class)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aMistypedVariableIsRefusedButThoseOfOthersAreNot() {
        assertThatThrownBy(() -> SettingsLoader.load(Map.of(), Map.of("OIDPROXY_AUDITDIR", "x")))
                .hasMessage("OIDPROXY_AUDITDIR: unknown variable; did you mean OIDPROXY_AUDIT_DIR?");

        Map<String, String> others = Map.of(
                "OIDPROXY_MONGOD", "/bin/mongod",
                "OIDPROXY_JAVA_OPTS", "-Xmx1g",
                "OIDPROXY_SERVICE_HOST", "10.0.0.1",
                "OIDPROXY_SERVICE_PORT_ADMIN", "9117",
                "OIDPROXY_PORT", "tcp://10.0.0.1:27117",
                "OIDPROXY_PORT_27117_TCP_ADDR", "10.0.0.1",
                "OIDPROXY_MEMBER_PORT", "tcp://10.0.0.2:27117");
        assertThat(SettingsLoader.load(Map.of(), others)).isEqualTo(DEFAULTS);
    }

    @Test
    void aMissingHugeOrBottomlessFileIsRefused() {
        assertThatThrownBy(() -> SettingsLoader.load(Map.of("config", "absent.yaml"), Map.of()))
                .hasMessageContaining("no such settings file");
        assertThatThrownBy(() -> yaml("#".repeat(2 << 20))).hasMessageContaining("at most 1MB");
        assertThatThrownBy(() -> yaml("fence: " + "[".repeat(50_000))).isInstanceOf(SettingsException.class);
    }
}
