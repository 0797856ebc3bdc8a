package dev.oidproxy.sources.internal.files;

import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.internal.lists.BadFile;
import dev.oidproxy.audit.internal.lists.StoredId;
import dev.oidproxy.audit.internal.pipeline.Coverage;
import dev.oidproxy.audit.internal.pipeline.Pipeline;
import dev.oidproxy.sources.internal.live.OplogDecoder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.bson.BsonBinaryReader;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonReader;
import org.bson.BsonString;
import org.bson.BsonType;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** Reads what mongodump wrote: a folder, an archive or one collection's file. */
final class Dump implements AutoCloseable {
    /** What {@code --oplog} adds has no database. */
    static final String OPLOG_OF_DUMP = ".oplog";

    private static final Set<String> OPLOGS = Set.of(OPLOG_OF_DUMP, "local.oplog.rs");
    private static final byte[] ARCHIVE = HexFormat.of().parseHex("6de29981");
    private static final Pattern SERVERS_OWN = Pattern.compile("(admin|config|local|)\\.|[^.]*\\.(system\\.|\\$)");
    private static final String OPLOG_BLIND_SPOT = "A dumped oplog names no applications or readers, and has nothing of"
            + " other shards. It does not prove which ids the server made.";

    private final String name;
    private final Pipeline pipeline;
    private final StoredIds ids;
    private final Instant now;
    private final List<String> notes = new ArrayList<>();
    private @Nullable OplogDecoder oplog;
    private @Nullable Interleaving several;
    private boolean begun;

    Dump(String name, Pipeline pipeline, Instant now) {
        this.name = name;
        this.pipeline = pipeline;
        this.ids = new StoredIds(pipeline);
        this.now = now;
    }

    static boolean beginsArchive(byte[] first) {
        return Arrays.equals(Arrays.copyOf(first, ARCHIVE.length), ARCHIVE);
    }

    void readFolder(Path folder) throws IOException {
        Map<String, Path> files = DumpFolder.files(folder);
        Predicate<String> wanted = choose(files.keySet());
        for (Map.Entry<String, Path> file : files.entrySet()) {
            if (wanted.test(file.getKey())) {
                String fileName = file.getValue().toString();
                try (InputStream in = IdFiles.unpacked(Files.newInputStream(file.getValue()), fileName)) {
                    readFile(in, fileName, file.getKey());
                }
            }
        }
    }

    void readFile(InputStream in, String fileName, String ns) throws IOException {
        BsonStream stream = new BsonStream(in, fileName, 0);
        stream.reading(() -> {
            for (RawBsonDocument document = stream.next(); document != null; document = stream.next()) {
                accept(ns, document);
            }
        });
    }

    /**
     * An archive is blocks of documents, each closed by a terminator. The first block has a header and then describes
     * each collection. Every other one names a collection, and has some of its documents or says that it is complete.
     */
    void readArchive(InputStream in) throws IOException {
        in.skipNBytes(ARCHIVE.length);
        BsonStream stream = new BsonStream(in, name, ARCHIVE.length);
        stream.reading(() -> {
            Set<String> all = new TreeSet<>();
            Set<String> incomplete = new TreeSet<>();
            stream.nextInBlock();
            for (BsonDocument about = stream.nextInBlock(); about != null; about = stream.nextInBlock()) {
                all.add(namespace(about));
                if (new BsonString("collection").equals(about.get("type"))) {
                    incomplete.add(namespace(about));
                }
            }
            Predicate<String> wanted = choose(all);
            for (BsonDocument header = stream.next(); header != null; header = stream.next()) {
                String ns = namespace(header);
                incomplete.add(ns);
                if (BsonBoolean.TRUE.equals(header.get("EOF"))) {
                    incomplete.remove(ns);
                }
                boolean read = wanted.test(ns);
                for (RawBsonDocument document = stream.nextInBlock();
                        document != null;
                        document = stream.nextInBlock()) {
                    if (read) {
                        accept(ns, document);
                    }
                }
            }
            if (!incomplete.isEmpty()) {
                throw stream.bad("the archive is cut short before the end of "
                        + incomplete.iterator().next());
            }
        });
    }

    void finish() {
        if (several != null) {
            several.giveTo(ids);
        }
        if (oplog == null) {
            notes.addAll(StoredIds.BLIND_SPOTS);
            pipeline.covered(new Coverage(Coverage.Kind.FILE, name, null, null, List.copyOf(notes)));
        } else {
            notes.add(OPLOG_BLIND_SPOT);
            notes.addAll(oplog.finish());
            pipeline.covered(new Coverage(Coverage.Kind.OPLOG, name, oplog.first(), oplog.last(), List.copyOf(notes)));
        }
    }

    @Override
    public void close() {
        if (several != null) {
            several.close();
        }
        if (oplog != null) {
            oplog.close();
        }
    }

    /** The users' collections, or else the oplog. Both at once would give some ids twice, with and without a time. */
    private Predicate<String> choose(Collection<String> namespaces) throws BadFile {
        Predicate<String> users = ns -> !SERVERS_OWN.matcher(ns).lookingAt();
        boolean hasOplog = namespaces.stream().anyMatch(OPLOGS::contains);
        if (namespaces.stream().noneMatch(users)) {
            if (!hasOplog) {
                throw new BadFile(name + " has only the server's own collections; dump a database with your documents");
            }
            return namespaces.stream().filter(OPLOGS::contains).findFirst().orElseThrow()::equals;
        }
        if (hasOplog) {
            notes.add(
                    "The dump's oplog was left out, and with it any insert made while the dump ran. To review it, give"
                            + " its .bson file alone.");
        }
        if (namespaces.stream().anyMatch(ns -> ns.contains(".system.buckets."))) {
            notes.add("Time-series collections were left out: a dump has their buckets, not their documents.");
        }
        if (namespaces.stream().filter(users).count() > 1) {
            several = new Interleaving(now);
        }
        return users;
    }

    private void accept(String ns, RawBsonDocument document) {
        if (!begun && isOplogEntry(ns, document)) {
            oplog = OplogDecoder.into(pipeline, name);
        }
        begun = true;
        if (oplog != null) {
            oplog.accept(document);
            return;
        }
        StoredId id = idOf(document);
        if (several != null) {
            several.add(ns, id);
        } else if (id.digits() != null) {
            ids.objectId(ns, id.digits());
        } else {
            ids.other(ns, id.type());
        }
    }

    /** A file that was taken out of its dump may have any name. */
    private static boolean isOplogEntry(String ns, BsonDocument document) {
        return (OPLOGS.contains(ns) || !document.containsKey("_id"))
                && document.isTimestamp("ts")
                && document.isString("op");
    }

    /** Goes on to the last field, so that a damaged document is noticed where it is. */
    private static StoredId idOf(RawBsonDocument document) {
        StoredId id = StoredId.of(IdType.MISSING);
        try (BsonReader reader = new BsonBinaryReader(document.getByteBuffer().asNIO())) {
            reader.readStartDocument();
            while (reader.readBsonType() != BsonType.END_OF_DOCUMENT) {
                if (reader.readName().equals("_id")) {
                    id = IdValues.read(reader);
                } else {
                    reader.skipValue();
                }
            }
            reader.readEndDocument();
        }
        return id;
    }

    private static String namespace(BsonDocument header) {
        return header.getString("db").getValue() + "."
                + header.getString("collection").getValue();
    }
}
