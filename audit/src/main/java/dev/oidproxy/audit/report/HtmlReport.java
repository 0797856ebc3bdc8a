package dev.oidproxy.audit.report;

import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import org.apache.commons.io.IOUtils;
import tools.jackson.databind.SerializationFeature;

/**
 * The report as one page that needs no network. The data goes in as JSON and the page's script sets it as text, so
 * no name can become markup; the page's policy lets nothing run but that script and the chart library.
 */
public final class HtmlReport {
    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/";

    /** Joined into one script, in this order. */
    private static final List<String> SCRIPTS =
            List.of("elements.js", "model.js", "chart.js", "plots.js", "details.js", "report.js");

    private HtmlReport() {}

    public static void write(Report report, Writer out) throws IOException {
        String library =
                "/*! uPlot\n" + resource(UPLOT + "LICENSE") + "\n*/\n" + resource(UPLOT + "dist/uPlot.iife.min.js");
        StringBuilder joined = new StringBuilder();
        for (String name : SCRIPTS) {
            joined.append(resource(name));
        }
        String script = joined.toString();
        String style = resource(UPLOT + "dist/uPlot.min.css") + "\n" + resource("report.css");
        String data = JsonReport.MAPPER
                .writer()
                .without(SerializationFeature.INDENT_OUTPUT)
                .writeValueAsString(PageData.of(report));
        out.write(resource("report.html")
                .formatted(sha256(library), sha256(script), style, data.replace("<", "\\u003c"), library, script));
        out.flush();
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
