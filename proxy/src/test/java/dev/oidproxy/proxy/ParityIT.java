package dev.oidproxy.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.oidproxy.audit.Origin;
import dev.oidproxy.lab.compare.Comparison;
import dev.oidproxy.lab.compare.Result;
import dev.oidproxy.lab.compare.Scenario;
import dev.oidproxy.lab.compare.Scenario.Venue;
import dev.oidproxy.lab.compare.Scenarios;
import dev.oidproxy.lab.server.Certificates;
import dev.oidproxy.lab.server.Deployment;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.lab.wire.Endpoint;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Every scenario that a standalone can run, directly and through the proxy. */
class ParityIT extends ProxyFixture {
    /** The one known difference: up to 8.0 a server sends a browser a note before it closes; the proxy only closes. */
    private static final Result.Difference NO_WEB_PAGE = new Result.Difference("answer", "HTTP/1.0 200 OK", "none");

    @TestFactory
    Stream<DynamicTest> assigning() throws IOException {
        return Stream.concat(plain("assign"), secured("assign"));
    }

    @TestFactory
    Stream<DynamicTest> observing() throws IOException {
        return Stream.concat(plain("observe"), secured("observe"));
    }

    /** Not the shared server: some scenarios set fail points and write to system collections. */
    private Stream<DynamicTest> plain(String mode) throws IOException {
        Deployment server = closing(TestServers.standalone(ServerOptions.forTests()));
        proxy = closing(TestProxy.start(server.uri(), audit, "mode", mode));
        return tests(server, proxy.uri(), mode, Venue.ANY_SERVER, Venue.TEST_SERVER);
    }

    private Stream<DynamicTest> secured(String mode) throws IOException {
        Certificates tls = Certificates.shared();
        Deployment server = closing(
                TestServers.standalone(ServerOptions.defaults().withAuth().withTls(tls)));
        proxy = closing(TestProxy.start(
                server.anonymousUri(),
                audit,
                "mode",
                mode,
                "tls-certificate-key-file",
                tls.server().toString()));
        String uri = "mongodb://" + Endpoint.of(proxy.uri()).seeds().get(0) + "/?" + tls.uriOptions();
        return tests(server, uri, mode, Venue.SECURED_TEST_SERVER);
    }

    private Stream<DynamicTest> tests(Deployment server, String proxyUri, String mode, Venue... venues)
            throws IOException {
        Endpoint direct = Endpoint.of(server.uri());
        Comparison comparison = closing(Comparison.open(direct, direct.via(proxyUri)));
        return Stream.of(venues)
                .flatMap(venue -> Scenarios.at(venue).stream())
                .filter(scenario -> scenario.obstacle(comparison.server()).isEmpty())
                .map(scenario -> dynamicTest(scenario.name(), () -> check(scenario, comparison.run(scenario), mode)));
    }

    private static void check(Scenario scenario, Result result, String mode) {
        if (scenario.name().equals("garbage: HTTP") && result.differences().equals(List.of(NO_WEB_PAGE))) {
            return;
        }
        assertThat(result.differences()).as(scenario.name()).isEmpty();
        assertThat(result.verdict())
                .as("%s: %s", scenario.name(), result.notes())
                .isNotEqualTo(Result.Verdict.SKIPPED);

        Set<Integer> codes = result.direct().codes();
        assertThat(codes.isEmpty() ? Set.of(Scenario.OK) : codes)
                .as("error codes of %s", scenario.name())
                .isSubsetOf(scenario.possibleCodes());

        if (mode.equals("observe")) {
            assertThat(result.verdict()).as(scenario.name()).isEqualTo(Result.Verdict.SAME);
        } else if (!scenario.mayLeaveIdsToServer()) {
            assertThat(result.proxy().origins()).as(scenario.name()).doesNotContain(Origin.SERVER);
        }
    }
}
