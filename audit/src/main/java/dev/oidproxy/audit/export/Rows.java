package dev.oidproxy.audit.export;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.PrintableJson;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.internal.listing.Inserted;
import dev.oidproxy.audit.internal.listing.Listing;
import dev.oidproxy.audit.log.Timestamps;
import dev.oidproxy.objectid.Oid;
import java.io.Writer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.dataformat.csv.CsvMapper;
import tools.jackson.dataformat.csv.CsvSchema;
import tools.jackson.dataformat.csv.CsvWriteFeature;

/** Streams documents as JSON lines or as CSV. In neither can a client's text act on a terminal or a spreadsheet. */
public final class Rows implements AutoCloseable {
    private static final List<String> COLUMNS =
            List.of("id", "ns", "origin", "outcome", "generator", "app", "driver", "client", "time");
    private static final String FORMULA_STARTS = "=+-@";

    private final Format format;
    private final List<String> columns;
    private final JsonGenerator out;
    private final Timestamps timestamps = new Timestamps();

    public enum Format {
        JSON,
        CSV
    }

    /** Closing this flushes the writer, and leaves it open. */
    public Rows(Writer writer, Format format, List<String> furtherColumns) {
        this.format = format;
        this.columns = Stream.concat(COLUMNS.stream(), furtherColumns.stream()).toList();
        if (format == Format.JSON) {
            out = PrintableJson.factory()
                    .rootValueSeparator("")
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
            row(columns.toArray(), null);
        }
    }

    /**
     * Where a further column is {@code count}, documents whose ids are not known share one row. Like its result's type,
     * this may change in any release.
     */
    public static Listing listing(Writer writer, Format format, List<String> furtherColumns) {
        Rows rows = new Rows(writer, format, furtherColumns);
        boolean counted = furtherColumns.contains("count");
        return new Listing() {
            @Override
            public void add(Inserted documents, @Nullable Object... further) {
                rows.write(
                        documents,
                        counted && !documents.hasKnownIds()
                                ? 1
                                : documents.run().count(),
                        further);
            }

            @Override
            public void finish() {
                rows.close();
            }
        };
    }

    /**
     * Writes a row for each document of the run.
     *
     * @param further a value for each further column: text, a whole number or null
     */
    public void write(Event.Write write, Run run, @Nullable Object... further) {
        write(Inserted.of(write, run, null), run.count(), further);
    }

    private void write(Inserted documents, int rows, @Nullable Object[] further) {
        Run run = documents.run();
        Oid first = run.first();
        Client client = documents.client();
        Long time = documents.time();
        @Nullable
        Object[] shared = {
            null,
            documents.ns(),
            Text.label(run.origin()),
            Text.label(run.outcome()),
            first == null ? null : Oid.generatorHex(first.generator()),
            client == null ? null : client.app(),
            client == null ? null : client.driver(),
            client == null ? null : client.address(),
            time == null ? null : timestamps.format(time)
        };
        @Nullable Object[] row = Arrays.copyOf(shared, columns.size());
        System.arraycopy(further, 0, row, shared.length, further.length);
        for (int i = 0; i < rows; i++) {
            row[0] = first == null ? null : first.plus(i).toString();
            row(row, client == null ? null : client.user());
        }
    }

    /** Only JSON has room for the user: scripts rely on the columns of the CSV. */
    private void row(@Nullable Object[] values, @Nullable String user) {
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
            if (user != null) {
                out.writeStringProperty("user", user);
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
