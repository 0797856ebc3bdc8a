package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.oidproxy.lab.ProxyLauncher;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.lab.server.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

@Tag("drivers")
class SlowClockIT {
    private static final int DOCUMENTS = 350;

    @Test
    void theReportNamesTheWriterWithTheSlowClockAndNoOther() throws Exception {
        try (Workspace workspace = Workspace.create()) {
            String log = workspace.directory().resolve("audit").toString();
            try (ProxyLauncher.Running proxy = new InProcessProxy()
                    .start(Map.of("upstream", TestServers.shared().uri(), "listen", "127.0.0.1:0", "audit-dir", log))) {
                String database = TestServers.newDatabase();
                Map<String, List<String>> writers = Map.of(
                        "slow-python", List.of("faketime", "-f", "-3s", "python", script("steady.py")),
                        "python", List.of("python", script("steady.py")),
                        "node", List.of("node", script("steady.js")));
                Map<Path, Process> running = new HashMap<>();
                writers.forEach((app, command) -> {
                    Path output = workspace.directory().resolve(app + ".txt");
                    Stream<String> arguments = Stream.of(proxy.uri(), app, database, String.valueOf(DOCUMENTS));
                    running.put(
                            output,
                            workspace.start(
                                    Stream.concat(command.stream(), arguments).toList(), output));
                });
                for (Map.Entry<Path, Process> writer : running.entrySet()) {
                    assertThat(writer.getValue().waitFor(2, TimeUnit.MINUTES)).isTrue();
                    assertThat(writer.getValue().exitValue())
                            .as(Files.readString(writer.getKey()))
                            .isZero();
                }
            }

            JsonNode report = Invocation.of("report", log, "--format", "json").json();

            assertThat(report.get("documents").asInt()).isEqualTo(3 * DOCUMENTS);
            assertThat(report.get("findings"))
                    .filteredOn(finding -> !finding.get("severity").asString().equals("info"))
                    .singleElement()
                    .satisfies(finding -> {
                        assertThat(finding.get("kind").asString()).isEqualTo("clock_skew");
                        assertThat(finding.get("apps")).map(JsonNode::asString).containsExactly("slow-python");
                        assertThat(finding.at("/details/offsetSeconds").asDouble())
                                .isCloseTo(-3, within(1.0));
                    });
        }
    }

    private static String script(String name) throws Exception {
        return Path.of(SlowClockIT.class.getResource("/writers/" + name).toURI())
                .toString();
    }
}
