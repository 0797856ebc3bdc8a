package dev.oidproxy.cli;

import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.log.IdList;
import dev.oidproxy.audit.report.HtmlReport;
import dev.oidproxy.audit.report.JsonReport;
import dev.oidproxy.audit.report.Report;
import dev.oidproxy.audit.report.Review;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.audit.report.TextReport;
import dev.oidproxy.config.internal.SealKeys;
import dev.oidproxy.objectid.TimeText;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.security.PublicKey;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "report",
        description = "Review an audit log, or a plain list of ids.",
        footer =
                "%nA time is 2026-01-31, '2026-01-31 09:30', 2026-01-31T09:30:00+02:00 or epoch seconds; UTC unless told.")
@SuppressWarnings("NullAway.Init")
final class ReportCommand implements Callable<Integer> {
    enum Format {
        TEXT,
        JSON,
        HTML
    }

    @Spec
    private CommandSpec spec;

    @Parameters(
            arity = "0..*",
            paramLabel = "DIR",
            description = "Audit directories or files, read as one log. - is standard input.")
    private List<Path> logs = new ArrayList<>();

    @Option(
            names = "--ids",
            paramLabel = "FILE",
            description = "Review a list of ids instead: one a line, or from mongoexport. - is standard input.")
    private @Nullable Path ids;

    @Option(names = "--format", paramLabel = "text|json|html", description = "Text by default.")
    private Format format = Format.TEXT;

    @Mixin
    private Gate gate;

    @Option(
            names = {"--ns", "--namespace"},
            paramLabel = "DB.COLLECTION",
            split = ",",
            description = "Only these namespaces; * stands for any text and ? for a character.")
    private List<String> namespaces = new ArrayList<>();

    @Option(
            names = "--app",
            paramLabel = "NAME",
            description =
                    "Only the writes of this application; repeatable, and * stands for any text and ? for a character.")
    private List<String> apps = new ArrayList<>();

    @Option(names = "--from", paramLabel = "TIME", description = "Only what arrived at or after this time.")
    private @Nullable String from;

    @Option(names = "--to", paramLabel = "TIME", description = "Only what arrived before this time.")
    private @Nullable String to;

    @Option(
            names = "--public-key",
            paramLabel = "FILE",
            description =
                    "Require seals signed by this Ed25519 key, and exit with 1 if the log is altered. Repeatable.")
    private List<Path> keyFiles = new ArrayList<>();

    @Override
    public Integer call() throws IOException {
        Report report = review(selection());
        boolean unproven = !keyFiles.isEmpty()
                && report.summary().findings().stream().anyMatch(finding -> finding.kind() == Finding.Kind.LOG_ALTERED);
        boolean failed = unproven || gate.fails(report);
        return Exit.after(() -> print(gate.narrow(report)), failed ? Exit.FOUND : Exit.OK);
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
        Path list = ids;
        if (logs.isEmpty() == (list == null)) {
            throw usage("give either audit directories or --ids FILE");
        }
        if (list == null) {
            List<PublicKey> keys = keyFiles.stream()
                    .map(file -> SealKeys.publicKey("--public-key", file))
                    .toList();
            try (Progress progress = new Progress(spec.commandLine().getErr())) {
                return Review.ofLogs(logs, selection, progress, keys);
            }
        }
        if (!keyFiles.isEmpty()) {
            throw usage("a list of ids has no seals; leave out --public-key");
        }
        if (!namespaces.isEmpty() || !apps.isEmpty()) {
            throw usage("a list of ids has no namespaces or applications; leave out --ns and --app");
        }
        return Review.ofIds(
                list.toString().equals("-")
                        ? each -> IdList.read(System.in, "standard input", each)
                        : each -> IdList.read(list, each),
                selection);
    }

    private Selection selection() {
        Instant start = time(from);
        Instant end = time(to);
        if (start != null && end != null && !start.isBefore(end)) {
            throw usage("--from must be earlier than --to");
        }
        return new Selection(namespaces, apps, start, end);
    }

    private @Nullable Instant time(@Nullable String text) {
        return text == null ? null : Converters.read(spec, "", () -> TimeText.parse(text, ZoneOffset.UTC));
    }

    private ParameterException usage(String message) {
        return new ParameterException(spec.commandLine(), message);
    }
}
