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
import dev.oidproxy.audit.log.LineDecoder.Line;
import dev.oidproxy.audit.log.LineScanner.Literal;
import dev.oidproxy.audit.log.LineScanner.Minute;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the record that makes up nearly all of a log: a write with no error, exactly as {@link LineEncoder} spells it.
 * That takes a fraction of the time of a JSON parser, to which it leaves every other line.
 */
final class UsualWrite {
    private static final Literal TYPE = Literal.of(",'type':'write'");
    private static final Literal TIME = Literal.of(",'time':'");
    private static final Literal REPLIED = Literal.of("','replied':'");
    private static final Literal SEQ = Literal.of("','seq':");
    private static final Literal LOW = Literal.of(",'low':");
    private static final Literal CONN = Literal.of(",'conn':");
    private static final Literal COMMAND = Literal.of(",'command':'");
    private static final Literal INSERT = Literal.of("insert'");
    private static final Literal NS = Literal.of(",'ns':'");
    private static final Literal SESSION = Literal.of(",'session':'");
    private static final Literal TXN_NUMBER = Literal.of("','txnNumber':");
    private static final Literal IN_TRANSACTION = Literal.of(",'inTransaction'");
    private static final Literal W = Literal.of(",'w':'");
    private static final Literal REASON = Literal.of(",'reason':'");
    private static final Literal INLINE = Literal.of(",'inline':true");
    private static final Literal TRUE = Literal.of(":true");
    private static final Literal ID_AT = Literal.of(",'idAt':'");
    private static final Literal IDS = Literal.of(",'ids':[{");
    private static final Literal FIRST = Literal.of("'first':'");
    private static final Literal AFTER_FIRST = Literal.of("',");
    private static final Literal COUNT = Literal.of("'count':");
    private static final Literal ID_TYPE = Literal.of(",'idType':'");
    private static final Literal ORIGIN = Literal.of(",'origin':'");
    private static final Literal CLIENT = Literal.of("client'");
    private static final Literal OUTCOME = Literal.of(",'outcome':'");
    private static final Literal STORED = Literal.of("stored'");
    private static final Literal NEXT_RUN = Literal.of("},{");
    private static final Literal END = Literal.of("}]}");

    private final ClientTable clients;
    private final LinePrefix prefix = new LinePrefix();
    private final LineScanner in = new LineScanner();
    private final Minute timeMinute = new Minute();
    private final Minute repliedMinute = new Minute();
    private Layout layout = new Layout(false, null);

    UsualWrite(ClientTable clients) {
        this.clients = clients;
    }

    /** Null if it is any other line. */
    @Nullable
    Line read(byte[] bytes, int start, int length) {
        if (!prefix.read(bytes, start, length) || !prefix.isJson()) {
            return null;
        }
        in.begin(bytes, prefix.end(), start + length);
        if (!in.takes(TYPE)) {
            return null;
        }
        Timing timing = timing();
        in.pass(CONN);
        Client client = clients.getOrUnknown(in.number());
        in.pass(COMMAND);
        String command = in.takes(INSERT) ? "insert" : in.text();
        in.pass(NS);
        String ns = in.text();
        Session session = in.takes(SESSION) ? session() : null;
        String concern = in.takes(W) ? in.text() : null;
        Reason reason = in.takes(REASON) ? label(Labels.REASON, Reason.MALFORMED) : null;
        readLayout();
        List<Run> runs = runs();
        if (!in.succeeded()) {
            return null;
        }
        Event write =
                new Event.Write(timing, client, command, ns, session, concern, true, 0, 0, reason, 1, 1, runs, layout);
        return new Line(prefix.proxy(), prefix.n(), timing.arrived(), 0, false, write, null);
    }

    private Timing timing() {
        in.pass(TIME);
        long time = in.time(timeMinute);
        in.pass(REPLIED);
        long replied = in.time(repliedMinute);
        in.pass(SEQ);
        long seq = in.number();
        in.pass(LOW);
        return new Timing(seq, in.number(), time, replied);
    }

    private Session session() {
        long hash = in.hex() << Integer.SIZE | in.hex();
        in.pass(TXN_NUMBER);
        long txnNumber = in.number();
        boolean inTransaction = in.takes(IN_TRANSACTION);
        if (inTransaction) {
            in.pass(TRUE);
        }
        return new Session(hash, txnNumber, inTransaction);
    }

    private void readLayout() {
        boolean inline = in.takes(INLINE);
        Layout.Position idAt = in.takes(ID_AT) ? label(Labels.POSITION, Layout.Position.FIRST) : null;
        if (inline != layout.inline() || idAt != layout.idAt()) {
            layout = new Layout(inline, idAt);
        }
    }

    private List<Run> runs() {
        in.pass(IDS);
        Run first = run();
        if (in.takes(END)) {
            return List.of(first);
        }
        List<Run> all = new ArrayList<>();
        all.add(first);
        while (in.takes(NEXT_RUN)) {
            all.add(run());
        }
        in.pass(END);
        return all;
    }

    private Run run() {
        Oid first = null;
        if (in.takes(FIRST)) {
            first = new Oid(in.hex(), in.hex() << Integer.SIZE | in.hex());
            in.pass(AFTER_FIRST);
        }
        in.pass(COUNT);
        long count = in.number();
        in.require(count > 0 && count <= Oid.LAP);
        IdType type = in.takes(ID_TYPE) ? label(Labels.ID_TYPE, IdType.OBJECT_ID) : IdType.OBJECT_ID;
        in.pass(ORIGIN);
        Origin origin = in.takes(CLIENT) ? Origin.CLIENT : label(Labels.ORIGIN, Origin.UNKNOWN);
        in.pass(OUTCOME);
        Outcome outcome = in.takes(STORED) ? Outcome.STORED : label(Labels.OUTCOME, Outcome.UNCONFIRMED);
        return new Run(first, (int) count, type, origin, outcome, 0, false, false);
    }

    /** @param standIn is given if the line is refused */
    private <E extends Enum<E>> E label(Labels<E> labels, E standIn) {
        E constant = labels.find(in.text());
        in.require(constant != null);
        return constant == null ? standIn : constant;
    }
}
