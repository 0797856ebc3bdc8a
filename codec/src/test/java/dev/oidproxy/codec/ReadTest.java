package dev.oidproxy.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.codec.internal.IdInterval;
import dev.oidproxy.codec.internal.IdRead;
import dev.oidproxy.codec.internal.Read;
import dev.oidproxy.codec.internal.ReadEdits;
import dev.oidproxy.objectid.Oid;
import java.util.Locale;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In the commands here, {@code #5} stands for the lowest id of the second 5. */
class ReadTest {
    private static Document command(String json) {
        return Document.of(Wire.bson(json.replaceAll("#(\\d)", "{\\$oid: '0000000$10000000000000000'}")));
    }

    private static String describe(Read read) {
        if (!(read instanceof IdRead ids)) {
            return read.toString().toLowerCase(Locale.ROOT);
        }
        IdInterval range = ids.range();
        return (range.lowerInclusive() ? "[" : "(")
                + (range.lower() == null ? "" : range.lower().seconds())
                + ","
                + (range.upper() == null ? "" : range.upper().seconds())
                + (range.upperInclusive() ? "] " : ") ")
                + ids.order().toString().toLowerCase(Locale.ROOT)
                + (ids.skip() > 0 ? " skip " + ids.skip() : "")
                + (ids.limit() > 0 ? " limit " + ids.limit() : "")
                + (ids.filtered() ? " filtered" : "")
                + (ids.tailable() ? " tailable" : "")
                + (ids.writes() ? " writes" : "");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            filter: {_id: {$gt: #1}}, sort: {_id: 1}, limit: 5                  | (1,) ascending limit 5
            filter: {_id: {$gt: #1}}                                            | (1,) unsorted
            filter: {_id: {$gt: #1}}, sort: {_id: -1}                           | (1,) descending
            filter: {_id: {$gt: #1}}, sort: {a: 1, _id: 1}                      | (1,) other
            filter: {_id: {$gte: #1, $lt: #3}, a: 1}                            | [1,3) unsorted filtered
            filter: {_id: {$gt: #1}}, tailable: true                            | (1,) unsorted tailable
            filter: {_id: {$gt: {$minKey: 1}, $type: 'objectId'}}, hint: '_id_' | (,) ascending
            hint: {_id: 1}, min: {_id: #1}, max: {_id: #3}                      | [1,3) ascending
            sort: {_id: 1}, skip: 10, limit: 5                                  | (,) ascending skip 10 limit 5
            filter: {$or: [{_id: {$gt: #1}}]}, sort: {_id: 1}                   | (1,) ascending
            filter: {$or: [{_id: #1, a: {$gt: 1}}, {_id: {$gt: #1}}]}           | [1,) unsorted filtered
            filter: {$or: [{a: 1}, {_id: {$gt: #1}}]}, sort: {_id: 1}           | (,) ascending filtered
            filter: {$nor: [{_id: {$lte: #1}}]}                                 | (1,) unsorted
            filter: {$expr: {$lt: [#1, '$_id']}}                                | (1,) unsorted
            filter: {$expr: {$gt: ['$_id', '$$last']}}, let: {last: #1}         | (1,) unsorted
            filter: {$expr: {$gt: ['$_id', {$toObjectId: '000000010000000000000000'}]}} | (1,) unsorted
            filter: {$expr: {$gt: [{$toString: '$_id'}, '000000010000000000000000']}}   | (1,) unsorted
            filter: {$expr: {$gt: [{$toDate: '$_id'}, {$date: 1000}]}}          | [2,) unsorted
            filter: {$expr: {$lt: [{$toDate: '$_id'}, {$date: 1001}]}}          | (,2) unsorted
            filter: {_id: {$gt: #1}}, hint: {$natural: -1}, limit: 5            | (1,) other limit 5
            filter: {$or: [{_id: {$gt: #1}}, {_id: {$gt: ''}}]}                 | (1,) unsorted
            filter: {email: 'a'}, limit: 1                                      | harmless
            filter: {_id: #1}, sort: {_id: 1}                                   | harmless
            filter: {$or: [{_id: #1}, {_id: {$in: [#2]}}]}, sort: {_id: 1}      | harmless
            filter: {_id: {$gt: 5}}, sort: {_id: 1}                             | harmless
            sort: {_id: -1}, limit: 1                                           | harmless
            filter: {updatedAt: {$gt: 1}}, sort: {updatedAt: 1, _id: 1}         | not_by_id
            filter: {$expr: {$gt: ['$_id', '$parent']}}                         | not_by_id
            filter: {}                                                          | not_by_id
            """)
    void readsAFind(String options, String expected) {
        assertThat(describe(Read.of(command("{find: 'c', " + options + "}")))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {$match: {a: 1}}, {$match: {_id: {$gt: #1}}}, {$sort: {_id: 1}}, {$limit: 5} | (1,) ascending limit 5 filtered
            {$project: {a: 1, _id: 1}}, {$match: {_id: {$gt: #1}}}               | (1,) unsorted
            {$sort: {_id: 1}}, {$set: {a: 1}}, {$match: {_id: {$gt: #1}}}        | (1,) ascending
            {$sort: {_id: 1}}, {$limit: 9}, {$skip: 4}, {$project: {_id: 0}}     | (,) ascending skip 4 limit 5
            {$sort: {_id: 1}}, {$facet: {page: [{$limit: 5}]}}                   | (,) ascending filtered
            {$unwind: '$a'}, {$match: {_id: {$gt: #1}}}                          | (1,) unsorted filtered
            {$match: {_id: {$gt: #1}}}, {$merge: 'copy'}                         | (1,) unsorted filtered writes
            {$sort: {_id: 1}}, {$group: {_id: '$a'}}, {$out: 'c'}                | harmless
            {$sort: {_id: 1}}, {$project: {_id: 0}}, {$limit: 5}                 | (,) ascending limit 5
            {$match: {a: 1}}, {$group: {_id: 1, n: {$sum: 1}}}                   | harmless
            {$set: {_id: '$parent'}}, {$match: {_id: {$gt: #1}}}                 | not_by_id
            {$lookup: {as: '_id'}}, {$sort: {_id: 1}}                            | not_by_id
            {$sort: {a: 1}}, {$limit: 5}, {$match: {_id: {$gt: #1}}}             | not_by_id
            {$group: {_id: '$a'}}, {$sort: {_id: 1}}                             | harmless
            {$changeStream: {}}, {$match: {_id: {$gt: #1}}}                      | harmless
            """)
    void readsAPipeline(String stages, String expected) {
        assertThat(describe(Read.of(command("{aggregate: 'c', pipeline: [" + stages + "]}"))))
                .isEqualTo(expected);
    }

    @Test
    void readsTheIsolation() {
        String snapshot = "readConcern: {level: 'snapshot', atClusterTime: {$timestamp: {t: 77, i: 3}}}";
        assertThat((IdRead) Read.of(command("{find: 'c', sort: {_id: 1}, " + snapshot + "}")))
                .extracting(IdRead::isolation, IdRead::snapshotSecond)
                .containsExactly(IdRead.Isolation.SNAPSHOT, 77L);
    }

    @Test
    void aProbeKeepsWhatSelectsAndNothingThatPagesOrWrites() {
        Document read = command("{aggregate: 'c', pipeline: [{$set: {b: 1}}, {$sort: {_id: 1}}, {$match: {b: 1}},"
                + " {$limit: 5}, {$out: 'x'}], lsid: {}, collation: {locale: 'fr'}, $db: 'd'}");

        Document probe =
                ReadEdits.probe(read, new ReadEdits.Probe(IdInterval.above(Oid.firstOf(1), true), true, true, 4), 100);

        assertThat(new RawBsonDocument(probe.toByteArray()))
                .isEqualTo(new RawBsonDocument(
                        command("{aggregate: 'c', pipeline: [{$match: {$and: [{}, {_id: {$gte: #1}}]}},"
                                        + " {$sort: {_id: -1}}, {$set: {b: 1}}, {$match: {b: 1}}, {$skip: 4}, {$limit: 1},"
                                        + " {$project: {_id: 1}}], cursor: {}, comment: 'oidproxy fence', maxTimeMS: 100,"
                                        + " collation: {locale: 'fr'}, $db: 'd'}")
                                .toByteArray()));
    }

    /** A filter, and the seconds whose ids it can match, with {@code a} true or false. */
    private record Filter(String json, IntPredicate withA, IntPredicate withoutA) {}

    @Test
    void theRangeOfARandomFilterHoldsAllThatMatchesAndOnlyThatUnlessFiltered() {
        Random random = new Random(11);
        int exact = 0;
        for (int round = 0; round < 5000; round++) {
            Filter filter = filter(random, 3);
            if (Read.of(command("{find: 'c', sort: {_id: 1}, filter: " + filter.json() + "}")) instanceof IdRead read) {
                exact += read.filtered() ? 0 : 1;
                IntStream.range(0, 10).forEach(second -> {
                    IdInterval point = new IdInterval(Oid.firstOf(second), true, Oid.firstOf(second), true);
                    boolean inRange = read.range().and(point).equals(point);
                    assertThat(
                                    inRange
                                            ? read.filtered()
                                                    || filter.withA()
                                                            .and(filter.withoutA())
                                                            .test(second)
                                            : !filter.withA()
                                                    .or(filter.withoutA())
                                                    .test(second))
                            .as("%s at %d", filter.json(), second)
                            .isTrue();
                });
            }
        }
        assertThat(exact).isGreaterThan(1000);
    }

    private static Filter filter(Random random, int depth) {
        int kind = random.nextInt(depth == 0 ? 5 : 9);
        if (kind == 0) {
            return new Filter("{a: true}", second -> true, second -> false);
        }
        if (kind < 5) {
            int at = random.nextInt(10);
            int choice = random.nextInt(5);
            String operator = new String[] {"$gt", "$gte", "$lt", "$lte", "$eq"}[choice];
            IntPredicate test = second ->
                    new boolean[] {second > at, second >= at, second < at, second <= at, second == at}[choice];
            return switch (kind) {
                case 1 -> new Filter("{$expr: {%s: ['$_id', #%d]}}".formatted(operator, at), test, test);
                case 2 -> new Filter("{_id: {$not: {%s: #%d}}}".formatted(operator, at), test.negate(), test.negate());
                default -> new Filter("{_id: {%s: #%d}}".formatted(operator, at), test, test);
            };
        }
        Filter one = filter(random, depth - 1);
        Filter other = filter(random, depth - 1);
        String both = one.json() + ", " + other.json();
        return switch (kind) {
            case 5 ->
                new Filter(
                        "{$nor: [" + one.json() + "]}",
                        one.withA().negate(),
                        one.withoutA().negate());
            case 6 ->
                new Filter(
                        "{$or: [" + both + "]}",
                        one.withA().or(other.withA()),
                        one.withoutA().or(other.withoutA()));
            default ->
                new Filter(
                        "{$and: [" + both + "]}",
                        one.withA().and(other.withA()),
                        one.withoutA().and(other.withoutA()));
        };
    }
}
