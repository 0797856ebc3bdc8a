package dev.oidproxy.cli;

import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.internal.listing.Caveats;
import dev.oidproxy.audit.internal.listing.Listing;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.EventSink;
import dev.oidproxy.audit.report.HtmlReport;
import dev.oidproxy.audit.report.JsonReport;
import dev.oidproxy.audit.report.Report;
import dev.oidproxy.audit.report.Review;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.audit.report.TextReport;
import dev.oidproxy.config.internal.SealKeys;
import dev.oidproxy.sources.internal.DatabaseUri;
import dev.oidproxy.sources.internal.recover.Asked;
import dev.oidproxy.sources.internal.recover.Copy;
import dev.oidproxy.sources.internal.recover.Recovery;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.security.PublicKey;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "report",
        description = "Review the ids of an audit log, a running database, or a file.",
        footer = Narrowing.FOOTER)
@SuppressWarnings("NullAway.Init")
final class ReportCommand implements Callable<Integer> {
    enum Format {
        TEXT,
        JSON,
        HTML
    }

    @Spec
    private CommandSpec spec;

    @Mixin
    private Subject subject;

    @Option(names = "--format", paramLabel = "text|json|html", description = "Text by default.")
    private Format format = Format.TEXT;

    @Mixin
    private Narrowing narrowing;

    @Mixin
    private CopyOptions copy;

    @Mixin
    private Gate gate;

    @Option(
            names = "--public-key",
            paramLabel = "FILE",
            description =
                    "Require seals signed by this Ed25519 key, and exit with 1 if the log is altered. Repeatable.")
    private List<Path> keyFiles = new ArrayList<>();

    @Override
    public Integer call() throws IOException {
        Report report = review(narrowing.selection()).advising(subject.words(), copy.words());
        boolean unproven = !keyFiles.isEmpty()
                && report.summary().findings().stream().anyMatch(finding -> finding.kind() == Finding.Kind.LOG_ALTERED);
        return Exit.after(() -> print(gate.narrow(report)), unproven || gate.fails(report) ? Exit.FOUND : Exit.OK);
    }

    private void print(Report report) throws IOException {
        PrintWriter out = spec.commandLine().getOut();
        switch (format) {
            case TEXT -> TextReport.write(report, out);
            case JSON -> JsonReport.write(report, out);
            case HTML -> HtmlReport.write(report, out);
        }
    }

    private Report review(Selection selection) throws IOException {
        subject.check(selection);
        List<PublicKey> keys = keys();
        if (!copy.isGiven() && subject.isLog()) {
            // With no sink that wants every event, a window leaves most of a long log out.
            try (Progress progress = new Progress(spec.commandLine().getErr())) {
                return format == Format.HTML
                        ? Review.ofLogs(subject.logs(), selection, progress, keys)
                        : Review.ofLogsWithoutCharts(subject.logs(), selection, progress, keys);
            }
        }
        if (!copy.isGiven()) {
            return subject.review(selection, selection, keys, new EventSink() {
                @Override
                public void ids(Arrival ids) {
                    if (!selection.namespaces().isEmpty() && ids.ns().equals(Arrival.NO_NAMESPACE)) {
                        throw new ParameterException(spec.commandLine(), "this list has no namespaces; leave out --ns");
                    }
                }
            });
        }
        DatabaseUri database = subject.database();
        Recovery recovery = new Recovery(
                new Asked(selection, EnumSet.allOf(Outcome.class)),
                database == null ? null : new Recovery.Home(database, true),
                Caveats.unspoken());
        try (Copy other = copy.open(subject)) {
            return recovery.compare(
                    (needed, alongside) -> subject.review(selection, needed, keys, alongside),
                    other,
                    Listing.NOWHERE,
                    InstantSource.system());
        }
    }

    private List<PublicKey> keys() {
        if (!keyFiles.isEmpty() && !subject.isLog()) {
            throw new ParameterException(
                    spec.commandLine(), "a database or a list of ids has no seals; leave out --public-key");
        }
        return keyFiles.stream()
                .map(file -> SealKeys.publicKey("--public-key", file))
                .toList();
    }
}
