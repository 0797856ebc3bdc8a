package dev.oidproxy.audit.internal.lists;

import dev.oidproxy.audit.IdType;
import dev.oidproxy.objectid.Oid;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;

/** Streams the ids of a list, an export or a table, in the order of the file. */
public final class TextFile {
    /** Enough for MongoDB's largest document as text. */
    public static final int MAX_LINE = 24 << 20;

    static final String TOO_LONG = "longer than " + (MAX_LINE >> 20) + " MB; export only the _id field";

    private static final int HEAD = 256 * 1024;

    /** Takes what each document or row has in the place of its id. */
    public interface Listener {
        /** Reads the value of a document's {@code _id}, as it is written there. Empty if it is no value. */
        Optional<StoredId> parse(String value);

        void objectId(Oid id) throws IOException;

        /** A string of 24 hex digits, in a form of file that could have said that it is an ObjectId. */
        void hexString(Oid digits) throws IOException;

        /** From a column that is not {@code _id}, so that neither its order nor its repeats need mean anything. */
        void reference(Oid id) throws IOException;

        void otherType(IdType type, long line) throws IOException;

        /** A sentence on how the file was understood. */
        default void note(String sentence) {}
    }

    private TextFile() {}

    /** @param name stands for the stream in messages */
    public static void read(InputStream in, String name, Listener listener) throws IOException {
        BOMInputStream bytes = BOMInputStream.builder()
                .setInputStream(in)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        String charset = Objects.requireNonNullElse(bytes.getBOMCharsetName(), "UTF-8");
        BufferedReader text = new BufferedReader(new InputStreamReader(bytes, charset));

        char[] head = new char[HEAD];
        text.mark(HEAD + 1);
        TextLayout layout = TextLayout.of(new String(head, 0, IOUtils.read(text, head)), name);
        text.reset();
        for (int line = 0; line < layout.preamble(); line++) {
            text.readLine();
        }
        if (layout.column() == null) {
            new Values(new ShellText(text, name, layout.preamble() + 1), listener).read();
        } else {
            new Table(name, layout.column(), listener).read(text, layout.preamble());
        }
    }
}
