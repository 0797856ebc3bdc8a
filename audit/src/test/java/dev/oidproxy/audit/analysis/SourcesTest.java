package dev.oidproxy.audit.analysis;

import static dev.oidproxy.audit.analysis.Traffic.at;
import static dev.oidproxy.audit.analysis.Traffic.id;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.analysis.Finding.Kind;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Source;
import dev.oidproxy.audit.report.Report;
import dev.oidproxy.audit.report.Review;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.audit.report.TextReport;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Sources other than a proxy's log get the same review. */
class SourcesTest {
    private static final long GENERATOR = 0x20_0000_0001L;

    private static final Source TWO_COLLECTIONS = pipeline -> {
        pipeline.ids(Arrival.listed("shop.orders", id(0, GENERATOR, 1)));
        pipeline.ids(Arrival.listed("shop.orders", id(0, GENERATOR, 2)));
        pipeline.ids(Arrival.listed("shop.archive", id(0, GENERATOR, 1)));
        pipeline.ids(Arrival.listed("shop.orders", id(0, GENERATOR, 2)));
    };

    @Test
    void aListHasAnOrderAndDuplicatesInEachNamespace() throws IOException {
        Report report = Review.of(TWO_COLLECTIONS, Selection.ALL);
        StringWriter text = new StringWriter();
        TextReport.write(report, new PrintWriter(text));

        assertThat(report.summary().namespaces())
                .extracting(Summary.NamespaceRow::ns, Summary.NamespaceRow::documents, Summary.NamespaceRow::late)
                .containsExactly(tuple("shop.orders", 3L, 0L), tuple("shop.archive", 1L, 0L));
        assertThat(report.summary().findings())
                .extracting(Finding::kind, Finding::subject, Finding::count)
                .containsExactly(tuple(Kind.DUPLICATE_ID, "shop.orders", 1L));
        assertThat(text.toString()).contains("shop.archive");
    }

    @Test
    void aSelectionNarrowsAnySource() throws IOException {
        Selection archive = new Selection(List.of("*.archive"), List.of(), null, null);

        assertThat(Review.of(TWO_COLLECTIONS, archive).summary().documents()).isEqualTo(1);
    }

    @Test
    void arrivalTimesShowASlowClockThoughNoClientIsKnown() throws IOException {
        Source history = pipeline -> {
            for (int tenth = 0; tenth < 80; tenth++) {
                Oid id = id(tenth / 10.0 - 5, GENERATOR, tenth);
                pipeline.ids(new Arrival("shop.orders", id, 1, Origin.UNKNOWN, true, at(tenth / 10.0), true, null));
            }
        };

        assertThat(Review.of(history, Selection.ALL).verdict())
                .isEqualTo("The clock of generator 2000000001 is 5.0 s slow, since 2027-01-15 08:00:00 UTC.");
    }
}
