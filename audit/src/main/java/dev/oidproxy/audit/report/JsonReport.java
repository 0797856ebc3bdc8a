package dev.oidproxy.audit.report;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.oidproxy.audit.PrintableJson;
import dev.oidproxy.audit.analysis.Summary;
import dev.oidproxy.audit.log.Sealing;
import dev.oidproxy.objectid.Oid;
import java.io.PrintWriter;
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
            @JsonUnwrapped Summary summary,
            @Nullable SealsView seals) {}

    record SealsView(@JsonUnwrapped Sealing sealing, String statement) {}

    private JsonReport() {}

    public static void write(Report report, PrintWriter out) {
        Sealing sealing = report.sealing();
        SealsView seals = sealing == null ? null : new SealsView(sealing, SealWords.of(sealing));
        print(new Document(report.verdict(), report.summary(), seals), out);
    }

    /** By way of a string: the mapper would turn a full disk or a closed pipe into an error of its own. */
    static void print(Object value, PrintWriter out) {
        out.println(MAPPER.writeValueAsString(value));
        out.flush();
    }
}
