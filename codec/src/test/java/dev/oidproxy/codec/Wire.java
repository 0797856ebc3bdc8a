package dev.oidproxy.codec;

import dev.oidproxy.objectid.IdBlock;
import dev.oidproxy.objectid.Oid;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32C;
import org.bson.RawBsonDocument;

/** Builds messages byte by byte, with none of the code under test. */
final class Wire {
    static final Oid FIRST = Oid.parse("65a1b2c3d4e5f60718293a4b");
    static final byte[] INSERT = body(bson("{insert: 'c', $db: 'd'}"));

    private Wire() {}

    static byte[] bson(String json) {
        ByteBuffer bytes = RawBsonDocument.parse(json).getByteBuffer().asNIO();
        return bytes(bytes.slice());
    }

    static byte[] bytes(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.limit()];
        buffer.get(0, bytes);
        return bytes;
    }

    static byte[] concat(byte[]... parts) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Arrays.stream(parts).forEach(out::writeBytes);
        return out.toByteArray();
    }

    static byte[] int32(int value) {
        return ByteBuffer.allocate(4)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(value)
                .array();
    }

    static byte[] field(int type, String name, byte[] value) {
        return concat(new byte[] {(byte) type}, (name + "\0").getBytes(StandardCharsets.UTF_8), value);
    }

    static byte[] document(byte[]... fields) {
        byte[] all = concat(fields);
        return concat(int32(all.length + 5), all, new byte[1]);
    }

    static byte[] fieldsOf(byte[] document) {
        return Arrays.copyOfRange(document, 4, document.length - 1);
    }

    static byte[] array(String name, List<byte[]> documents) {
        byte[][] elements = new byte[documents.size()][];
        Arrays.setAll(elements, i -> field(3, Integer.toString(i), documents.get(i)));
        return field(4, name, document(elements));
    }

    static byte[] withId(Oid id, byte[] document) {
        return document(field(7, "_id", HexFormat.of().parseHex(id.toString())), fieldsOf(document));
    }

    static byte[] body(byte[] document) {
        return concat(new byte[] {0}, document);
    }

    static byte[] sequence(String name, List<byte[]> documents) {
        byte[] content =
                concat((name + "\0").getBytes(StandardCharsets.UTF_8), concat(documents.toArray(byte[][]::new)));
        return concat(new byte[] {1}, int32(content.length + 4), content);
    }

    static byte[] message(boolean checksum, byte[]... sections) {
        byte[] all = concat(sections);
        int length = 20 + all.length + (checksum ? 4 : 0);
        byte[] message = concat(int32(length), int32(7), int32(0), int32(2013), int32(checksum ? 1 : 0), all);
        CRC32C crc = new CRC32C();
        crc.update(message);
        return checksum ? concat(message, int32((int) crc.getValue())) : message;
    }

    static ByteBuffer direct(int length) {
        return ByteBuffer.allocateDirect(length).order(ByteOrder.LITTLE_ENDIAN);
    }

    static Message parse(byte[] message) {
        return Message.parse(ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN));
    }

    static WriteCommand read(byte[] message) {
        Message parsed = parse(message);
        return WriteCommand.read(WriteType.of(parsed.body().first().name()), parsed);
    }

    /** The message with ids counting from {@link #FIRST} in every document that lacks one. */
    static byte[] addIds(WriteType type, byte[] message) {
        Message parsed = parse(message);
        List<Span> missing = WriteCommand.read(type, parsed).spans().stream()
                .filter(span -> span.kind() == Span.Kind.MISSING)
                .toList();
        IdInsertion insertion = new IdInsertion(parsed, type, missing);
        return write(insertion.with(new IdBlock(FIRST, insertion.count(), false)));
    }

    static byte[] write(Edit edit) {
        ByteBuffer out = ByteBuffer.allocate(edit.length()).order(ByteOrder.LITTLE_ENDIAN);
        edit.writer().accept(out);
        return out.array();
    }
}
