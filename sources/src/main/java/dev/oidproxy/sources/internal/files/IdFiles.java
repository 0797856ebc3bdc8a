package dev.oidproxy.sources.internal.files;

import dev.oidproxy.audit.internal.Packing;
import dev.oidproxy.audit.internal.lists.BadFile;
import dev.oidproxy.audit.internal.lists.TextFile;
import dev.oidproxy.audit.internal.pipeline.Pipeline;
import dev.oidproxy.audit.internal.pipeline.Source;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.commons.io.input.ProxyInputStream;

/** Whatever file of ids a user has. Its first bytes tell its kind, since a pipe has no name and a name may be wrong. */
public final class IdFiles {
    private static final Path STANDARD_INPUT = Path.of("-");
    private static final int BUFFER = 1 << 16;

    private IdFiles() {}

    /** @param path a file, a mongodump folder, or {@code -} for standard input */
    public static Source source(Path path) {
        return pipeline -> {
            if (path.equals(STANDARD_INPUT)) {
                read(CloseShieldInputStream.wrap(System.in), "standard input", path, pipeline);
            } else if (Files.isDirectory(path)) {
                try (Dump dump = new Dump(path.toString(), pipeline, Instant.now())) {
                    dump.readFolder(path);
                    dump.finish();
                }
            } else {
                read(Files.newInputStream(path), path.toString(), path, pipeline);
            }
        };
    }

    private static void read(InputStream raw, String name, Path path, Pipeline pipeline) throws IOException {
        try (InputStream in = unpacked(raw, name);
                Dump dump = new Dump(name, pipeline, Instant.now())) {
            byte[] first = peek(in);
            if (Dump.beginsArchive(first)) {
                dump.readArchive(in);
                dump.finish();
            } else if (BsonStream.begins(first) || DumpFolder.isBson(path)) {
                dump.readFile(in, name, DumpFolder.namespaceOfLone(path));
                dump.finish();
            } else {
                try (ListedIds ids = new ListedIds(name, pipeline)) {
                    TextFile.read(in, name, ids);
                    ids.finish();
                }
            }
        }
    }

    /** Its failures name the file, which those of a decompressor do not. */
    static InputStream unpacked(InputStream raw, String name) throws IOException {
        InputStream contents;
        try {
            InputStream in = new BufferedInputStream(withoutAvailable(raw));
            // The length of a first document can look like the mark of gzip or of UTF-16.
            contents = name.endsWith(".bson") && BsonStream.begins(peek(in)) ? in : Packing.unpack(in);
        } catch (Packing.Unknown e) {
            throw new BadFile(name + ": " + e.getMessage() + ", or save a workbook as CSV");
        } catch (IOException e) {
            throw damaged(name, 0);
        }
        InputStream named = new ProxyInputStream(contents) {
            private long unpacked;

            @Override
            protected void afterRead(int count) {
                unpacked += Math.max(0, count);
            }

            @Override
            protected void handleIOException(IOException e) throws BadFile {
                throw damaged(name, unpacked);
            }
        };
        return new BufferedInputStream(named, BUFFER);
    }

    /** A pipe that is opened as a file fails when it is asked. */
    private static InputStream withoutAvailable(InputStream in) {
        return new ProxyInputStream(in) {
            @Override
            public int available() {
                return 0;
            }
        };
    }

    private static byte[] peek(InputStream in) throws IOException {
        in.mark(BsonStream.SIGNATURE);
        byte[] first = in.readNBytes(BsonStream.SIGNATURE);
        in.reset();
        return first;
    }

    private static BadFile damaged(String name, long position) {
        return BadFile.atByte(
                name, position, "it cannot be read or unpacked from here on, so it is damaged or cut short");
    }
}
