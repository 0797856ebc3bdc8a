package dev.oidproxy.audit.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Layout;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.objectid.Oid;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An ordinary write as a {@link Spool} holds it: all its ObjectIds are known and were stored at once, outside a
 * transaction. JSON would take a third of what the spool saves, since each command finds the encoder's code cold.
 */
final class SpoolEntry {
    /** An entry of the most runs and the longest texts is under 18 KB. */
    static final int MAX_BYTES = 20 * 1024;

    // An entry holds places in these lists, which a change to an enum must not move.
    private static final List<Origin> ORIGINS = List.of(Origin.PROXY, Origin.CLIENT, Origin.SERVER);
    private static final List<Layout.Position> POSITIONS =
            List.of(Layout.Position.FIRST, Layout.Position.MIDDLE, Layout.Position.LAST);

    private static final byte ABSENT = -1;

    private SpoolEntry() {}

    /** Returns false, with any part of it written, if the write is not ordinary. */
    static boolean encode(Event.Write write, ByteBuffer out) {
        Session session = write.session();
        if (!write.answered()
                || write.code() != 0
                || write.concernCode() != 0
                || write.untouched() != null
                || write.parts() != 1
                || (session != null && session.transaction())) {
            return false;
        }
        Timing timing = write.timing();
        out.putLong(timing.seq())
                .putLong(timing.low())
                .putLong(timing.arrived())
                .putLong(timing.replied());
        putFlag(session != null, out);
        if (session != null) {
            out.putLong(session.hash()).putLong(session.txnNumber());
        }
        Layout.Position idAt = write.layout().idAt();
        putFlag(write.layout().inline(), out);
        out.put(idAt == null ? ABSENT : (byte) POSITIONS.indexOf(idAt));
        return putClient(write.client(), out)
                && putText(write.command(), out)
                && putText(write.ns(), out)
                && putText(write.writeConcern(), out)
                && putRuns(write.runs(), out);
    }

    /** @throws RuntimeException if the bytes are not an entry's */
    static Event.Write decode(ByteBuffer in) {
        Timing timing = new Timing(in.getLong(), in.getLong(), in.getLong(), in.getLong());
        Session session = in.get() == 0 ? null : new Session(in.getLong(), in.getLong(), false);
        boolean inline = in.get() != 0;
        byte idAt = in.get();
        Layout layout = new Layout(inline, idAt == ABSENT ? null : POSITIONS.get(idAt));
        Client client = new Client(in.getLong(), requiredText(in), text(in), text(in), text(in), text(in));
        String command = requiredText(in);
        String ns = requiredText(in);
        String concern = text(in);
        return new Event.Write(timing, client, command, ns, session, concern, true, 0, 0, null, 1, 1, runs(in), layout);
    }

    private static void putFlag(boolean flag, ByteBuffer out) {
        out.put((byte) (flag ? 1 : 0));
    }

    private static boolean putClient(Client client, ByteBuffer out) {
        out.putLong(client.connection());
        return putText(client.address(), out)
                && putText(client.app(), out)
                && putText(client.driver(), out)
                && putText(client.driverVersion(), out)
                && putText(client.user(), out);
    }

    /** Refuses one that the log would cut. */
    private static boolean putText(@Nullable String text, ByteBuffer out) {
        if (text == null) {
            out.putShort(ABSENT);
        } else if (text.length() <= JsonBuffer.MAX_TEXT) {
            byte[] bytes = text.getBytes(UTF_8);
            out.putShort((short) bytes.length).put(bytes);
        } else {
            return false;
        }
        return true;
    }

    private static @Nullable String text(ByteBuffer in) {
        short length = in.getShort();
        if (length == ABSENT) {
            return null;
        }
        byte[] bytes = new byte[length];
        in.get(bytes);
        return new String(bytes, UTF_8);
    }

    private static String requiredText(ByteBuffer in) {
        return Objects.requireNonNull(text(in));
    }

    private static boolean putRuns(List<Run> runs, ByteBuffer out) {
        if (runs.isEmpty() || runs.size() > Event.Write.MAX_RUNS) {
            return false;
        }
        out.putShort((short) runs.size());
        for (int i = 0; i < runs.size(); i++) {
            Run run = runs.get(i);
            Oid first = run.first();
            int origin = ORIGINS.indexOf(run.origin());
            if (first == null || origin < 0 || !wasStoredAtOnce(run)) {
                return false;
            }
            out.putInt((int) first.seconds())
                    .putLong(first.tail())
                    .putInt(run.count())
                    .put((byte) origin);
        }
        return true;
    }

    private static boolean wasStoredAtOnce(Run run) {
        return run.outcome() == Outcome.STORED
                && run.type() == IdType.OBJECT_ID
                && run.code() == 0
                && !run.duplicateId()
                && !run.retried();
    }

    private static List<Run> runs(ByteBuffer in) {
        List<Run> runs = new ArrayList<>();
        for (int left = Objects.checkIndex(in.getShort() - 1, Event.Write.MAX_RUNS); left >= 0; left--) {
            Oid first = new Oid(Integer.toUnsignedLong(in.getInt()), in.getLong());
            int count = 1 + Objects.checkIndex(in.getInt() - 1, Oid.LAP - first.counter());
            runs.add(Run.of(first, count, ORIGINS.get(in.get()), Outcome.STORED));
        }
        return runs;
    }
}
