package dev.oidproxy.sources.internal.files;

import dev.oidproxy.audit.internal.lists.BadFile;
import dev.oidproxy.audit.internal.lists.TextFile;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonInvalidOperationException;
import org.bson.json.JsonParseException;

/** Where mongodump puts things: {@code DATABASE/COLLECTION.bson}, with its metadata beside it. */
final class DumpFolder {
    private static final Pattern BSON = Pattern.compile("(?i)\\.bson(\\.gz|\\.zst)?$");

    /** One more than a dump has, for the folder that it was unpacked into. */
    private static final int DEPTH = 3;

    private DumpFolder() {}

    static boolean isBson(Path file) {
        return BSON.matcher(String.valueOf(file.getFileName())).find();
    }

    /** By namespace. */
    static SortedMap<String, Path> files(Path folder) throws IOException {
        List<Path> files;
        // A Mac puts a ._ file beside each one that it copies.
        try (Stream<Path> all = Files.find(
                folder,
                DEPTH,
                (file, about) -> !about.isDirectory()
                        && isBson(file)
                        && !String.valueOf(file.getFileName()).startsWith("._"),
                FileVisitOption.FOLLOW_LINKS)) {
            files = all.sorted().toList();
        }
        if (files.isEmpty()) {
            throw new BadFile(folder + " holds no .bson file; give a folder that mongodump wrote, or one file of ids");
        }
        SortedMap<String, Path> byNamespace = new TreeMap<>();
        for (Path file : files) {
            String ns = namespace(file);
            Path other = byNamespace.put(ns, file);
            if (other != null) {
                throw new BadFile(other + " and " + file + " are both dumps of " + ns + "; give one of them");
            }
        }
        return byNamespace;
    }

    /** Without its metadata, a file was taken out of its dump, and the folder that it lies in is no database. */
    static String namespaceOfLone(Path file) throws IOException {
        return isBson(file) && metadata(file).isPresent() ? namespace(file) : Arrival.NO_NAMESPACE;
    }

    private static String namespace(Path file) throws IOException {
        Optional<Path> metadata = metadata(file);
        if (metadata.isEmpty() && stem(file).equals("oplog")) {
            return Dump.OPLOG_OF_DUMP;
        }
        Path folder = file.toAbsolutePath().normalize().getParent();
        String collection = metadata.isPresent() ? collectionName(metadata.get()) : "";
        return (folder == null ? "" : folder.getFileName()) + "."
                + (collection.isEmpty() ? unescaped(stem(file)) : collection);
    }

    private static Optional<Path> metadata(Path file) {
        return Stream.of(".metadata.json", ".metadata.json.gz")
                .map(suffix -> file.resolveSibling(stem(file) + suffix))
                .filter(Files::isRegularFile)
                .findFirst();
    }

    /** A long name is shortened in the file's own. Empty if the metadata does not say, as old metadata does not. */
    private static String collectionName(Path metadata) throws IOException {
        try (InputStream in = IdFiles.unpacked(Files.newInputStream(metadata), metadata.toString())) {
            String json = new String(in.readNBytes(TextFile.MAX_LINE), StandardCharsets.UTF_8);
            return BsonDocument.parse(json).getString("collectionName").getValue();
        } catch (BsonInvalidOperationException | JsonParseException | IllegalArgumentException unsaid) {
            return "";
        }
    }

    private static String unescaped(String stem) {
        try {
            return URLDecoder.decode(stem, StandardCharsets.UTF_8);
        } catch (IllegalArgumentException neverEscaped) {
            return stem;
        }
    }

    private static String stem(Path file) {
        return BSON.matcher(String.valueOf(file.getFileName())).replaceFirst("");
    }
}
