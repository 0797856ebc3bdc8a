package dev.oidproxy.audit.report;

import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.analysis.Summary;
import dev.oidproxy.audit.log.Sealing;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.SerializationFeature;

/**
 * The report as one page that needs no network. The data goes in as JSON and the page's script sets it as text, so
 * no name can become markup; the page's policy lets nothing but that script run.
 */
public final class HtmlReport {
    private static final int NAMESPACES = 50;
    private static final int NAMESPACES_DRAWN = 8;
    private static final int GENERATORS = 100;
    private static final int GENERATORS_DRAWN = 12;

    record NamespaceView(
            Summary.NamespaceRow row, Map<String, Long> causes, String lag, Plots.@Nullable OrderPlot plot) {}

    record GeneratorView(Summary.GeneratorRow row, Plots.@Nullable CounterPlot plot) {}

    record View(
            String verdict,
            String scope,
            boolean timed,
            long documents,
            List<NamespaceView> namespaces,
            int namespaceCount,
            List<GeneratorView> generators,
            int generatorCount,
            @Nullable String seals,
            List<Finding> findings,
            List<String> limits) {}

    private HtmlReport() {}

    public static void write(Report report, Writer out) throws IOException {
        String script = resource("charts.js") + resource("report.js");
        String data = JsonReport.MAPPER
                .writer()
                .without(SerializationFeature.INDENT_OUTPUT)
                .writeValueAsString(view(report));
        out.write(resource("report.html")
                .formatted(sha256(script), resource("report.css"), data.replace("<", "\\u003c"), script));
        out.flush();
    }

    private static View view(Report report) {
        Summary summary = report.summary();
        List<NamespaceView> namespaces = new ArrayList<>();
        for (Summary.NamespaceRow row :
                summary.namespaces().stream().limit(NAMESPACES).toList()) {
            Map<String, Long> causes = new LinkedHashMap<>();
            row.lateByCause().forEach((cause, count) -> causes.put(cause.phrase(), count));
            Plots.OrderPlot plot =
                    namespaces.size() < NAMESPACES_DRAWN ? report.plots().order(row.ns()) : null;
            namespaces.add(new NamespaceView(row, causes, OrderWords.lag(report, row), plot));
        }
        List<GeneratorView> generators = new ArrayList<>();
        for (Summary.GeneratorRow row :
                summary.generators().stream().limit(GENERATORS).toList()) {
            boolean drawn = generators.size() < GENERATORS_DRAWN || row.wraps() > 0;
            generators.add(new GeneratorView(row, drawn ? report.plots().counterOf(row.generator()) : null));
        }
        Sealing sealing = report.sealing();
        return new View(
                report.verdict(),
                report.scope().covered(),
                report.timed(),
                summary.documents(),
                namespaces,
                summary.namespaces().size(),
                generators,
                summary.generators().size(),
                sealing == null ? null : SealWords.of(sealing),
                summary.findings(),
                summary.limits());
    }

    /** A browser hashes a script with its line ends made uniform, whatever the checkout did to them. */
    private static String resource(String name) throws IOException {
        return IOUtils.toString(Objects.requireNonNull(HtmlReport.class.getResource(name)), StandardCharsets.UTF_8)
                .replace("\r\n", "\n");
    }

    private static String sha256(String script) {
        try {
            return Base64.getEncoder()
                    .encodeToString(
                            MessageDigest.getInstance("SHA-256").digest(script.getBytes(StandardCharsets.UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM must have SHA-256", e);
        }
    }
}
