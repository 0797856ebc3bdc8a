package dev.oidproxy.lab.compare;

import dev.oidproxy.lab.compare.Result.Difference;
import dev.oidproxy.lab.wire.Documents;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.bson.BsonBinaryReader;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonType;
import org.bson.BsonValue;
import org.bson.codecs.BsonValueCodec;
import org.bson.codecs.DecoderContext;
import org.bson.json.JsonMode;
import org.bson.json.JsonWriterSettings;

/**
 * All that one run of a scenario saw, as a flat, ordered list of fields. Documents are read from their bytes, so that
 * field order, repeated names, number types and invalid UTF-8 all count.
 */
final class Transcript {
    private static final int MAX_DIFFERENCES = 5;
    private static final int MAX_SHOWN = 400;
    private static final String MISSING = "(missing)";
    private static final char REPLACEMENT_CHARACTER = 0xFFFD;
    private static final BsonValueCodec VALUES = new BsonValueCodec();
    private static final JsonWriterSettings EXACT =
            JsonWriterSettings.builder().outputMode(JsonMode.EXTENDED).build();
    private static final Pattern CODE_FIELD =
            Pattern.compile("(writeErrors\\.\\d+\\.|writeConcernError\\.|cursor\\.\\w+Batch\\.\\d+\\.)?code");

    private final Masks masks;
    private final Map<String, String> fields = new LinkedHashMap<>();
    private final Map<String, String> exceptions = new TreeMap<>();
    private final Set<Integer> codes = new TreeSet<>();

    Transcript(Masks masks) {
        this.masks = masks;
    }

    void add(String field, String value) {
        String unique = field;
        for (int repeat = 2; fields.containsKey(unique); repeat++) {
            unique = field + " (" + repeat + ")";
        }
        fields.put(unique, value);
    }

    void addCode(int code) {
        codes.add(code);
    }

    /** Records something that the proxy says it changes, under the name of that exception. */
    void addException(String name, String value) {
        exceptions.merge(name, value, (earlier, later) -> earlier + " " + later);
    }

    void addReply(String label, BsonDocument reply) {
        new Walk(label, Documents.bytes(reply), true).document("");
    }

    void addDocument(String label, BsonDocument document) {
        new Walk(label, Documents.bytes(document), false).document("");
    }

    Set<Integer> codes() {
        return codes;
    }

    List<String> exceptionsMet(Transcript proxy) {
        return exceptions.keySet().stream()
                .filter(name -> !exceptions.getOrDefault(name, "").equals(proxy.exceptions.get(name)))
                .toList();
    }

    /** The first few fields whose values differ or, if there are none, the first that is out of order. */
    List<Difference> differences(Transcript proxy, boolean orderCounts) {
        List<Difference> found = new ArrayList<>();
        fields.forEach((field, value) -> {
            String other = proxy.fields.getOrDefault(field, MISSING);
            if (!value.equals(other) && found.size() < MAX_DIFFERENCES) {
                found.add(new Difference(field, value, other));
            }
        });
        proxy.fields.entrySet().stream()
                .filter(field -> !fields.containsKey(field.getKey()))
                .limit(MAX_DIFFERENCES)
                .forEach(field -> found.add(new Difference(field.getKey(), MISSING, field.getValue())));
        Iterator<String> others = proxy.fields.keySet().iterator();
        for (Iterator<String> own = fields.keySet().iterator(); orderCounts && found.isEmpty() && own.hasNext(); ) {
            String field = own.next();
            String other = others.next();
            if (!field.equals(other)) {
                found.add(new Difference("field order", field, other));
            }
        }
        return found;
    }

    static String typeName(BsonValue value) {
        return value.getBsonType().name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    private final class Walk {
        private final String label;
        private final byte[] bytes;
        private final boolean reply;
        private final BsonBinaryReader reader;

        Walk(String label, byte[] bytes, boolean reply) {
            this.label = label;
            this.bytes = bytes;
            this.reply = reply;
            reader = new BsonBinaryReader(ByteBuffer.wrap(bytes));
        }

        void document(String path) {
            add(path.isEmpty() ? label : label + ": " + path, "a document");
            reader.readStartDocument();
            while (reader.readBsonType() != BsonType.END_OF_DOCUMENT) {
                String name = reader.readName();
                // mongos files its shards' replies under their names.
                String shown = reply && (path.equals("raw") || path.equals("shards")) ? "(shard)" : name;
                value(path.isEmpty() ? shown : path + "." + shown);
            }
            reader.readEndDocument();
        }

        private void array(String path) {
            add(label + ": " + path, "an array");
            reader.readStartArray();
            for (int index = 0; reader.readBsonType() != BsonType.END_OF_DOCUMENT; index++) {
                value(path + "." + index);
            }
            reader.readEndArray();
        }

        private void value(String path) {
            switch (reader.getCurrentBsonType()) {
                case DOCUMENT -> document(path);
                case ARRAY -> array(path);
                default -> scalar(path);
            }
        }

        private void scalar(String path) {
            int start = reader.getBsonInput().getPosition();
            BsonValue value = VALUES.decode(reader, DecoderContext.builder().build());
            int length = reader.getBsonInput().getPosition() - start;
            if (reply && value.isInt32() && CODE_FIELD.matcher(path).matches()) {
                addCode(value.asInt32().getValue());
            }
            if (reply && value.isString() && Masks.isMemberAddress(path)) {
                addException("member addresses", value.asString().getValue());
            }
            Optional<String> masked = reply ? Masks.ofReplyField(path, value) : Optional.empty();
            add(
                    label + ": " + path,
                    masked.or(() -> masks.ofValue(value)).orElseGet(() -> show(path, value, start, length)));
        }

        private String show(String path, BsonValue value, int start, int length) {
            if (value.isString()) {
                String text = value.asString().getValue();
                return showText(reply && path.endsWith("errmsg") ? masks.inErrorMessage(text) : masks.inText(text))
                        + (text.indexOf(REPLACEMENT_CHARACTER) < 0 ? "" : " " + digest(bytes, start, length));
            }
            if (length > MAX_SHOWN) {
                return typeName(value) + " " + digest(bytes, start, length);
            }
            return value.isInt32() ? Integer.toString(value.asInt32().getValue()) : json(value);
        }
    }

    private static String showText(String text) {
        if (text.length() <= MAX_SHOWN) {
            return json(new BsonString(text));
        }
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        return json(new BsonString(text.substring(0, MAX_SHOWN))) + "... " + digest(bytes, 0, bytes.length);
    }

    private static String json(BsonValue value) {
        String wrapped = new BsonDocument("v", value).toJson(EXACT);
        return wrapped.substring("{\"v\": ".length(), wrapped.length() - 1);
    }

    private static String digest(byte[] bytes, int start, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, start, length);
        return "(%d bytes, CRC-32C %08x)".formatted(length, crc.getValue());
    }
}
