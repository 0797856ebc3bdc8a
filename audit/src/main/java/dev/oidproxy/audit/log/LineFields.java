package dev.oidproxy.audit.log;

import static dev.oidproxy.audit.log.Expect.check;
import static dev.oidproxy.audit.log.Expect.need;
import static dev.oidproxy.audit.log.Expect.text;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Layout;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.audit.log.LineDecoder.Line;
import dev.oidproxy.objectid.Oid;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;

/** Gathers the fields of one line and makes its event. One set serves every type: a name always means the same. */
final class LineFields {
    private final Timestamps timestamps;
    private final ClientTable clients;

    private int format;
    private int file;
    private int code;
    private int concernCode;
    private int part = 1;
    private int parts = 1;
    private int previousReads;
    private long number;
    private long seq;
    private long low;
    private long conn;
    private long txnNumber;
    private long records;
    private long documents;
    private long clockOffset;
    private boolean inTransaction;
    private boolean unanswered;
    private boolean inline;
    private boolean mongos;
    private boolean inclusive;
    private boolean filtered;
    private @Nullable Long time;
    private @Nullable Long replied;
    private @Nullable Long since;
    private @Nullable Long previousAsked;
    private @Nullable Long previousAnswered;
    private @Nullable Long session;
    private @Nullable Long generator;
    private @Nullable String proxy;
    private @Nullable String type;
    private @Nullable String command;
    private @Nullable String ns;
    private @Nullable String writeConcern;
    private @Nullable String version;
    private @Nullable String mode;
    private @Nullable String idScheme;
    private @Nullable String address;
    private @Nullable String app;
    private @Nullable String driver;
    private @Nullable String driverVersion;
    private @Nullable String reason;
    private @Nullable Outcome outcome;
    private Layout.@Nullable Position idAt;
    private @Nullable Oid bound;
    private @Nullable List<Run> runs;
    private Event.Poll.Query query = Event.Poll.Query.UNKNOWN;
    private Event.Poll.Query previousQuery = Event.Poll.Query.UNKNOWN;

    /** The clients are those that earlier lines introduced; a client record adds to them. */
    LineFields(Timestamps timestamps, ClientTable clients) {
        this.timestamps = timestamps;
        this.clients = clients;
    }

    /** 0 until that field has been read. */
    int format() {
        return format;
    }

    /** Takes the field at whose value the parser stands. */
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
            case "ids" -> runs = RunDecoder.runs(json);
            default -> readRare(name, json);
        }
    }

    private void readRare(String name, JsonParser json) {
        switch (name) {
            case "unanswered" -> unanswered = json.getBooleanValue();
            case "code" -> code = json.getIntValue();
            case "concernCode" -> concernCode = json.getIntValue();
            case "reason" -> reason = text(json);
            case "part" -> part = json.getIntValue();
            case "parts" -> parts = json.getIntValue();
            case "outcome" -> outcome = Labels.OUTCOME.parse(text(json));
            case "bound" -> bound = Oid.parse(text(json));
            case "inclusive" -> inclusive = json.getBooleanValue();
            case "filtered" -> filtered = json.getBooleanValue();
            case "previousAsked" -> previousAsked = timestamps.parse(text(json));
            case "previousAnswered" -> previousAnswered = timestamps.parse(text(json));
            case "previousReads" -> previousReads = json.getIntValue();
            case "query" -> query = query(json);
            case "previousQuery" -> previousQuery = query(json);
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

    /** @throws IllegalArgumentException if the fields do not make a record */
    Line line() {
        check(format == LineEncoder.FORMAT && number > 0, "it is not an audit record");
        String run = need(proxy, "proxy");
        long at = need(time, "time");
        return new Line(run, number, at, file, event(at));
    }

    private @Nullable Event event(long at) {
        return switch (need(type, "type")) {
            case "write" -> write();
            case "transaction" ->
                new Event.Transaction(timing(), client(), need(session(), "session"), need(outcome, "outcome"), code);
            case "poll" -> poll();
            case "unread" -> new Event.Unread(timing(), client(), Labels.REASON.parse(need(reason, "reason")));
            case "unfenced" ->
                new Event.Unfenced(timing(), client(), need(ns, "ns"), Labels.CAUSE.parse(need(reason, "reason")));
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
                reason == null ? null : Labels.REASON.parse(reason),
                part,
                parts,
                need(runs, "ids"),
                new Layout(inline, idAt));
    }

    private Event poll() {
        Event.Poll.Previous previous = previousAsked == null
                ? null
                : new Event.Poll.Previous(
                        previousAsked, need(previousAnswered, "previousAnswered"), previousReads, previousQuery);
        return new Event.Poll(
                timing(), client(), need(ns, "ns"), need(bound, "bound"), inclusive, filtered, previous, query);
    }

    private Event.Poll.Query query(JsonParser json) {
        check(json.isExpectedStartObjectToken(), "its query is not an object");
        Oid upper = null;
        Oid cut = null;
        boolean upperInclusive = false;
        boolean narrowed = false;
        boolean watching = false;
        long skip = 0;
        long limit = 0;
        long snapshot = 0;
        Event.Poll.Sees sees = Event.Poll.Sees.LATEST;
        for (String name = json.nextName(); name != null; name = json.nextName()) {
            json.nextToken();
            switch (name) {
                case "upper" -> upper = Oid.parse(text(json));
                case "upperInclusive" -> upperInclusive = json.getBooleanValue();
                case "skip" -> skip = json.getLongValue();
                case "limit" -> limit = json.getLongValue();
                case "filtered" -> narrowed = json.getBooleanValue();
                case "watching" -> watching = json.getBooleanValue();
                case "cut" -> cut = Oid.parse(text(json));
                case "sees" -> sees = Labels.SEES.parse(text(json));
                case "snapshot" -> snapshot = timestamps.parse(text(json));
                default -> json.skipChildren();
            }
        }
        return new Event.Poll.Query(upper, upperInclusive, skip, limit, narrowed, cut, sees, snapshot, watching);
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
