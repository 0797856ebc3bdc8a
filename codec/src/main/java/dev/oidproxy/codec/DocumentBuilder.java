package dev.oidproxy.codec;

import dev.oidproxy.objectid.Oid;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Builds a small document. Copied fields keep their bytes, which decoding and encoding would not promise. */
public final class DocumentBuilder {
    private final ByteArrayOutputStream fields = new ByteArrayOutputStream();

    /** Does nothing if the field is absent. */
    public DocumentBuilder copy(Field field) {
        if (field.exists()) {
            fields.writeBytes(field.toByteArray());
        }
        return this;
    }

    public DocumentBuilder put(String name, String text) {
        byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
        return put(
                Bson.STRING,
                name,
                buffer(utf8.length + 5).putInt(utf8.length + 1).put(utf8).array());
    }

    public DocumentBuilder put(String name, int number) {
        return put(Bson.INT32, name, buffer(Integer.BYTES).putInt(number).array());
    }

    public DocumentBuilder put(String name, boolean flag) {
        return put(Bson.BOOLEAN, name, new byte[] {(byte) (flag ? 1 : 0)});
    }

    public DocumentBuilder put(String name, Oid id) {
        ByteBuffer bigEndian = ByteBuffer.allocate(Bson.OBJECT_ID_SIZE);
        return put(
                Bson.OBJECT_ID,
                name,
                bigEndian.putInt((int) id.seconds()).putLong(id.tail()).array());
    }

    public DocumentBuilder put(String name, Document document) {
        return put(Bson.DOCUMENT, name, document.toByteArray());
    }

    public DocumentBuilder put(String name, DocumentBuilder document) {
        return put(name, document.build());
    }

    /** The names in {@code elements} must count from "0". */
    public DocumentBuilder putArray(String name, DocumentBuilder elements) {
        return put(Bson.ARRAY, name, elements.build().toByteArray());
    }

    public DocumentBuilder putArray(String name, List<Document> documents) {
        DocumentBuilder elements = new DocumentBuilder();
        for (int i = 0; i < documents.size(); i++) {
            elements.put(Integer.toString(i), documents.get(i));
        }
        return putArray(name, elements);
    }

    public Document build() {
        int size = fields.size() + Bson.EMPTY_DOCUMENT_SIZE;
        return Document.of(buffer(size).putInt(size).put(fields.toByteArray()).array());
    }

    private DocumentBuilder put(byte type, String name, byte[] value) {
        fields.write(type);
        fields.writeBytes(name.getBytes(StandardCharsets.UTF_8));
        fields.write(0);
        fields.writeBytes(value);
        return this;
    }

    private static ByteBuffer buffer(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    }
}
