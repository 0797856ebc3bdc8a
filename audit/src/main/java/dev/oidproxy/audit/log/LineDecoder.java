package dev.oidproxy.audit.log;

import static dev.oidproxy.audit.log.Expect.check;

import dev.oidproxy.audit.Event;
import java.time.DateTimeException;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** Reads the lines that {@link LineEncoder} wrote, with fields in any order. Fields that it does not know are skipped. */
final class LineDecoder {
    private static final JsonFactory JSON = new JsonFactory();

    private final Timestamps timestamps = new Timestamps();
    private final ClientTable clients = new ClientTable();

    /**
     * @param file the file's number in a start record, else 0
     * @param event null for a client record, which only serves later lines
     */
    record Line(
            String proxy,
            long number,
            long time,
            int file,
            @Nullable Event event) {}

    static class BadLine extends Exception {
        private static final long serialVersionUID = 1L;

        BadLine(String reason) {
            super(reason, null, false, false);
        }
    }

    static final class NewerFormat extends BadLine {
        private static final long serialVersionUID = 1L;

        NewerFormat(int format) {
            super("it is in format " + format + ", and this version of oidproxy reads format " + LineEncoder.FORMAT);
        }
    }

    Line decode(Lines lines) throws BadLine {
        if (lines.isTooLong()) {
            throw new BadLine("it is longer than any record");
        }
        LineFields fields = new LineFields(timestamps, clients);
        try (JsonParser json =
                JSON.createParser(ObjectReadContext.empty(), lines.bytes(), lines.start(), lines.length())) {
            check(json.nextToken() == JsonToken.START_OBJECT, "it is not a JSON object");
            for (String name = json.nextName(); name != null; name = json.nextName()) {
                json.nextToken();
                fields.read(name, json);
                if (fields.format() > LineEncoder.FORMAT) {
                    throw new NewerFormat(fields.format());
                }
            }
            check(json.nextToken() == null, "text follows the record");
            return fields.line();
        } catch (JacksonException e) {
            throw new BadLine("it is not the JSON of a record");
        } catch (DateTimeException | ArithmeticException e) {
            throw new BadLine("a time cannot be read");
        } catch (IllegalArgumentException e) {
            throw new BadLine(String.valueOf(e.getMessage()));
        }
    }
}
