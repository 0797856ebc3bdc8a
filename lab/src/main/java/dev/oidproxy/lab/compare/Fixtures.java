package dev.oidproxy.lab.compare;

import java.util.List;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.bson.BsonInt32;

/** Documents and options that several groups of scenarios use. */
final class Fixtures {
    static final String UNORDERED = "{ordered: false}";
    static final String UNACKNOWLEDGED = "{writeConcern: {w: 0}}";
    static final String CREATE_TIME_SERIES = "{create: '@c', timeseries: {timeField: 't', metaField: 'm'}}";
    static final String UNIQUE_INDEX = "{createIndexes: '@c', indexes: [{key: {k: 1}, name: 'k', unique: true}]}";

    private Fixtures() {}

    /** <code>{i: 0}</code>, <code>{i: 1}</code> and so on, without ids. */
    static List<BsonDocument> numbered(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> new BsonDocument("i", new BsonInt32(i)))
                .toList();
    }

    /** An ObjectId of the client's choice, as JSON. */
    static String id(int number) {
        return "{$oid: '" + Masks.chosenId(number).getValue() + "'}";
    }

    /** A document for a time-series collection, as JSON. */
    static String measurement(int second, String moreFields) {
        return "{t: {$date: " + (1_600_000_000_000L + second * 1000L) + "}, m: 'sensor', " + moreFields + "}";
    }
}
