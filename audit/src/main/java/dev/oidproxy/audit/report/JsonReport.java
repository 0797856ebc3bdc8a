package dev.oidproxy.audit.report;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.oidproxy.audit.PrintableJson;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.analysis.Summary;
import dev.oidproxy.audit.internal.pipeline.Coverage;
import dev.oidproxy.audit.log.Sealing;
import dev.oidproxy.objectid.Oid;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.std.ToStringSerializer;

/** The report for a script. The components of {@link Summary} are its fields. */
public final class JsonReport {
    static final JsonMapper MAPPER = JsonMapper.builder(PrintableJson.factory().build())
            .addModule(new SimpleModule().addSerializer(Oid.class, ToStringSerializer.instance))
            .enable(EnumFeature.WRITE_ENUMS_TO_LOWERCASE)
            .enable(SerializationFeature.INDENT_OUTPUT)
            .build();

    record Document(
            String verdict,
            Verdict.Tone tone,
            List<String> headlines,
            @Nullable Selection filter,
            CoverageView coverage,
            @JsonUnwrapped Summary summary,
            List<Finding> ignored,
            @Nullable SealsView seals) {}

    record CoverageView(
            Coverage.Kind source,
            @Nullable String name,
            @Nullable Instant from,
            @Nullable Instant to,
            String statement,
            List<String> unseen) {}

    record SealsView(@JsonUnwrapped Sealing sealing, String statement) {}

    private JsonReport() {}

    public static void write(Report report, PrintWriter out) {
        Sealing sealing = report.sealing();
        SealsView seals = sealing == null ? null : new SealsView(sealing, SealWords.of(sealing));
        Verdict verdict = report.judged();
        print(
                new Document(
                        report.verdict(),
                        verdict.tone(),
                        verdict.lines().stream().map(Verdict.Line::text).toList(),
                        report.selection().equals(Selection.ALL) ? null : report.selection(),
                        coverage(report),
                        report.summary(),
                        report.ignored(),
                        seals),
                out);
    }

    private static CoverageView coverage(Report report) {
        Coverage source = report.coverage();
        Scope scope = report.scope();
        String name = source.name().isEmpty() ? null : source.name();
        return new CoverageView(source.kind(), name, source.from(), source.to(), scope.covered(), scope.unseen());
    }

    /** By way of a string: the mapper would turn a full disk or a closed pipe into an error of its own. */
    static void print(Object value, PrintWriter out) {
        out.println(MAPPER.writeValueAsString(value));
        out.flush();
    }
}
