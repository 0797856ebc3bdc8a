package dev.oidproxy.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.config.SettingsLoader;
import dev.oidproxy.lab.server.Certificates;
import dev.oidproxy.lab.server.Deployment;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.proxy.ProxyServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A rule on a series that does not exist never fires, and promtool, which is given its series, cannot know. */
class MetricNamesIT {
    private static final Path RULES = Path.of("prometheus/alerts.yaml");

    private static List<String> scraped;

    @BeforeAll
    static void scrape(@TempDir Path audit) throws IOException {
        Certificates certificates = Certificates.shared();
        try (Deployment server = TestServers.standalone(ServerOptions.defaults().withTls(certificates))) {
            String admin = "127.0.0.1:" + freePort();
            Map<String, String> flags = Map.of(
                    "upstream",
                    server.uri() + "&tlsCertificateKeyFile=" + certificates.client(),
                    "listen",
                    "0",
                    "admin",
                    admin,
                    "audit-dir",
                    audit.toString(),
                    "fleet",
                    server.uri(),
                    "fence",
                    "*.*",
                    "tls-certificate-key-file",
                    certificates.server().toString(),
                    "tls-ca-file",
                    certificates.authority().toString());
            try (ProxyServer proxy = ProxyServer.start(SettingsLoader.load(flags, Map.of()), InstantSource.system());
                    InputStream metrics =
                            URI.create("http://" + admin + "/metrics").toURL().openStream()) {
                scraped = new String(metrics.readAllBytes(), StandardCharsets.UTF_8)
                        .lines()
                        .toList();
            }
        }
    }

    @Test
    void everyMetricAndLabelThatARuleNamesIsExported() throws IOException {
        List<String> rules = rules();
        assertThat(rules).isNotEmpty();
        for (String rule : rules) {
            List<MatchResult> selectors = find("(oidproxy_\\w+)(\\{[^}]*}|)", rule);
            assertThat(selectors).as(rule).isNotEmpty();
            for (MatchResult selector : selectors) {
                List<String> series = series(selector.group(1));
                assertThat(series).as(selector.group()).isNotEmpty();
                for (MatchResult matcher : find("(\\w+)=~?\"([^\"]*)\"", selector.group(2))) {
                    for (String value : matcher.group(2).split("\\|")) {
                        String label = matcher.group(1) + "=\"" + value + "\"";
                        assertThat(series).as(label).anyMatch(line -> line.contains(label));
                    }
                }
                for (MatchResult shown : find("\\$labels\\.(?!instance)(\\w+)", rule)) {
                    assertThat(series).as(shown.group()).allMatch(line -> line.contains(shown.group(1) + "=\""));
                }
            }
        }
    }

    @Test
    void everyRuleHasATestAndIsInTheManual() throws IOException {
        String tests = Files.readString(RULES.resolveSibling("alerts.test.yaml"));
        for (String rule : rules()) {
            String name = rule.lines().findFirst().orElseThrow();
            assertThat(tests).contains("alertname=\"" + name + "\"");
            assertThat(manual()).contains("`" + name + "`");
        }
    }

    @Test
    void everyMetricIsInTheManual() throws IOException {
        List<String> names = find("# TYPE oidproxy_(\\w+)", String.join("\n", scraped)).stream()
                .map(type -> type.group(1))
                .toList();
        assertThat(names).isNotEmpty();
        assertThat(find("`(\\w+)[`{]", manual()).stream().map(name -> name.group(1)))
                .containsAll(names);
    }

    private static String manual() throws IOException {
        return Files.readString(Path.of("../docs/monitoring.md"));
    }

    /** The text of each, from its name on. */
    private static List<String> rules() throws IOException {
        return Pattern.compile("- alert: ")
                .splitAsStream(Files.readString(RULES))
                .skip(1)
                .toList();
    }

    private static List<String> series(String name) {
        return scraped.stream()
                .filter(line -> line.startsWith(name + " ") || line.startsWith(name + "{"))
                .toList();
    }

    private static List<MatchResult> find(String pattern, String text) {
        return Pattern.compile(pattern).matcher(text).results().toList();
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
