package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Text;
import dev.oidproxy.objectid.Oid;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** JSON lines on their way to a file. */
final class JsonBuffer {
    /** Longer text is cut, which bounds the length of a line. */
    static final int MAX_TEXT = 512;

    private static final JsonFactory JSON =
            JsonFactory.builder().rootValueSeparator("").build();

    private final Timestamps timestamps = new Timestamps();
    private final Bytes lines = new Bytes();
    private JsonGenerator json = JSON.createGenerator(ObjectWriteContext.empty(), lines);
    private int size;

    /** Lends its array, where the superclass would copy it. */
    private static final class Bytes extends ByteArrayOutputStream {
        byte[] array() {
            return buf;
        }

        void cutTo(int length) {
            count = length;
        }
    }

    byte[] bytes() {
        return lines.array();
    }

    int size() {
        return size;
    }

    void clear() {
        lines.reset();
        size = 0;
    }

    /** Drops any line that was begun and not ended. */
    JsonBuffer beginLine() {
        if (!json.streamWriteContext().inRoot()) {
            json = JSON.createGenerator(ObjectWriteContext.empty(), lines);
            lines.cutTo(size);
        }
        return begin();
    }

    /** Begins an object that is an array's element. */
    JsonBuffer begin() {
        json.writeStartObject();
        return this;
    }

    /** Begins an object that is a field's value. */
    JsonBuffer begin(String name) {
        json.writeObjectPropertyStart(name);
        return this;
    }

    void end() {
        json.writeEndObject();
    }

    /** A line counts towards {@link #size} only from here. */
    void endLine() {
        json.writeEndObject().writeRaw('\n').flush();
        size = lines.size();
    }

    void beginArray(String name) {
        json.writeArrayPropertyStart(name);
    }

    void endArray() {
        json.writeEndArray();
    }

    JsonBuffer number(String name, long value) {
        json.writeNumberProperty(name, value);
        return this;
    }

    JsonBuffer numberUnlessZero(String name, long value) {
        return value == 0 ? this : number(name, value);
    }

    /** Left out when false. */
    JsonBuffer flag(String name, boolean value) {
        if (value) {
            json.writeBooleanProperty(name, true);
        }
        return this;
    }

    /** Left out when null. */
    JsonBuffer text(String name, @Nullable String value) {
        if (value == null) {
            return this;
        }
        String kept = value.substring(0, Math.min(value.length(), MAX_TEXT));
        for (int i = 0; i < kept.length(); i++) {
            if (kept.charAt(i) < ' ' || kept.charAt(i) > '~') {
                return escaped(name, kept);
            }
        }
        return plain(name, kept);
    }

    /** Left out when empty. */
    JsonBuffer texts(String name, List<String> values) {
        if (!values.isEmpty()) {
            beginArray(name);
            values.forEach(value -> json.writeString(Text.printable(value)));
            endArray();
        }
        return this;
    }

    JsonBuffer time(String name, long micros) {
        return plain(name, timestamps.format(micros));
    }

    JsonBuffer hex(String name, long value, int digits) {
        return plain(name, HexFormat.of().toHexDigits(value, digits));
    }

    /** Left out when null. */
    JsonBuffer id(String name, @Nullable Oid id) {
        return id == null ? this : plain(name, id.toString());
    }

    private JsonBuffer plain(String name, String value) {
        json.writeStringProperty(name, value);
        return this;
    }

    /** JSON's own escaping would let through characters that act on a terminal. */
    private JsonBuffer escaped(String name, String value) {
        // Strict parsers refuse half a surrogate pair, which a cut can leave; the round trip makes it a question mark.
        String whole = new String(value.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8);
        json.writeName(name)
                .writeRawValue('"' + Text.printable(whole.replace("\\", "\\\\").replace("\"", "\\\"")) + '"');
        return this;
    }
}
