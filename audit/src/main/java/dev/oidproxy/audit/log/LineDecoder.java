package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Layout;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Reason;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.objectid.Oid;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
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
        Fields fields = new Fields();
        try (JsonParser json =
                JSON.createParser(ObjectReadContext.empty(), lines.bytes(), lines.start(), lines.length())) {
            check(json.nextToken() == JsonToken.START_OBJECT, "it is not a JSON object");
            for (String name = json.nextName(); name != null; name = json.nextName()) {
                json.nextToken();
                fields.read(name, json);
                if (fields.format > LineEncoder.FORMAT) {
                    throw new NewerFormat(fields.format);
                }
            }
            check(json.nextToken() == null, "text follows the record");
            check(fields.format == LineEncoder.FORMAT && fields.number > 0, "it is not an audit record");
            return new Line(
                    need(fields.proxy, "proxy"), fields.number, need(fields.time, "time"), fields.file, fields.event());
        } catch (JacksonException e) {
            throw new BadLine("it is not the JSON of a record");
        } catch (DateTimeException | ArithmeticException e) {
            throw new BadLine("a time cannot be read");
        } catch (IllegalArgumentException e) {
            throw new BadLine(String.valueOf(e.getMessage()));
        }
    }

    /** Every field of every type of line: a name means the same wherever it stands. */
    private final class Fields {
        int format;
        int file;
        int code;
        int concernCode;
        int part = 1;
        int parts = 1;
        int previousReads;
        long number;
        long seq;
        long low;
        long conn;
        long txnNumber;
        long records;
        long documents;
        long clockOffset;
        boolean inTransaction;
        boolean unanswered;
        boolean inline;
        boolean mongos;
        boolean inclusive;
        boolean filtered;

        @Nullable
        Long time;

        @Nullable
        Long replied;

        @Nullable
        Long since;

        @Nullable
        Long previousAsked;

        @Nullable
        Long previousAnswered;

        @Nullable
        Long session;

        @Nullable
        Long generator;

        @Nullable
        String proxy;

        @Nullable
        String type;

        @Nullable
        String command;

        @Nullable
        String ns;

        @Nullable
        String writeConcern;

        @Nullable
        String version;

        @Nullable
        String mode;

        @Nullable
        String idScheme;

        @Nullable
        String address;

        @Nullable
        String app;

        @Nullable
        String driver;

        @Nullable
        String driverVersion;

        @Nullable
        Reason reason;

        @Nullable
        Outcome outcome;

        Layout.@Nullable Position idAt;

        @Nullable
        Oid bound;

        @Nullable
        List<Run> runs;

        void read(String name, JsonParser json) {
            switch (name) {
                case "v" -> format = json.getIntValue();
                case "proxy" -> proxy = text(json);
                case "n" -> number = json.getLongValue();
                case "type" -> type = text(json);
                case "time" -> time = timestamps.parse(text(json));
                case "replied" -> replied = timestamps.parse(text(json));
                case "seq" -> seq = json.getLongValue();
                case "low" -> low = json.getLongValue();
                case "conn" -> conn = json.getLongValue();
                case "command" -> command = text(json);
                case "ns" -> ns = text(json);
                case "session" -> session = HexFormat.fromHexDigitsToLong(text(json));
                case "txnNumber" -> txnNumber = json.getLongValue();
                case "inTransaction" -> inTransaction = json.getBooleanValue();
                case "w" -> writeConcern = text(json);
                case "inline" -> inline = json.getBooleanValue();
                case "idAt" -> idAt = Labels.POSITION.parse(text(json));
                case "ids" -> runs = runs(json);
                default -> readRare(name, json);
            }
        }

        private void readRare(String name, JsonParser json) {
            switch (name) {
                case "unanswered" -> unanswered = json.getBooleanValue();
                case "code" -> code = json.getIntValue();
                case "concernCode" -> concernCode = json.getIntValue();
                case "reason" -> reason = Labels.REASON.parse(text(json));
                case "part" -> part = json.getIntValue();
                case "parts" -> parts = json.getIntValue();
                case "outcome" -> outcome = Labels.OUTCOME.parse(text(json));
                case "bound" -> bound = Oid.parse(text(json));
                case "inclusive" -> inclusive = json.getBooleanValue();
                case "filtered" -> filtered = json.getBooleanValue();
                case "previousAsked" -> previousAsked = timestamps.parse(text(json));
                case "previousAnswered" -> previousAnswered = timestamps.parse(text(json));
                case "previousReads" -> previousReads = json.getIntValue();
                case "address" -> address = text(json);
                case "app" -> app = text(json);
                case "driver" -> driver = text(json);
                case "driverVersion" -> driverVersion = text(json);
                case "mongos" -> mongos = json.getBooleanValue();
                case "generator" -> generator = HexFormat.fromHexDigitsToLong(text(json)) & Oid.MAX_GENERATOR;
                case "clockOffsetMicros" -> clockOffset = json.getLongValue();
                case "file" -> file = json.getIntValue();
                case "version" -> version = text(json);
                case "mode" -> mode = text(json);
                case "idScheme" -> idScheme = text(json);
                case "since" -> since = timestamps.parse(text(json));
                case "records" -> records = json.getLongValue();
                case "documents" -> documents = json.getLongValue();
                default -> json.skipChildren();
            }
        }

        @Nullable
        Event event() {
            long at = need(time, "time");
            return switch (need(type, "type")) {
                case "write" -> write();
                case "transaction" ->
                    new Event.Transaction(
                            timing(), client(), need(session(), "session"), need(outcome, "outcome"), code);
                case "poll" -> poll();
                case "unread" -> new Event.Unread(timing(), client(), need(reason, "reason"));
                case "server" -> new Event.Server(at, need(address, "address"), mongos, generator, clockOffset);
                case "gap" -> new Event.Gap(at, need(since, "since"), records, documents);
                case "start" -> start(at);
                case "end" -> new Event.End(at);
                case "client" -> {
                    clients.put(new Client(conn, need(address, "address"), app, driver, driverVersion));
                    yield null;
                }
                default -> throw new IllegalArgumentException("its type is unknown");
            };
        }

        private Event start(long at) {
            check(file > 0, "it has no file");
            return new Event.Start(
                    at,
                    need(proxy, "proxy"),
                    need(version, "version"),
                    need(mode, "mode"),
                    need(idScheme, "idScheme"),
                    need(generator, "generator"));
        }

        private Event write() {
            check(part >= 1 && part <= parts, "its part is out of range");
            return new Event.Write(
                    timing(),
                    client(),
                    need(command, "command"),
                    need(ns, "ns"),
                    session(),
                    writeConcern,
                    !unanswered,
                    code,
                    concernCode,
                    reason,
                    part,
                    parts,
                    need(runs, "ids"),
                    new Layout(inline, idAt));
        }

        private Event poll() {
            Event.Poll.Previous previous = previousAsked == null
                    ? null
                    : new Event.Poll.Previous(previousAsked, need(previousAnswered, "previousAnswered"), previousReads);
            return new Event.Poll(
                    timing(), client(), need(ns, "ns"), need(bound, "bound"), inclusive, filtered, previous);
        }

        private Timing timing() {
            return new Timing(seq, low, need(time, "time"), need(replied, "replied"));
        }

        /** A lost client record is reported as missing, and costs the writes after it only their names. */
        private Client client() {
            Client client = clients.get(conn);
            return client != null ? client : new Client(conn, "unknown:0", null, null, null);
        }

        private @Nullable Session session() {
            return session == null ? null : new Session(session, txnNumber, inTransaction);
        }
    }

    private static List<Run> runs(JsonParser json) {
        check(json.isExpectedStartArrayToken(), "its ids are not a list");
        List<Run> runs = new ArrayList<>(1);
        while (json.nextToken() == JsonToken.START_OBJECT) {
            runs.add(run(json));
        }
        check(json.currentToken() == JsonToken.END_ARRAY, "its ids are not objects");
        return runs;
    }

    private static Run run(JsonParser json) {
        Oid first = null;
        int count = 0;
        IdType type = IdType.OBJECT_ID;
        Origin origin = null;
        Outcome outcome = null;
        int code = 0;
        boolean duplicateId = false;
        boolean retried = false;
        for (String name = json.nextName(); name != null; name = json.nextName()) {
            json.nextToken();
            switch (name) {
                case "first" -> first = Oid.parse(text(json));
                case "count" -> count = json.getIntValue();
                case "idType" -> type = Labels.ID_TYPE.parse(text(json));
                case "origin" -> origin = Labels.ORIGIN.parse(text(json));
                case "outcome" -> outcome = Labels.OUTCOME.parse(text(json));
                case "code" -> code = json.getIntValue();
                case "duplicateId" -> duplicateId = json.getBooleanValue();
                case "retried" -> retried = json.getBooleanValue();
                default -> json.skipChildren();
            }
        }
        check(count > 0 && count <= Oid.LAP, "a count is out of range");
        return new Run(
                first, count, type, need(origin, "origin"), need(outcome, "outcome"), code, duplicateId, retried);
    }

    private static String text(JsonParser json) {
        check(json.currentToken() == JsonToken.VALUE_STRING, "a value that should be text is not");
        return json.getString();
    }

    private static <T> T need(@Nullable T value, String field) {
        if (value == null) {
            throw new IllegalArgumentException("it has no " + field);
        }
        return value;
    }

    private static void check(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
