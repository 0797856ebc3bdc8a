package dev.oidproxy.sources.internal.verify;

import dev.oidproxy.audit.PrintableJson;
import dev.oidproxy.audit.Text;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamWriteFeature;

/** A JSON line for each difference. */
final class DifferenceRows implements AutoCloseable {
    private final @Nullable JsonGenerator out;

    /** @param list null if none is wanted */
    DifferenceRows(@Nullable PrintWriter list) {
        out = list == null ? null : generator(list);
    }

    /** Closing it flushes the writer, and leaves it open. */
    static JsonGenerator generator(PrintWriter out) {
        return PrintableJson.factory()
                .rootValueSeparator("")
                .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
                .build()
                .createGenerator(ObjectWriteContext.empty(), out);
    }

    void write(Differences.Status status, Claim documents) {
        for (int i = 0; out != null && i < (documents.exact() ? documents.count() : 1); i++) {
            out.writeStartObject()
                    .writeStringProperty(
                            "id", documents.exact() ? documents.low().plus(i).toString() : null)
                    .writeStringProperty("ns", documents.ns())
                    .writeStringProperty("status", Text.label(status));
            if (!documents.exact()) {
                out.writeNumberProperty("count", documents.count())
                        .writeStringProperty("from", documents.low().toString())
                        .writeStringProperty("to", documents.high().toString());
            }
            out.writeEndObject().writeRaw('\n');
        }
    }

    @Override
    public void close() {
        if (out != null) {
            out.close();
        }
    }
}
