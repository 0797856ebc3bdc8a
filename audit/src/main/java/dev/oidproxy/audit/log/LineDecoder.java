package dev.oidproxy.audit.log;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import dev.oidproxy.audit.Event;
import java.time.DateTimeException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.JsonRecyclerPools;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** Reads the lines that {@link LineEncoder} wrote, with fields in any order. Fields that it does not know are skipped. */
final class LineDecoder {
    /** Each line has a parser of its own, and the default pool of buffers would make each pay for a shared queue. */
    private static final ObjectReader JSON = JsonMapper.builder(JsonFactory.builder()
                    .recyclerPool(JsonRecyclerPools.threadLocalPool())
                    .build())
            .changeDefaultVisibility(checker -> checker.withFieldVisibility(Visibility.ANY))
            .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
            .build()
            .readerFor(LineFields.class);

    private static final LineFields NONE = new LineFields();

    private final Timestamps timestamps = new Timestamps();
    private final ClientTable clients = new ClientTable();
    private final UsualWrite usual = new UsualWrite(clients);

    /**
     * @param file the file's number in a start record, else 0
     * @param event null for a seal, an unknown type, and a client record, which only serves later lines
     */
    record Line(
            String proxy,
            long number,
            long time,
            int file,
            boolean seal,
            @Nullable Event event,
            @Nullable String unknownType) {}

    static final class BadLine extends Exception {
        private static final long serialVersionUID = 1L;

        final boolean newerFormat;

        BadLine(String reason, boolean newerFormat) {
            super(reason, null, false, false);
            this.newerFormat = newerFormat;
        }
    }

    Line decode(byte[] bytes, int start, int length) throws BadLine {
        Line write = usual.read(bytes, start, length);
        return write != null ? write : parse(bytes, start, length);
    }

    /** Takes any line, as JSON. */
    Line parse(byte[] bytes, int start, int length) throws BadLine {
        LineFields fields = NONE;
        String fault;
        try {
            fields = Objects.requireNonNullElse(JSON.readValue(bytes, start, length), fields);
            return fields.line(timestamps, clients);
        } catch (JacksonException e) {
            // A newer format may give a field another type, and its version was read before that.
            fields = !e.getPath().isEmpty() && e.getPath().get(0).from() instanceof LineFields begun ? begun : fields;
            fault = "it is not the JSON of a record";
        } catch (DateTimeException | ArithmeticException e) {
            fault = "a time cannot be read";
        } catch (IllegalArgumentException e) {
            fault = String.valueOf(e.getMessage());
        }
        boolean newer = fields.v > LineEncoder.FORMAT;
        String versions = "it is in format " + fields.v + ", and this version of oidproxy reads format ";
        throw new BadLine(newer ? versions + LineEncoder.FORMAT : fault, newer);
    }
}
