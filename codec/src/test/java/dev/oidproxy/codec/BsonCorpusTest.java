package dev.oidproxy.codec;

import static dev.oidproxy.codec.Wire.INSERT;
import static dev.oidproxy.codec.Wire.message;
import static dev.oidproxy.codec.Wire.sequence;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** MongoDB's BSON conformance cases, read from the directory that {@code -Dbson.corpus} names. */
@Tag("corpus")
@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class BsonCorpusTest {
    @Test
    void everyValidDocumentKeepsItsBytesBehindTheId() throws IOException {
        List<byte[]> cases = cases("valid", "canonical_bson", "degenerate_bson");
        assertThat(cases).hasSizeGreaterThan(700);
        for (byte[] valid : cases) {
            assertGetsAnId(Wire.document(Wire.field(3, "nested", valid)));
            if (new RawBsonDocument(valid).containsKey("_id")) {
                assertThat(Wire.addIds(WriteType.INSERT, insert(valid))).isEqualTo(insert(valid));
            } else {
                assertGetsAnId(valid);
            }
        }
    }

    private static void assertGetsAnId(byte[] document) {
        assertThat(Wire.read(insert(document)).wellFormed()).isTrue();
        assertThat(Wire.addIds(WriteType.INSERT, insert(document)))
                .isEqualTo(insert(Wire.withId(Wire.FIRST, document)));
    }

    /** Some are wrong only in ways that the walker has no need to see, such as their UTF-8. */
    @Test
    void anInvalidDocumentIsUnreadableOrKeepsItsBytes() throws IOException {
        List<byte[]> cases = cases("decodeErrors", "bson");
        int unreadable = 0;
        for (byte[] invalid : cases) {
            try {
                assertThat(Wire.addIds(WriteType.INSERT, insert(invalid)))
                        .isEqualTo(insert(Wire.withId(Wire.FIRST, invalid)));
            } catch (UnreadableException e) {
                unreadable++;
            }
        }
        assertThat(cases).hasSizeGreaterThan(70);
        assertThat(unreadable).isGreaterThan(cases.size() / 2);
    }

    private static byte[] insert(byte[] document) {
        return message(false, INSERT, sequence("documents", List.of(document)));
    }

    private static List<byte[]> cases(String group, String... fields) throws IOException {
        String directory = System.getProperty("bson.corpus");
        assertThat(directory).as("-Dbson.corpus=DIRECTORY").isNotNull();
        List<byte[]> cases = new ArrayList<>();
        try (Stream<Path> files = Files.list(Path.of(directory))) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".json")).toList()) {
                for (JsonNode each : JsonMapper.shared().readTree(file).path(group)) {
                    Stream.of(fields)
                            .filter(each::has)
                            .forEach(name -> cases.add(
                                    HexFormat.of().parseHex(each.get(name).asString())));
                }
            }
        }
        return cases;
    }
}
