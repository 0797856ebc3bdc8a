package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Event.Poll;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Layout;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.audit.log.LineDecoder.Line;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The fields of one line under their names in the log, as Jackson fills them. A name means the same in every type. */
final class LineFields {
    int v;
    int file;
    int code;
    int concernCode;
    int part = 1;
    int parts = 1;
    int previousReads;
    int count;
    long n;
    long seq;
    long low;
    long conn;
    long txnNumber;
    long records;
    long documents;
    long clockOffsetMicros;
    boolean inTransaction;
    boolean unanswered;
    boolean inline;
    boolean mongos;
    boolean inclusive;
    boolean filtered;
    @Nullable
    String time, replied, since, previousAsked, previousAnswered;
    @Nullable
    String proxy, type, command, ns, w, session, reason, outcome, idAt, bound, renamedTo, first, member;
    @Nullable
    String version, mode, idScheme, generator, address, app, driver, driverVersion, user;

    @Nullable
    List<String> namespaces;

    @Nullable
    QueryFields query, previousQuery;

    @Nullable
    List<RunFields> ids;

    static final class RunFields {
        int count;
        int code;
        boolean duplicateId;
        boolean retried;
        @Nullable
        String first, idType, origin, outcome;

        Run run() {
            check(count > 0 && count <= Oid.LAP, "a count is out of range");
            IdType type = idType == null ? IdType.OBJECT_ID : Labels.ID_TYPE.parse(idType);
            Origin maker = Labels.ORIGIN.parse(need(origin, "origin"));
            Outcome fate = Labels.OUTCOME.parse(need(outcome, "outcome"));
            return new Run(id(first), count, type, maker, fate, code, duplicateId, retried);
        }
    }

    static final class QueryFields {
        long skip;
        long limit;
        boolean upperInclusive;
        boolean filtered;
        boolean watching;
        @Nullable
        String upper, cut, sees, snapshot;

        Poll.Query query(Timestamps times) {
            Poll.Sees shown = Labels.SEES.parse(need(sees, "sees"));
            long at = snapshot == null ? 0 : times.parse(snapshot);
            return new Poll.Query(id(upper), upperInclusive, skip, limit, filtered, id(cut), shown, at, watching);
        }
    }

    /**
     * @param clients those that earlier lines introduced; a client record adds to them
     * @throws IllegalArgumentException if the fields do not make a record
     */
    Line line(Timestamps times, ClientTable clients) {
        check(v == LineEncoder.FORMAT && n > 0, "it is not an audit record");
        String process = need(proxy, "proxy");
        long at = times.parse(need(time, "time"));
        String unknownType = null;
        Event event = switch (need(type, "type")) {
            case "server" -> new Event.Server(at, need(address, "address"), mongos, generator(), clockOffsetMicros);
            case "gap" -> new Event.Gap(at, times.parse(need(since, "since")), records, documents);
            case "uncovered" -> new Event.Uncovered(at, times.parse(need(since, "since")));
            case "late" -> late(at);
            case "start" -> start(at, process);
            case "end" -> new Event.End(at);
            case "seal" -> null;
            case "client" -> {
                clients.put(new Client(conn, need(address, "address"), app, driver, driverVersion, user));
                yield null;
            }
            case "write", "transaction", "poll", "unread", "unfenced", "drop" ->
                request(at, clients.getOrUnknown(conn), times);
            default -> {
                unknownType = type;
                yield null;
            }
        };
        return new Line(process, n, at, file, "seal".equals(type), event, unknownType);
    }

    private Event request(long at, Client client, Timestamps times) {
        Timing timing = new Timing(seq, low, at, times.parse(need(replied, "replied")));
        return switch (need(type, "type")) {
            case "write" -> write(timing, client);
            case "transaction" -> {
                Outcome news = Labels.OUTCOME.parse(need(outcome, "outcome"));
                yield new Event.Transaction(timing, client, need(session(), "session"), news, code);
            }
            case "poll" -> poll(timing, client, times);
            case "drop" -> new Event.Drop(timing, client, need(ns, "ns"), renamedTo);
            case "unread" -> new Event.Unread(timing, client, Labels.REASON.parse(need(reason, "reason")));
            case "unfenced" ->
                new Event.Unfenced(timing, client, need(ns, "ns"), Labels.CAUSE.parse(need(reason, "reason")));
            default -> throw new IllegalArgumentException("its type is unknown");
        };
    }

    private Event start(long at, String process) {
        check(file > 0, "it has no file");
        String scheme = need(idScheme, "idScheme");
        long bytes = need(generator(), "generator");
        return new Event.Start(
                at,
                process,
                need(version, "version"),
                need(mode, "mode"),
                scheme,
                bytes,
                namespaces == null
                        ? List.of()
                        : namespaces.stream()
                                .map(pattern -> need(pattern, "namespaces"))
                                .toList());
    }

    private Event late(long at) {
        check(count > 0 && count <= Oid.LAP, "a count is out of range");
        return new Event.Late(
                at,
                need(ns, "ns"),
                need(id(first), "first"),
                count,
                need(id(bound), "bound"),
                need(member, "member"),
                app);
    }

    private Event write(Timing timing, Client client) {
        check(part >= 1 && part <= parts, "its part is out of range");
        List<Run> runs = new ArrayList<>(need(ids, "ids").size());
        need(ids, "ids").forEach(run -> runs.add(need(run, "ids").run()));
        return new Event.Write(
                timing,
                client,
                need(command, "command"),
                need(ns, "ns"),
                session(),
                w,
                !unanswered,
                code,
                concernCode,
                reason == null ? null : Labels.REASON.parse(reason),
                part,
                parts,
                runs,
                new Layout(inline, idAt == null ? null : Labels.POSITION.parse(idAt)));
    }

    private Event poll(Timing timing, Client client, Timestamps times) {
        Poll.Previous previous = null;
        if (previousAsked != null) {
            long answered = times.parse(need(previousAnswered, "previousAnswered"));
            Poll.Query before = previousQuery == null ? Poll.Query.UNKNOWN : previousQuery.query(times);
            previous = new Poll.Previous(times.parse(previousAsked), answered, previousReads, before);
        }
        Poll.Query asked = query == null ? Poll.Query.UNKNOWN : query.query(times);
        Oid lower = need(id(bound), "bound");
        return new Poll(timing, client, need(ns, "ns"), lower, inclusive, filtered, previous, asked);
    }

    private @Nullable Session session() {
        return session == null ? null : new Session(HexFormat.fromHexDigitsToLong(session), txnNumber, inTransaction);
    }

    private @Nullable Long generator() {
        return generator == null ? null : HexFormat.fromHexDigitsToLong(generator) & Oid.MAX_GENERATOR;
    }

    private static @Nullable Oid id(@Nullable String hex) {
        return hex == null ? null : Oid.parse(hex);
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
