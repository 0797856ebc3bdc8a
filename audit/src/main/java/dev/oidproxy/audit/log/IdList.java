package dev.oidproxy.audit.log;

import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.internal.lists.BadFile;
import dev.oidproxy.audit.internal.lists.StoredId;
import dev.oidproxy.audit.internal.lists.TextFile;
import dev.oidproxy.objectid.IdText;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;

/** Streams the ids of a list, in order: one a line in any usual spelling, or an export as JSON, shell text or CSV. */
public final class IdList {
    /** The text is not a list of ids. The message names the line. */
    public static final class BadInput extends IOException {
        private static final long serialVersionUID = 1L;

        BadInput(String message) {
            super(message);
        }
    }

    private IdList() {}

    public static void read(Path file, Consumer<Oid> ids) throws IOException {
        if (Files.isDirectory(file)) {
            throw new BadInput(file + " is a directory; a list of ids is one file");
        }
        try (InputStream in = Files.newInputStream(file)) {
            read(in, file.toString(), ids);
        }
    }

    /** The name stands for the stream in messages. */
    public static void read(InputStream in, String name, Consumer<Oid> ids) throws IOException {
        try {
            TextFile.read(in, name, new OnlyObjectIds(name, ids));
        } catch (BadFile e) {
            throw new BadInput(String.valueOf(e.getMessage()));
        }
    }

    private record OnlyObjectIds(String name, Consumer<Oid> ids) implements TextFile.Listener {
        /** All other types are refused alike, so they need not be told apart. */
        @Override
        public Optional<StoredId> parse(String value) {
            return Optional.of(IdText.parse(value.replace('\n', ' ').replace("\\\"", "\""))
                    .map(id -> new StoredId(IdType.OBJECT_ID, id))
                    .orElseGet(() -> StoredId.of(IdType.OBJECT)));
        }

        @Override
        public void objectId(Oid id) {
            ids.accept(id);
        }

        @Override
        public void hexString(Oid digits) {
            ids.accept(digits);
        }

        @Override
        public void reference(Oid id) {
            ids.accept(id);
        }

        @Override
        public void otherType(IdType type, long line) throws BadFile {
            throw BadFile.atLine(name, line, "the document's id is not an ObjectId");
        }
    }
}
