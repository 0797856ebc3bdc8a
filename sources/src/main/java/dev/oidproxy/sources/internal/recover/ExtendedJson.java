package dev.oidproxy.sources.internal.recover;

import dev.oidproxy.audit.Words;
import dev.oidproxy.objectid.Oid;
import java.io.PrintWriter;
import java.util.Optional;
import org.bson.BSONException;
import org.bson.BsonBinaryReader;
import org.bson.RawBsonDocument;
import org.bson.json.JsonMode;
import org.bson.json.JsonParseException;
import org.bson.json.JsonWriter;
import org.bson.json.JsonWriterSettings;
import org.jspecify.annotations.Nullable;

/**
 * Prints documents as canonical Extended JSON, one a line. That keeps every type but not every value: text that is not
 * UTF-8 changes, and so does a field named like one of the format's own, such as {@code $numberInt}. So each line is
 * read back and compared.
 */
final class ExtendedJson {
    /** The text of a larger one may be many times its size, so it is streamed and not read back. */
    private static final int LARGEST_CHECKED = 2 << 20;

    private static final JsonWriterSettings CANONICAL =
            JsonWriterSettings.builder().outputMode(JsonMode.EXTENDED).build();

    private final PrintWriter out;
    private long inexact;
    private @Nullable Oid firstInexact;

    ExtendedJson(PrintWriter out) {
        this.out = out;
    }

    void write(RawBsonDocument document) {
        if (document.getByteBuffer().remaining() > LARGEST_CHECKED) {
            try (BsonBinaryReader reader =
                    new BsonBinaryReader(document.getByteBuffer().asNIO())) {
                new JsonWriter(out, CANONICAL).pipe(reader);
            }
        } else {
            String json = document.toJson(CANONICAL);
            out.write(json);
            if (!readsBack(json, document) && inexact++ == 0) {
                firstInexact = Database.idOf(document);
            }
        }
        out.write('\n');
    }

    /** A sentence, if some lines do not give back their document. */
    Optional<String> inexact() {
        return Optional.ofNullable(firstInexact)
                .map(first -> "Extended JSON cannot hold " + Words.count(inexact, "document")
                        + " exactly, the first being " + first + "; copy those with mongodump --query");
    }

    private static boolean readsBack(String json, RawBsonDocument document) {
        try {
            return RawBsonDocument.parse(json)
                    .getByteBuffer()
                    .asNIO()
                    .equals(document.getByteBuffer().asNIO());
        } catch (JsonParseException | BSONException | IllegalArgumentException e) {
            return false;
        }
    }
}
