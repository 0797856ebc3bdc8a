package dev.oidproxy.sources.internal.files;

import static dev.oidproxy.audit.internal.pipeline.Arrival.NO_NAMESPACE;

import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.internal.lists.StoredId;
import dev.oidproxy.audit.internal.lists.TextFile;
import dev.oidproxy.audit.internal.pipeline.Coverage;
import dev.oidproxy.audit.internal.pipeline.Pipeline;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.Spool;
import java.io.Closeable;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Gives a pipeline the ids of a text, and holds back those whose meaning only the end of the file shows. */
final class ListedIds implements TextFile.Listener, Closeable {
    private record Held(long position, Oid id) {}

    private final String name;
    private final Pipeline pipeline;
    private final StoredIds out;
    private final List<String> notes = new ArrayList<>();

    /** Hex strings in their order, or else references by value. A file has only one of the two. */
    private final Spool<Held> held =
            new Spool<>(Comparator.comparingLong(Held::position).thenComparing(Held::id), new HeldCodec());

    private long hexStrings;

    /** Whether an id has come that is no hex string. Until then they may all be ObjectIds, as an API prints them. */
    private boolean typed;

    ListedIds(String name, Pipeline pipeline) {
        this.name = name;
        this.pipeline = pipeline;
        this.out = new StoredIds(pipeline);
    }

    @Override
    public Optional<StoredId> parse(String value) {
        return IdValues.parse(value);
    }

    @Override
    public void objectId(Oid id) {
        out.objectId(NO_NAMESPACE, id);
        takeStringsForStrings();
    }

    @Override
    public void hexString(Oid digits) {
        if (typed) {
            out.other(NO_NAMESPACE, IdType.HEX_STRING);
        } else {
            held.add(new Held(++hexStrings, digits));
        }
    }

    @Override
    public void reference(Oid id) {
        held.add(new Held(0, id));
    }

    @Override
    public void otherType(IdType type, long line) {
        takeStringsForStrings();
        out.other(NO_NAMESPACE, type);
    }

    @Override
    public void note(String sentence) {
        notes.add(sentence);
    }

    void finish() {
        Held last = null;
        for (Held next = held.poll(); next != null && !typed; last = next, next = held.poll()) {
            if (!next.equals(last)) {
                out.objectId(NO_NAMESPACE, next.id());
            }
        }
        if (hexStrings > 0 && !typed) {
            notes.add("Every id in the file is a string of 24 hex digits, and was taken for an ObjectId. Only a dump or"
                    + " the database shows whether it is stored as one.");
        }
        notes.addAll(StoredIds.BLIND_SPOTS);
        pipeline.covered(new Coverage(Coverage.Kind.FILE, name, null, null, List.copyOf(notes)));
    }

    @Override
    public void close() throws IOException {
        held.close();
    }

    private void takeStringsForStrings() {
        typed = true;
        for (; hexStrings > 0; hexStrings--) {
            out.other(NO_NAMESPACE, IdType.HEX_STRING);
        }
    }

    private static final class HeldCodec implements Spool.Codec<Held> {
        @Override
        public void write(Held item, DataOutput out) throws IOException {
            out.writeLong(item.position());
            out.writeLong(item.id().seconds());
            out.writeLong(item.id().tail());
        }

        @Override
        public Held read(DataInput in) throws IOException {
            return new Held(in.readLong(), new Oid(in.readLong(), in.readLong()));
        }
    }
}
