package dev.oidproxy.codec;

import static dev.oidproxy.codec.Wire.FIRST;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("deprecation")
class PagingReadTest {
    private static byte[] bson(String json) {
        return Wire.bson(json.replace("FENCE", "{_id: {$not: {$gte: ID}}}").replace("ID", "{$oid: '" + FIRST + "'}"));
    }

    private static PagingRead read(String command) {
        return PagingRead.of(Document.of(bson(command)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {find: 'c', filter: {_id: {$gt: ID}}, sort: {_id: 1}}                         | false | false
            {find: 'c', filter: {$and: [{_id: {$gte: ID}}], $comment: 'x'}, sort: {_id: 1.0}} | true  | false
            {find: 'c', filter: {_id: {$gt: ID}, kind: 1}, sort: {_id: 1}}                | false | true
            {find: 'c', filter: {_id: {$gt: ID, $lt: ID}}, sort: {_id: 1}}                | false | true
            {find: 'c', filter: {_id: {$gt: ID}}, sort: {_id: 1}, skip: 5}                | false | true
            {aggregate: 'c', pipeline: [{$match: {_id: {$gt: ID}}}, {$sort: {_id: 1}}, {$limit: 5}]}   | false | false
            {aggregate: 'c', pipeline: [{$match: {_id: {$gt: ID}}}, {$sort: {_id: 1}}, {$match: {a: 1}}]} | false | true
            """)
    void findsTheBound(String command, boolean inclusive, boolean filtered) {
        assertThat(read(command))
                .extracting(PagingRead::bound, PagingRead::inclusive, PagingRead::filtered)
                .containsExactly(FIRST, inclusive, filtered);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{find: 'c', filter: {_id: {$gt: ID}}}",
                "{find: 'c', sort: {_id: -1}}",
                "{find: 'c', sort: {a: 1, _id: 1}}",
                "{find: 'c', filter: {_id: ID}, sort: {_id: 1}}",
                "{find: 'c', filter: {_id: {$eq: ID}}, sort: {_id: 1}}",
                "{find: 'c', filter: {_id: {$in: [ID]}}, sort: {_id: 1}}",
                "{find: 'c', filter: 5, sort: {_id: 1}}",
                "{find: 'c', sort: {_id: 1}, autocommit: false}",
                "{aggregate: 'c', pipeline: [{$group: {_id: '$a'}}, {$sort: {_id: 1}}]}",
                "{aggregate: 'c', pipeline: []}"
            })
    void otherReadsDoNotPage(String command) {
        assertThat(read(command)).isNull();
    }

    @Test
    void theFenceIsAddedToTheFilterOrTheFirstStage() {
        assertFenced("{find: 'c', sort: {_id: 1}}", "{find: 'c', sort: {_id: 1}, filter: {$and: [{}, FENCE]}}");
        assertFenced(
                "{aggregate: 'c', pipeline: [{$sort: {_id: 1}}]}",
                "{aggregate: 'c', pipeline: [{$match: {$and: [{}, FENCE]}}, {$sort: {_id: 1}}]}");
        assertFenced(
                "{aggregate: 'c', pipeline: [{$match: {a: 1}}, {$sort: {_id: 1}}, {$limit: 2}]}",
                "{aggregate: 'c', pipeline: [{$match: {$and: [{a: 1}, FENCE]}}, {$sort: {_id: 1}}, {$limit: 2}]}");
    }

    private static void assertFenced(String command, String expected) {
        assertThat(read(command).below(FIRST).toByteArray()).isEqualTo(bson(expected));
    }
}
