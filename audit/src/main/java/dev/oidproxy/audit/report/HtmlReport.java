package dev.oidproxy.audit.report;

import dev.oidproxy.audit.internal.live.Panel;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import org.apache.commons.io.IOUtils;
import tools.jackson.core.exc.JacksonIOException;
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

    /** Escapes each {@code <} of some JSON, so that no name can end the element that holds it. */
    private static final class WithinScript extends Writer {
        private final Writer out;

        WithinScript(Writer out) {
            this.out = out;
        }

        @Override
        public void write(char[] text, int from, int length) throws IOException {
            out.write(new String(text, from, length).replace("<", "\\u003c"));
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    }

    private HtmlReport() {}

    public static void write(Report report, Writer out) throws IOException {
        write(report, List.of(), out);
    }

    static void write(Report report, List<Panel> panels, Writer out) throws IOException {
        String library =
                "/*! uPlot\n" + resource(UPLOT + "LICENSE") + "\n*/\n" + resource(UPLOT + "dist/uPlot.iife.min.js");
        StringBuilder joined = new StringBuilder();
        for (String name : SCRIPTS) {
            joined.append(resource(name));
        }
        String script = joined.toString();
        String style = resource(UPLOT + "dist/uPlot.min.css") + "\n" + resource("report.css");
        String[] template = resource("report.html").split("@DATA@", 2);
        out.write(template[0].formatted(sha256(library), sha256(script), style));
        try {
            // What fails in the writer must reach the caller as it is.
            JsonReport.MAPPER
                    .writer()
                    .without(SerializationFeature.INDENT_OUTPUT, SerializationFeature.WRAP_EXCEPTIONS)
                    .writeValue(new WithinScript(out), PageData.of(report, panels));
        } catch (JacksonIOException e) {
            throw e.getCause();
        }
        out.write(template[1].formatted(library, script));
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
