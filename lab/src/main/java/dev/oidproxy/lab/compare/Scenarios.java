package dev.oidproxy.lab.compare;

import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** The one list of scenarios, which {@code compare} and the parity tests share. */
public final class Scenarios {
    private Scenarios() {}

    /** The scenarios for test servers, which are not shipped. */
    interface ForTests {
        List<Scenario> all();
    }

    /** A venue other than {@code ANY_SERVER} needs {@code oidproxy-testkit} on the class path. */
    public static List<Scenario> at(Scenario.Venue venue) {
        if (venue != Scenario.Venue.ANY_SERVER) {
            return ServiceLoader.load(ForTests.class)
                    .findFirst()
                    .orElseThrow(() -> new IllegalStateException("scenarios for test servers need oidproxy-testkit"))
                    .all()
                    .stream()
                    .filter(scenario -> scenario.venue() == venue)
                    .toList();
        }
        return Stream.of(
                        DriverScenarios.all(),
                        IdScenarios.all(),
                        MalformedScenarios.all(),
                        ReplyScenarios.all(),
                        BulkWriteScenarios.all(),
                        CollectionScenarios.all(),
                        SizeScenarios.all(),
                        SessionScenarios.all(),
                        WireScenarios.all())
                .flatMap(List::stream)
                .toList();
    }
}
