package dev.oidproxy.lab.demo;

import dev.oidproxy.objectid.Oid;
import java.util.List;
import java.util.stream.IntStream;
import org.bson.Document;
import org.bson.types.ObjectId;

/** Between the driver's ObjectIds and ours. */
final class Ids {
    /** The heading of a column of ids. */
    static final String PARTS = "seconds  generator  counter";

    private Ids() {}

    static Oid of(ObjectId id) {
        return Oid.parse(id.toHexString());
    }

    static Oid of(Document document) {
        return of(document.getObjectId("_id"));
    }

    static ObjectId toDriver(Oid id) {
        return new ObjectId(id.toString());
    }

    /** How many ids are lower than the one before. */
    static int descents(List<Oid> ids) {
        return (int) IntStream.range(1, ids.size())
                .filter(i -> ids.get(i).isBelow(ids.get(i - 1)))
                .count();
    }

    /** The steps from one counter value to another, across a wrap too. */
    static int steps(Oid from, Oid to) {
        return Math.floorMod(to.counter() - from.counter(), Oid.LAP);
    }
}
