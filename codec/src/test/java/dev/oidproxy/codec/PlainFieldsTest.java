package dev.oidproxy.codec;

import static dev.oidproxy.codec.Wire.bson;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

class PlainFieldsTest {
    private static final byte[] PLAIN = bson("""
            {a: 1, '': 'empty name', aVeryLongNameOfSeveralWords: 2.5, _ids: null, text: '', yes: true,
             bytes: {$binary: {base64: 'AAEC', subType: '00'}}, other: {$oid: '65a1b2c3d4e5f60718293a4b'}}""");
    private static final byte[] MIXED = Wire.document(
            Wire.fieldsOf(PLAIN),
            Wire.fieldsOf(bson("{in: {a: 1}, r: {$regex: 'a', $options: ''}, _id: 5, list: [1], z: 'last'}")));

    @Test
    void plainFieldsAreAllPassed() {
        int terminator = PLAIN.length - 1;
        assertThat(PlainFields.skip(Document.of(PLAIN).bytes, Integer.BYTES, terminator))
                .isEqualTo(terminator);
    }

    @Test
    void hurryingFindsWhatWalkingFindsInDamagedDocuments() {
        Random random = new Random(1);
        for (int trial = 0; trial < 50_000; trial++) {
            byte[] damaged = MIXED.clone();
            for (int changes = random.nextInt(3); changes > 0; changes--) {
                int at = random.nextInt(Integer.BYTES, damaged.length - 1);
                damaged[at] = (byte) random.nextInt(random.nextBoolean() ? 20 : 256);
            }

            assertThat(notes(damaged, Field::nextOfNote)).as("trial %d", trial).isEqualTo(notes(damaged, Field::next));
        }
    }

    /** Where the ids and nested values are, and how the walk ended. */
    private static List<Object> notes(byte[] document, Predicate<Field> step) {
        List<Object> notes = new ArrayList<>();
        Field field = Document.of(document).fields();
        try {
            while (step.test(field)) {
                if (field.is("_id") || field.hasFields()) {
                    notes.add(field.valueStart());
                }
            }
        } catch (UnreadableException e) {
            notes.add(e.getMessage());
        }
        return notes;
    }
}
