package dev.oidproxy.codec;

import static dev.oidproxy.codec.Wire.FIRST;
import static dev.oidproxy.codec.Wire.INSERT;
import static dev.oidproxy.codec.Wire.addIds;
import static dev.oidproxy.codec.Wire.array;
import static dev.oidproxy.codec.Wire.body;
import static dev.oidproxy.codec.Wire.bson;
import static dev.oidproxy.codec.Wire.concat;
import static dev.oidproxy.codec.Wire.document;
import static dev.oidproxy.codec.Wire.field;
import static dev.oidproxy.codec.Wire.fieldsOf;
import static dev.oidproxy.codec.Wire.int32;
import static dev.oidproxy.codec.Wire.message;
import static dev.oidproxy.codec.Wire.sequence;
import static dev.oidproxy.codec.Wire.withId;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Properties over seeded random writes. The expected bytes are built afresh, not by editing. */
class IdInsertionTest {
    private static final List<String> WITHOUT_ID = List.of(
            "{}",
            "{a: 1}",
            "{_ID: 1, _idx: 2, _i: 3, '_id.x': 4}",
            "{a: {_id: 1}, b: [{_id: 2}, [[]]], c: 'x'}",
            "{'a name that is longer than a machine word': /re/i, '': null, t: {$timestamp: {t: 0, i: 0}}}");
    private static final List<String> WITH_ID =
            List.of("{_id: null}", "{a: {b: 1}, _id: 5}", "{a: 1, _id: {$oid: '000000000000000000000000'}, b: 2}");

    /** One shape of write, which can be filled with the documents before or after the edit. */
    private record Shape(WriteType type, boolean inline, boolean checksum, boolean tracing, long order) {
        static Shape random(Random random) {
            WriteType type = random.nextBoolean() ? WriteType.INSERT : WriteType.BULK_WRITE;
            return new Shape(type, random.nextBoolean(), random.nextBoolean(), random.nextBoolean(), random.nextLong());
        }

        byte[] with(List<byte[]> documents) {
            List<byte[]> statements = new ArrayList<>();
            for (byte[] each : documents) {
                if (type == WriteType.INSERT) {
                    statements.add(each);
                } else {
                    statements.add(document(field(16, "insert", int32(0)), field(3, "document", each)));
                    statements.add(bson("{delete: 0, filter: {}}"));
                }
            }
            byte[] head = fieldsOf(
                    bson(type == WriteType.INSERT ? "{insert: 'c'}" : "{bulkWrite: 1, nsInfo: [{ns: 'd.c'}]}"));
            byte[] list = inline ? array(type.list, statements) : new byte[0];
            List<byte[]> sections = new ArrayList<>(List.of(body(document(head, list, fieldsOf(bson("{$db: 'd'}"))))));
            sections.add(inline ? new byte[0] : sequence(type.list, statements));
            sections.add(tracing ? concat(new byte[] {3}, bson("{otel: {traceparent: '00-1'}}")) : new byte[0]);
            Collections.shuffle(sections, new Random(order));
            return message(checksum, sections.toArray(byte[][]::new));
        }
    }

    @Test
    void onlyTheIdsAndTheSizesAroundThemChange() {
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            List<byte[]> before = new ArrayList<>();
            List<byte[]> after = new ArrayList<>();
            int added = 0;
            for (int i = random.nextInt(14); i >= 0; i--) {
                boolean lacks = random.nextInt(3) > 0;
                List<String> choices = lacks ? WITHOUT_ID : WITH_ID;
                byte[] document = bson(choices.get(random.nextInt(choices.size())));
                before.add(document);
                after.add(lacks ? withId(FIRST.plus(added++), document) : document);
            }
            Shape shape = Shape.random(random);
            assertThat(addIds(shape.type(), shape.with(before))).as("%s", shape).isEqualTo(shape.with(after));
        }
    }

    @Test
    void aMutatedMessageIsUnreadableOrEditedSoundly() {
        Random random = new Random(2);
        List<byte[]> documents = WITHOUT_ID.stream().map(Wire::bson).toList();
        int unreadable = 0;
        int rounds = 20_000;
        for (int round = 0; round < rounds; round++) {
            Shape shape = Shape.random(random);
            byte[] mutated = shape.with(documents);
            for (int i = random.nextInt(3); i >= 0; i--) {
                int at = 16 + random.nextInt(mutated.length - 16);
                mutated[at] = (byte) (random.nextBoolean() ? random.nextInt() : mutated[at] + random.nextInt(3) - 1);
            }
            WriteCommand before;
            try {
                before = WriteCommand.read(shape.type(), Wire.parse(mutated));
            } catch (UnreadableException e) {
                unreadable++;
                continue;
            }
            byte[] edited = addIds(shape.type(), mutated);
            WriteCommand after = WriteCommand.read(shape.type(), Wire.parse(edited));
            assertThat(after.statements()).isEqualTo(before.statements());
            assertThat(after.spans()).noneMatch(span -> span.kind() == Span.Kind.MISSING);
            assertThat(edited.length).isLessThanOrEqualTo(IdInsertion.bound(mutated.length));
        }
        assertThat(unreadable).isBetween(rounds / 10, rounds * 9 / 10);
    }

    @Test
    void nullElementsOfAnInlineArrayAreKeptAndNotCounted() {
        byte[] empty = bson("{}");
        byte[] head = fieldsOf(bson("{insert: 'c', $db: 'd'}"));
        byte[] skipped = concat(field(10, "0", new byte[0]), field(6, "1", new byte[0]));
        byte[] before =
                message(false, body(document(head, field(4, "documents", document(skipped, field(3, "2", empty))))));
        byte[] after = message(
                false,
                body(document(head, field(4, "documents", document(skipped, field(3, "2", withId(FIRST, empty)))))));

        assertThat(Wire.read(before).statements()).isEqualTo(1);
        assertThat(addIds(WriteType.INSERT, before)).isEqualTo(after);
    }

    @Test
    void aChangedByteFailsTheChecksum() {
        byte[] message = message(true, INSERT, sequence("documents", List.of(bson("{a: 1}"))));
        assertThat(Wire.parse(message).checksumMatches()).isTrue();
        message[4]++;
        assertThat(Wire.parse(message).checksumMatches()).isFalse();
    }
}
