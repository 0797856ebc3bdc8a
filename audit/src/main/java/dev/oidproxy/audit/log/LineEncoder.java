package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.audit.Timing;
import java.util.List;

/** Turns events into the lines of format 1, which docs/log-format.md describes and {@link LineDecoder} reads. */
final class LineEncoder {
    static final int FORMAT = 1;

    /**
     * However late the writer's timer is, no request in a stretch was answered more microseconds than this from its
     * first. So a longer stretch at the end of a log has lost its seals.
     */
    static final long MAX_STRETCH = 5_000_000;

    private static final long SEAL_EVERY = 1_000_000;
    private static final long NO_REPLY = Long.MIN_VALUE;
    private static final int GENERATOR_DIGITS = 10;

    private final JsonBuffer json;
    private final Event.Start start;
    private final ClientTable clients = new ClientTable();
    private long lines;
    private long lastSeal;
    private boolean unsealed;
    private long sealedAt;
    private long firstReply = NO_REPLY;

    LineEncoder(JsonBuffer json, Event.Start start) {
        this(json, start, 0);
    }

    /** Goes on after so many lines. */
    LineEncoder(JsonBuffer json, Event.Start start, long lines) {
        this.json = json;
        this.start = start;
        this.lines = lines;
    }

    /** The number of the last line. */
    long lines() {
        return lines;
    }

    /** The number of the last seal's line, or of a seal that was taken back. */
    long lastSeal() {
        return lastSeal;
    }

    /** Takes back the lines after that one, which never reached a file, and with them the clients that they named. */
    void rewind(long lastLine) {
        json.clear();
        clients.clear();
        lines = lastLine;
        // A seal may have been among them, so one is due before the next request.
        unsealed = true;
        firstReply = 0;
    }

    /** Adds a bare seal for {@link Sealer} to complete, unless the last line is a seal. */
    void seal(long time) {
        if (unsealed) {
            sealedAt = time;
            addSeal(time);
        }
    }

    private void addSeal(long time) {
        begin("seal", time);
        end();
        lastSeal = lines;
        unsealed = false;
        firstReply = NO_REPLY;
    }

    /** Whether a request that is answered at this time could follow with no seal before it. */
    boolean needsNoSealAt(long replied) {
        return firstReply == NO_REPLY || Math.abs(replied - firstReply) <= MAX_STRETCH;
    }

    /** Seals if the last seal is a second old, or the clock has gone back by as much. */
    void sealIfDue(long now) {
        if (Math.abs(now - sealedAt) >= SEAL_EVERY) {
            seal(now);
        }
    }

    void beginFile(int file) {
        clients.clear();
        begin("start", start.time())
                .number("file", file)
                .text("version", start.version())
                .text("mode", start.mode())
                .text("idScheme", start.idScheme())
                .hex("generator", start.generator(), GENERATOR_DIGITS)
                .texts("namespaces", start.namespaces());
        end();
    }

    /** If it throws, it leaves whole lines only, and none for the event. */
    void encode(Event event) {
        if (event instanceof Event.Write write) {
            write(write);
        } else if (event instanceof Event.Transaction transaction) {
            request("transaction", transaction);
            session(transaction.session());
            json.text("outcome", Labels.OUTCOME.of(transaction.outcome())).numberUnlessZero("code", transaction.code());
        } else if (event instanceof Event.Poll poll) {
            poll(poll);
        } else if (event instanceof Event.Unfenced read) {
            request("unfenced", read).text("ns", read.ns()).text("reason", Labels.CAUSE.of(read.cause()));
        } else if (event instanceof Event.Drop drop) {
            request("drop", drop).text("ns", drop.ns()).text("renamedTo", drop.renamedTo());
        } else if (event instanceof Event.Unread unread) {
            request("unread", unread).text("reason", Labels.REASON.of(unread.reason()));
        } else if (event instanceof Event.Server server) {
            server(server);
        } else if (event instanceof Event.Gap gap) {
            begin("gap", gap.time())
                    .time("since", gap.from())
                    .number("records", gap.records())
                    .number("documents", gap.documents());
        } else if (event instanceof Event.Uncovered uncovered) {
            begin("uncovered", uncovered.time()).time("since", uncovered.from());
        } else if (event instanceof Event.Late late) {
            late(late);
        } else if (event instanceof Event.End) {
            begin("end", event.time());
        } else {
            throw new IllegalArgumentException("the log writes its own start records");
        }
        end();
    }

