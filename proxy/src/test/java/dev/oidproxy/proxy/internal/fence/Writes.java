package dev.oidproxy.proxy.internal.fence;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Layout;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.codec.Bson;
import dev.oidproxy.codec.Span;
import dev.oidproxy.codec.Status;
import dev.oidproxy.codec.WriteCommand;
import dev.oidproxy.codec.WriteType;
import dev.oidproxy.objectid.Oid;
import java.util.List;
import java.util.Set;

/** What the proxy tells the fence about a write of one document. */
final class Writes {
    static final String NS = "shop.orders";
    static final Status OK = new Status(true, 0, 0, Set.of());
    static final Client CLIENT = new Client(1, "10.0.0.1:5000", "app", null, null);
    private static final Timing TIMING = new Timing(0, 0, 0, 0);

    private Writes() {}

    static WriteCommand command(String namespace, Span.Kind kind, Oid id) {
        Span span = new Span(0, 1, namespace, kind, id == null ? Bson.ABSENT : Bson.OBJECT_ID, id);
        return new WriteCommand(WriteType.INSERT, 1, List.of(span), true, null, true, true, null, false, null);
    }

    /** Without an id, it is the server's. */
    static List<Event.Write> record(Oid id, Outcome outcome) {
        return record(NS, id, outcome);
    }

    static List<Event.Write> record(String namespace, Oid id, Outcome outcome) {
        Run run = Run.of(id, 1, id == null ? Origin.SERVER : Origin.CLIENT, outcome);
        return List.of(new Event.Write(
                TIMING,
                CLIENT,
                "insert",
                namespace,
                null,
                null,
                true,
                0,
                0,
                null,
                1,
                1,
                List.of(run),
                new Layout(false, null)));
    }

    static Status error(int code, String... labels) {
        return new Status(false, code, 0, Set.of(labels));
    }

    static Event.Transaction news(Session transaction, Outcome outcome, int code) {
        return new Event.Transaction(TIMING, CLIENT, transaction, outcome, code);
    }
}
