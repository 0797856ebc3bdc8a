package dev.oidproxy.audit.export;

import dev.oidproxy.audit.Text;
import java.io.Writer;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.dataformat.csv.CsvMapper;
import tools.jackson.dataformat.csv.CsvSchema;
import tools.jackson.dataformat.csv.CsvWriteFeature;

/** Streams rows as JSON lines or as CSV. In neither can a client's text act on a terminal or a spreadsheet. */
public final class Rows implements AutoCloseable {
    private static final String FORMULA_STARTS = "=+-@";

    private final Format format;
    private final List<String> columns;
    private final JsonGenerator out;

    public enum Format {
        JSON,
        CSV
    }

    /** Closing this flushes the writer, and leaves it open. */
    public Rows(Writer writer, Format format, List<String> columns) {
        this.format = format;
        this.columns = columns;
        if (format == Format.JSON) {
            out = JsonFactory.builder()
                    .rootValueSeparator("")
                    .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
                    .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
                    .build()
                    .createGenerator(ObjectWriteContext.empty(), writer);
        } else {
            out = CsvMapper.builder()
                    .enable(CsvWriteFeature.STRICT_CHECK_FOR_QUOTING)
                    .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
                    .build()
                    .writer(CsvSchema.emptySchema())
                    .createGenerator(writer);
            write(columns.toArray());
        }
    }

    /** One value for each column: text, a whole number or null. */
    public void write(@Nullable Object... values) {
        if (format == Format.JSON) {
            out.writeStartObject();
            for (int i = 0; i < values.length; i++) {
                out.writeName(columns.get(i));
                if (values[i] instanceof Number number) {
                    out.writeNumber(number.longValue());
                } else {
                    out.writeString((String) values[i]);
                }
            }
            out.writeEndObject().writeRaw('\n');
        } else {
            out.writeStartArray();
            for (Object value : values) {
                out.writeString(value == null ? "" : cell(value.toString()));
            }
            out.writeEndArray();
        }
    }

    /** A spreadsheet that splits at semicolons would begin a cell after each, so those places are guarded too. */
    private static String cell(String text) {
        String printable = Text.printable(text);
        String start = printable.stripLeading();
        String guarded = !start.isEmpty() && FORMULA_STARTS.indexOf(start.charAt(0)) >= 0 ? "'" + printable : printable;
        return guarded.contains(";") ? guarded.replaceAll(";(?=[ \"]*[=+@-])", ";'") : guarded;
    }

    @Override
    public void close() {
        out.close();
    }
}