    private void write(Event.Write write) {
        request("write", write).text("command", write.command()).text("ns", write.ns());
        if (write.session() != null) {
            session(write.session());
        }
        json.text("w", write.writeConcern())
                .flag("unanswered", !write.answered())
                .numberUnlessZero("code", write.code())
                .numberUnlessZero("concernCode", write.concernCode());
        if (write.untouched() != null) {
            json.text("reason", Labels.REASON.of(write.untouched()));
        }
        json.flag("inline", write.layout().inline());
        if (write.layout().idAt() != null) {
            json.text("idAt", Labels.POSITION.of(write.layout().idAt()));
        }
        if (write.parts() > 1) {
            json.number("part", write.part()).number("parts", write.parts());
        }
        json.beginArray("ids");
        List<Run> runs = write.runs();
        for (int i = 0; i < runs.size(); i++) {
            run(runs.get(i));
        }
        json.endArray();
    }

    private void run(Run run) {
        json.begin().id("first", run.first()).number("count", run.count());
        if (run.type() != IdType.OBJECT_ID) {
            json.text("idType", Labels.ID_TYPE.of(run.type()));
        }
        json.text("origin", Labels.ORIGIN.of(run.origin()))
                .text("outcome", Labels.OUTCOME.of(run.outcome()))
                .numberUnlessZero("code", run.code())
                .flag("duplicateId", run.duplicateId())
                .flag("retried", run.retried())
                .end();
    }

    private void poll(Event.Poll poll) {
        request("poll", poll)
                .text("ns", poll.ns())
                .id("bound", poll.bound())
                .flag("inclusive", poll.inclusive())
                .flag("filtered", poll.filtered());
        query("query", poll.query());
        Event.Poll.Previous previous = poll.previous();
        if (previous != null) {
            json.time("previousAsked", previous.asked())
                    .time("previousAnswered", previous.answered())
                    .number("previousReads", previous.reads());
            query("previousQuery", previous.query());
        }
    }

    private void query(String name, Event.Poll.Query query) {
        if (query.equals(Event.Poll.Query.UNKNOWN)) {
            return;
        }
        json.begin(name)
                .text("sees", Labels.SEES.of(query.sees()))
                .id("upper", query.upper())
                .flag("upperInclusive", query.upperInclusive())
                .numberUnlessZero("skip", query.skip())
                .numberUnlessZero("limit", query.limit())
                .flag("filtered", query.filtered())
                .flag("watching", query.watching())
                .id("cut", query.cut());
        if (query.snapshot() != 0) {
            json.time("snapshot", query.snapshot());
        }
        json.end();
    }

    private void server(Event.Server server) {
        begin("server", server.time()).text("address", server.address()).flag("mongos", server.mongos());
        if (server.generator() != null) {
            json.hex("generator", server.generator(), GENERATOR_DIGITS);
        }
        json.numberUnlessZero("clockOffsetMicros", server.clockOffset());
    }

    private void late(Event.Late late) {
        begin("late", late.time())
                .text("ns", late.ns())
                .id("first", late.first())
                .number("count", late.count())
                .id("bound", late.bound())
                .text("member", late.member())
                .text("app", late.app());
    }

    private void session(Session session) {
        json.hex("session", session.hash(), 16)
                .number("txnNumber", session.txnNumber())
                .flag("inTransaction", session.transaction());
    }

    private JsonBuffer request(String type, Event.Request request) {
        Timing timing = request.timing();
        if (!needsNoSealAt(timing.replied())) {
            // A reply's time may lie far back, behind a slow disk, so it does not set the timer.
            addSeal(timing.replied());
        }
        if (firstReply == NO_REPLY) {
            firstReply = timing.replied();
        }
        Client client = request.client();
        if (!client.equals(clients.get(client.connection()))) {
            begin("client", timing.arrived())
                    .number("conn", client.connection())
                    .text("address", client.address())
                    .text("app", client.app())
                    .text("driver", client.driver())
                    .text("driverVersion", client.driverVersion())
                    .text("user", client.user());
            end();
            clients.put(client);
        }
        return begin(type, timing.arrived())
                .time("replied", timing.replied())
                .number("seq", timing.seq())
                .number("low", timing.low())
                .number("conn", client.connection());
    }

    private JsonBuffer begin(String type, long time) {
        return json.beginLine()
                .number("v", FORMAT)
                .text("proxy", start.proxy())
                .number("n", lines + 1)
                .text("type", type)
                .time("time", time);
    }

    private void end() {
        json.endLine();
        lines++;
        unsealed = true;
    }
}
