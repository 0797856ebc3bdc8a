package dev.oidproxy.audit.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.audit.analysis.Summary;
import dev.oidproxy.audit.export.Export;
import dev.oidproxy.audit.export.Rows;
import dev.oidproxy.audit.report.Review;
import dev.oidproxy.audit.report.Trace;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every command settles a committed transaction of scattered ids alike. */
class LargeTransactionTest {
    private static final int BATCH = 250;

    @TempDir
    Path directory;

    private final List<String> exportWarnings = new ArrayList<>();

    private List<Path> log(int documents) throws IOException {
        Session session = new Session(1, 1, true);
        int statements = documents / BATCH;
        try (AuditLog log = Logs.open(directory, "a", Logs.LARGE)) {
            for (int statement = 0; statement < statements; statement++) {
                Run[] runs = IntStream.range(statement * BATCH, (statement + 1) * BATCH)
                        .mapToObj(n -> Events.run(2 * n, 1, Outcome.UNCONFIRMED))
                        .toArray(Run[]::new);
                log.append(Events.insert(Events.timing(statement + 1), Events.SHOP, session, runs));
            }
            log.append(new Event.Transaction(Events.timing(statements + 1), Events.SHOP, session, Outcome.STORED, 0));
        }
        return List.of(directory);
    }

    private long exported(List<Path> logs, Outcome outcome) throws IOException {
        StringWriter out = new StringWriter();
        Export.write(logs, ns -> true, Set.of(outcome), Rows.Format.JSON, out, exportWarnings::add);
        return out.toString().lines().count();
    }

    @Test
    void allOfItIsStored() throws IOException {
        List<Path> logs = log(60_000);

        Summary summary = Review.ofLogs(logs).summary();

        assertThat(exported(logs, Outcome.STORED)).isEqualTo(60_000);
        assertThat(summary.outcomes()).containsEntry(Outcome.STORED, 60_000L);
        assertThat(Trace.of(Events.id(0), logs, fraction -> {}).uses())
                .extracting(Trace.Use::outcome)
                .containsExactly(Outcome.STORED);
        assertThat(summary.limits()).isEmpty();
        assertThat(exportWarnings).isEmpty();
    }

    @Test
    void pastTheLimitEveryCommandLeavesTheSameUnconfirmedAndSaysSo() throws IOException {
        List<Path> logs = log(120_000);
        List<String> traceWarnings = new ArrayList<>();

        Summary summary = Review.ofLogs(logs).summary();
        Trace trace = Trace.of(Events.id(0), logs, fraction -> {}, traceWarnings::add);

        assertThat(exported(logs, Outcome.UNCONFIRMED)).isEqualTo(100_000);
        assertThat(summary.outcomes()).containsEntry(Outcome.UNCONFIRMED, 100_000L);
        assertThat(trace.uses()).extracting(Trace.Use::outcome).containsExactly(Outcome.UNCONFIRMED);
        assertThat(summary.limits()).singleElement().asString().contains("unconfirmed", "100,000 documents");
        assertThat(exportWarnings).isEqualTo(summary.limits()).isEqualTo(traceWarnings);
    }
}
