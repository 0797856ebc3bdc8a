package dev.oidproxy.sources.internal.recover;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.internal.listing.Inserted;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.Spool;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How ids are kept in a {@link Spool}. Namespaces are few, so they stay in memory and the file has their numbers. */
final class Codecs {
    private static final Origin[] ORIGINS = Origin.values();
    private static final Outcome[] OUTCOMES = Outcome.values();
    private static final Judged.Late[] LATENESS = Judged.Late.values();

    private final List<String> names = new ArrayList<>();
    private final Map<String, Integer> numbers = new HashMap<>();

    private Codecs() {}

    static Spool.Codec<Judged> judged() {
        return new Codecs().new OfJudged();
    }

    static Spool.Codec<FileIds.Id> ids() {
        return new Codecs().new OfIds();
    }

    private final class OfIds implements Spool.Codec<FileIds.Id> {
        @Override
        public void write(FileIds.Id item, DataOutput out) throws IOException {
            writeNs(item.ns(), out);
            writeId(item.id(), out);
        }

        @Override
        public FileIds.Id read(DataInput in) throws IOException {
            return new FileIds.Id(names.get(in.readInt()), readId(in));
        }
    }

    private final class OfJudged implements Spool.Codec<Judged> {
        @Override
        @SuppressWarnings("EnumOrdinal") // The file does not outlive the process.
        public void write(Judged item, DataOutput out) throws IOException {
            Inserted documents = item.documents();
            writeNs(item.ns(), out);
            writeId(item.low(), out);
            writeOptional(documents.hasKnownIds() ? null : item.high(), out, Codecs::writeId);
            out.writeInt(documents.run().count());
            out.writeByte(documents.run().origin().ordinal());
            out.writeByte(documents.run().outcome().ordinal());
            writeOptional(documents.client(), out, Codecs::writeClient);
            writeOptional(documents.time(), out, (time, to) -> to.writeLong(time));
            out.writeByte(item.late().ordinal());
            writeOptional(item.overtaker(), out, Codecs::writeId);
            out.writeBoolean(item.transaction());
        }

        @Override
        public Judged read(DataInput in) throws IOException {
            String ns = names.get(in.readInt());
            Oid low = readId(in);
            Oid high = in.readBoolean() ? readId(in) : null;
            Run run = Run.of(high == null ? low : null, in.readInt(), ORIGINS[in.readByte()], OUTCOMES[in.readByte()]);
            Inserted documents = new Inserted(
                    ns,
                    run,
                    high == null ? Inserted.Range.of(run) : new Inserted.Range(low, high),
                    in.readBoolean() ? readClient(in) : null,
                    in.readBoolean() ? in.readLong() : null);
            return new Judged(
                    documents, LATENESS[in.readByte()], in.readBoolean() ? readId(in) : null, in.readBoolean());
        }
    }

    private interface Writing<T> {
        void write(T value, DataOutput out) throws IOException;
    }

    private static <T> void writeOptional(@Nullable T value, DataOutput out, Writing<T> writing) throws IOException {
        out.writeBoolean(value != null);
        if (value != null) {
            writing.write(value, out);
        }
    }

    private void writeNs(String ns, DataOutput out) throws IOException {
        out.writeInt(numbers.computeIfAbsent(ns, name -> {
            names.add(name);
            return names.size() - 1;
        }));
    }

    private static void writeId(Oid id, DataOutput out) throws IOException {
        out.writeInt((int) id.seconds());
        out.writeLong(id.tail());
    }

    private static Oid readId(DataInput in) throws IOException {
        return new Oid(Integer.toUnsignedLong(in.readInt()), in.readLong());
    }

    /** As much of it as a row shows. */
    private static void writeClient(Client client, DataOutput out) throws IOException {
        writeText(client.address(), out);
        writeText(client.app(), out);
        writeText(client.driver(), out);
        writeText(client.user(), out);
    }

    private static Client readClient(DataInput in) throws IOException {
        return new Client(0, Objects.requireNonNull(readText(in)), readText(in), readText(in), null, readText(in));
    }

    private static void writeText(@Nullable String text, DataOutput out) throws IOException {
        writeOptional(text, out, (value, to) -> to.writeUTF(value));
    }

    private static @Nullable String readText(DataInput in) throws IOException {
        return in.readBoolean() ? in.readUTF() : null;
    }
}
