package dev.oidproxy.sources.internal.live;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.bson.BsonBinaryReader;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonReaderMark;
import org.bson.BsonTimestamp;
import org.bson.BsonType;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** What matters of one oplog entry, or of one operation within it. It is read in one pass, with no tree of values. */
final class OplogEntry {
    /** All that is read here, and so all that a server need send. */
    static final BsonDocument FIELDS = fields(
            "ts wall op ns fromMigrate isTimeseries txnNumber multiOpType prevOpTime.ts o._id",
            "o.applyOps.op o.applyOps.ns o.applyOps.fromMigrate o.applyOps.isTimeseries o.applyOps.o._id",
            "o.partialTxn o.prepare o.count o.commitTransaction o.abortTransaction",
            "o.drop o.dropDatabase o.renameCollection o.to");

    /** Its place in the oplog, as the bits of a timestamp. */
    long ts;

    /** That of the entry before it in its transaction, or 0. */
    long previous;

    String ns = "";
    final List<Ids> inserts = new ArrayList<>(0);

    /** Its operations count only once a later entry commits them. */
    boolean provisional;

    /** It commits earlier entries. */
    boolean commits;

    boolean aborts;
    boolean dropsDatabase;

    @Nullable
    String dropped;

    @Nullable
    String renamed;

    @Nullable
    String renamedTo;

    private final byte[] bytes;
    private long wall = Long.MIN_VALUE;
    private String op = "";
    private boolean numbered;
    private boolean batch;
    private boolean internal;
    private @Nullable Ids id;

    private OplogEntry(byte[] bytes) {
        this.bytes = bytes;
    }

    @SuppressWarnings("ByteBufferBackingArray") // A raw document wraps its array, so positions are indexes.
    static OplogEntry of(RawBsonDocument entry) {
        ByteBuffer buffer = entry.getByteBuffer().asNIO();
        try (BsonBinaryReader reader = new BsonBinaryReader(buffer)) {
            return read(reader, buffer.array(), true);
        }
    }

    /** By the primary's clock, in microseconds. */
    long time() {
        return wall == Long.MIN_VALUE ? Stamps.micros(new BsonTimestamp(ts)) : wall * 1000;
    }

    /** Since 8.0 a retryable batch of inserts has the same shape as a transaction, and a mark. */
    boolean isTransaction() {
        return op.equals("c") && numbered && !batch;
    }

    private static OplogEntry read(BsonBinaryReader reader, byte[] bytes, boolean outermost) {
        OplogEntry entry = new OplogEntry(bytes);
        reader.readStartDocument();
        while (reader.readBsonType() != BsonType.END_OF_DOCUMENT) {
            entry.field(reader.readName(), reader, outermost);
        }
        reader.readEndDocument();
        // A chunk that moves between shards is inserted again, and a time series is stored as buckets.
        if (entry.internal) {
            entry.inserts.clear();
        }
        if (!entry.internal && entry.op.equals("i") && entry.id != null) {
            entry.id = entry.id.in(entry.ns);
            if (outermost) {
                entry.inserts.add(entry.id);
            }
        } else {
            entry.id = null;
        }
        return entry;
    }

    private void field(String name, BsonBinaryReader reader, boolean outermost) {
        switch (name) {
            case "op" -> op = reader.readString();
            case "ns" -> ns = reader.readString();
            case "o" -> body(reader, outermost);
            case "ts" -> ts = reader.readTimestamp().getValue();
            case "wall" -> wall = reader.readDateTime();
            case "prevOpTime" -> previous(reader);
            case "fromMigrate", "isTimeseries" -> internal |= reader.readBoolean();
            case "txnNumber" -> numbered = skip(reader);
            case "multiOpType" -> batch = reader.readInt32() == 1;
            default -> reader.skipValue();
        }
    }

    /** What it is depends on {@code op}: a document's own fields must not be taken for those of a command. */
    private void body(BsonBinaryReader reader, boolean outermost) {
        if (op.isEmpty()) {
            op = laterOp(reader);
        }
        if (op.equals("i")) {
            id = Ids.ofDocument(ns, reader);
        } else if (op.equals("c") && outermost) {
            reader.readStartDocument();
            while (reader.readBsonType() != BsonType.END_OF_DOCUMENT) {
                command(reader.readName(), reader);
            }
            reader.readEndDocument();
        } else {
            reader.skipValue();
        }
    }

    /** Servers write it first, but a tool that copied the entry may not have. */
    private static String laterOp(BsonBinaryReader reader) {
        BsonReaderMark body = reader.getMark();
        String op = "";
        reader.skipValue();
        while (op.isEmpty() && reader.readBsonType() != BsonType.END_OF_DOCUMENT) {
            if (reader.readName().equals("op")) {
                op = reader.readString();
            } else {
                reader.skipValue();
            }
        }
        body.reset();
        return op;
    }

    private void command(String name, BsonBinaryReader reader) {
        switch (name) {
            case "applyOps" -> operations(reader);
            case "partialTxn", "prepare" -> provisional |= reader.readBoolean();
            case "count", "commitTransaction" -> commits = skip(reader);
            case "abortTransaction" -> aborts = skip(reader);
            case "dropDatabase" -> dropsDatabase = skip(reader);
            case "drop" -> dropped = reader.readString();
            case "renameCollection" -> renamed = reader.readString();
            case "to" -> renamedTo = reader.readString();
            default -> reader.skipValue();
        }
    }

    private void operations(BsonBinaryReader reader) {
        reader.readStartArray();
        BatchPattern pattern = new BatchPattern(bytes);
        Ids run = null;
        while (reader.readBsonType() != BsonType.END_OF_DOCUMENT) {
            Ids next = pattern.match(reader);
            if (next == null) {
                int from = reader.getBsonInput().getPosition();
                next = read(reader, bytes, false).id;
                pattern.learn(next, from, reader.getBsonInput().getPosition());
            }
            if (next != null) {
                Ids joined = run == null ? null : run.join(next);
                if (joined == null && run != null) {
                    inserts.add(run);
                }
                run = joined == null ? next : joined;
            }
        }
        if (run != null) {
            inserts.add(run);
        }
        reader.readEndArray();
    }

    private void previous(BsonBinaryReader reader) {
        reader.readStartDocument();
        while (reader.readBsonType() != BsonType.END_OF_DOCUMENT) {
            if (reader.readName().equals("ts")) {
                previous = reader.readTimestamp().getValue();
            } else {
                reader.skipValue();
            }
        }
        reader.readEndDocument();
    }

    /** For a field that speaks by being there. */
    private static boolean skip(BsonBinaryReader reader) {
        reader.skipValue();
        return true;
    }

    private static BsonDocument fields(String... lines) {
        BsonDocument projection = new BsonDocument();
        for (String name : String.join(" ", lines).split(" ", -1)) {
            projection.put(name, new BsonInt32(1));
        }
        return projection;
    }
}
