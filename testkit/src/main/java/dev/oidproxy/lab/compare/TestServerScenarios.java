package dev.oidproxy.lab.compare;

import static dev.oidproxy.lab.compare.Fixtures.numbered;
import static dev.oidproxy.lab.compare.MalformedScenarios.refused;

import dev.oidproxy.lab.wire.Section;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** The scenarios that are not fit for a user's server. {@link Scenarios#at} finds them as a service. */
public final class TestServerScenarios implements Scenarios.ForTests {
    @Override
    public List<Scenario> all() {
        return Stream.of(
                        List.of(
                                refused(
                                                "security token section",
                                                t -> t.insert("{}").with(new Section.Other(2, new byte[] {'x', 0})))
                                        .gives(13, 40432)
                                        .onTestServer(),
                                Scenario.of("failure: write concern error", TestServerScenarios::writeConcernError)
                                        .gives(64)
                                        .onTestServer()),
                        SystemCollectionScenarios.all(),
                        LargeMessageScenarios.all(),
                        OddWireScenarios.all(),
                        ConnectionScenarios.all())
                .flatMap(List::stream)
                .toList();
    }

    private static void writeConcernError(Trial t) throws IOException {
        t.prepareDirectly(t.adminCommand("{configureFailPoint: 'failCommand', mode: {times: 1}, data: {failCommands:"
                + " ['insert'], writeConcernError: {code: 64, errmsg: 'waiting for replication timed out'}}}"));
        t.ask(t.insert(numbered(2)));
    }
}
