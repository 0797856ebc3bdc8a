package dev.oidproxy.lab.compare;

import java.util.List;
import java.util.stream.Stream;

/** The one list of scenarios, which {@code compare} and the parity tests share. */
public final class Scenarios {
    private Scenarios() {}

    public static List<Scenario> at(Scenario.Venue venue) {
        return Stream.of(
                        DriverScenarios.all(),
                        IdScenarios.all(),
                        MalformedScenarios.all(),
                        ReplyScenarios.all(),
                        BulkWriteScenarios.all(),
                        CollectionScenarios.all(),
                        SizeScenarios.all(),
                        SessionScenarios.all(),
                        WireScenarios.all(),
                        ConnectionScenarios.all())
                .flatMap(List::stream)
                .filter(scenario -> scenario.venue() == venue)
                .toList();
    }
}
