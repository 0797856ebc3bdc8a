package dev.oidproxy.lab.compare;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.lab.compare.Result.Difference;
import dev.oidproxy.lab.wire.Documents;
import java.util.List;
import java.util.Set;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The masks must hide what has to differ, and no more. */
class TranscriptTest {
    private static final long NOW = 1_800_000_000_000L;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {_id: {$oid: '6b0000000000000001000001'}}  | {_id: {$oid: '6b0000000000000002000009'}}
            {t: {$date: 1800000000001}}                | {t: {$date: 1800000000999}}
            {connectionId: 1}                          | {connectionId: 2}
            {cursor: {id: {$numberLong: '5'}}}         | {cursor: {id: {$numberLong: '6'}}}
            {hosts: ['a:1'], me: 'a:1'}                | {hosts: ['b:2'], me: 'b:2'}
            {ns: 'scratch_d.c'}                        | {ns: 'scratch_p.c'}
            """)
    void hides(String direct, String proxy) {
        assertThat(differences(json("%s", direct), json("%s", proxy))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {n: 1}                                     | {n: {$numberLong: '1'}}
            {n: 1}                                     | {n: 1.0}
            {a: 1, b: 2}                               | {b: 2, a: 1}
            {a: []}                                    | {a: {}}
            {a: 'x'}                                   | {a: {$symbol: 'x'}}
            {t: {$date: 1000}}                         | {t: {$date: 2000}}
            {_id: {$oid: '6b0000000000000001000001'}}  | {_id: '6b0000000000000001000001'}
            {_id: {$oid: '000000000000000000000000'}}  | {_id: {$oid: '6b0000000000000001000001'}}
            {cursor: {id: {$numberLong: '5'}}}         | {cursor: {id: {$numberLong: '0'}}}
            {hosts: ['a:1', 'a:2']}                    | {hosts: ['b:2']}
            {errmsg: 'too large'}                      | {errmsg: 'too small'}
            """)
    void shows(String direct, String proxy) {
        assertThat(differences(json("%s", direct), json("%s", proxy))).isNotEmpty();
    }

    @Test
    void showsAGeneratedIdThatIsRepeated() {
        String ids = "{a: {$oid: '6b000000000000000100000%d'}, b: {$oid: '6b000000000000000100000%d'}}";

        assertThat(differences(json(ids, 1, 2), json(ids, 3, 3)))
                .containsExactly(new Difference("reply: b", "(generated ObjectId 2)", "(generated ObjectId 1)"));
    }

    @Test
    void showsOneChangedByteInALongValue() {
        BsonDocument original = Documents.padded(new BsonDocument(), 100_000);
        byte[] changed = Documents.bytes(original);
        changed[50_000] = 1;

        assertThat(differences(original, new RawBsonDocument(changed))).hasSize(1);
    }

    @Test
    void showsALostRepeatedName() {
        assertThat(differences(Documents.join(json("{a: 1}"), json("{a: 1}")), json("{a: 1}")))
                .hasSize(1);
    }

    private static List<Difference> differences(BsonDocument direct, BsonDocument proxy) {
        return transcript("scratch_d", direct).differences(transcript("scratch_p", proxy), true);
    }

    private static Transcript transcript(String database, BsonDocument reply) {
        Transcript transcript = new Transcript(new Masks(database, NOW, Set.of()));
        transcript.addReply("reply", reply);
        return transcript;
    }
}
