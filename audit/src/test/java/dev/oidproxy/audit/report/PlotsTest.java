package dev.oidproxy.audit.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.audit.analysis.Analysis;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.objectid.Oid;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlotsTest {
    private static final long START = 1_800_000_000L;

    private final Plots plots = new Plots(Limits.LIVE);
    private final Analysis analysis = new Analysis(plots);

    @Test
    void aPlotThatWasDrawnStaysAsItWasAndTheNextHasTheNewIds() {
        arrive("a.b", "g", 0, 10);
        plots.finish(analysis);
        OrderSamples.Plot first = plots.order("a.b");

        arrive("a.b", "g", 10, 30);
        plots.finish(analysis);

        assertThat(first.whole().points()).hasSize(10);
        assertThat(plots.order("a.b").whole().points()).hasSize(30);
    }

    @Test
    void aLongLogIsSampledFromEndToEnd() {
        arrive("a.b", "g", 0, 100_000);
        plots.finish(analysis);

        assertThat(plots.order("a.b").whole().points())
                .hasSizeBetween(900, 2000)
                .anyMatch(point -> point.place() < 500)
                .anyMatch(point -> point.place() > 99_500);
    }

    @Test
    void inACrowdFewAreSampledButAQuietSuspectAndItsNamespaceAre() {
        IntStream.range(0, 500).forEach(n -> arrive("a.n" + n, "g" + n, 0, 100));
        arrive("a.quiet", "quiet", 0, 3);

        plots.suspected("quiet");
        arrive("a.quiet", "quiet", 3, 10);
        plots.finish(analysis);

        assertThat(IntStream.range(0, 500).mapToObj(n -> plots.order("a.n" + n)).filter(Objects::nonNull))
                .hasSizeBetween(16, 30);
        assertThat(plots.generators().plotOf("g499").points()).hasSize(2);
        assertThat(plots.generators().plotOf("quiet").points()).hasSize(9);
        assertThat(plots.order("a.quiet").skipped()).isEqualTo(3);
    }

    @Test
    void readersAndApplicationNamesAreBoundedOverAllNamespaces() {
        for (int ns = 0; ns < 100; ns++) {
            for (int pod = 0; pod < 300; pod++) {
                Client client = new Client(pod, "10.0.0.1:1", "pod-" + pod, "nodejs", "7");
                Event.Poll poll = new Event.Poll(new Timing(1, 2, 0, 1), client, "a.n" + ns, id(0), false, false, null);
                plots.happened(new Entry("proxy", poll));
            }
        }
        plots.finish(analysis);

        assertThat(plots.appsOf("a.n0")).hasSize(256);
        assertThat(plots.appsOf("a.n99")).hasSize(8);
        assertThat(IntStream.range(0, 100)
                        .mapToObj(ns -> plots.order("a.n" + ns))
                        .filter(Objects::nonNull)
                        .flatMap(plot -> plot.whole().readers().stream()))
                .hasSize(48);
    }

    private void arrive(String ns, String generator, int from, int to) {
        IntStream.range(from, to).forEach(n -> plots.arrived(ns, generator, id(n), 1, (START + n) * 1_000_000, false));
    }

    private static Oid id(int n) {
        return Oid.of(START + n, 0xa0_0000_00a0L, n);
    }
}
