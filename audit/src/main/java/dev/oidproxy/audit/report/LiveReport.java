package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.analysis.Analysis;
import dev.oidproxy.audit.analysis.Observer;
import dev.oidproxy.audit.internal.live.LivePage;
import dev.oidproxy.audit.internal.live.Panel;
import dev.oidproxy.audit.internal.pipeline.Coverage;
import dev.oidproxy.audit.internal.pipeline.Limits;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import org.apache.commons.io.output.ByteArrayOutputStream;
import org.apache.commons.io.output.ThresholdingOutputStream;

/** A report from the tables that the proxy keeps anyway, so that its cost does not grow with the log. */
final class LiveReport implements LivePage {
    private static final List<String> BLIND_SPOTS = List.of(
            "This page reviews only the writes and reads that passed this proxy since it started. The report command,"
                    + " given their audit directories, also covers earlier runs and other proxies, and checks the seals.",
            "The last few seconds, and writes that still wait for a commit or a retry, are not fully judged yet.");

    private final Plots plots = new Plots(Limits.LIVE);
    private final Event.Start start;
    private final Path log;
    private final InstantSource clock;

    LiveReport(Event.Start start, Path log, InstantSource clock) {
        this.start = start;
        this.log = log;
        this.clock = clock;
    }

    @Override
    public Observer observer() {
        return plots;
    }

    @Override
    public byte[] render(Analysis analysis, List<String> gaps, List<Panel> panels) {
        Coverage coverage = new Coverage(
                Coverage.Kind.LOG,
                "live from proxy " + start.proxy(),
                Micros.instant(start.time()),
                clock.instant(),
                BLIND_SPOTS);
        plots.finish(analysis);
        Report report = new Report(
                analysis.soFar(),
                new Report.Reading(Selection.ALL, coverage, true, plots, null),
                List.of(log.toString()));
        // Gaps go into the verdict, which would otherwise be an all-clear for events that were never seen.
        return html(report.with(List.of(), gaps), panels);
    }

    private static byte[] html(Report report, List<Panel> panels) {
        ByteArrayOutputStream page = new ByteArrayOutputStream();
        OutputStream bounded = new ThresholdingOutputStream(
                MAX_BYTES,
                full -> {
                    throw new TooLarge();
                },
                out -> page);
        try {
            HtmlReport.write(report, panels, new OutputStreamWriter(bounded, StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return page.toByteArray();
    }
}
