package dev.oidproxy.sources.internal.verify;

import com.mongodb.MongoNamespace;
import com.mongodb.MongoServerException;
import com.mongodb.MongoSocketException;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Projections;
import com.mongodb.client.model.Sorts;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.DriverFailures;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.bson.BsonReader;
import org.bson.BsonWriter;
import org.bson.codecs.Codec;
import org.bson.codecs.DecoderContext;
import org.bson.codecs.EncoderContext;
import org.bson.codecs.configuration.CodecRegistries;
import org.bson.conversions.Bson;
import org.bson.types.ObjectId;

/** The ObjectIds in a collection's {@code _id} index. No document is fetched. */
final class CollectionIds {
    private static final String ID = "_id";
    private static final int BATCH = 100_000;

    /** How often in a row a read may fail, as it does in an election, without getting any further. */
    private static final int TRIES = 3;

    private final MongoCollection<Oid> collection;

    CollectionIds(MongoClient client, String ns) {
        MongoNamespace name = new MongoNamespace(ns);
        collection = client.getDatabase(name.getDatabaseName())
                .getCollection(name.getCollectionName(), Oid.class)
                .withCodecRegistry(CodecRegistries.fromRegistries(
                        CodecRegistries.fromCodecs(new OnlyId()), client.getCodecRegistry()));
    }

    /** Gives each id once, in order. Both ends are included. */
    void scan(Oid low, Oid high, Consumer<Oid> each) {
        read(Filters.and(Filters.gte(ID, toDriver(low)), Filters.lte(ID, toDriver(high))), each);
    }

    Set<Oid> among(List<Oid> ids) {
        Set<Oid> found = new HashSet<>();
        read(Filters.in(ID, ids.stream().map(CollectionIds::toDriver).toList()), found::add);
        return found;
    }

    private void read(Bson wanted, Consumer<Oid> each) {
        Oid last = null;
        for (int failures = 1; ; failures++) {
            try (MongoCursor<Oid> cursor = collection
                    .find(last == null ? wanted : Filters.and(wanted, Filters.gt(ID, toDriver(last))))
                    .projection(Projections.include(ID))
                    .sort(Sorts.ascending(ID))
                    .batchSize(BATCH)
                    .cursor()) {
                while (cursor.hasNext()) {
                    Oid id = cursor.next();
                    // Two shards can hold the same id.
                    if (!id.equals(last)) {
                        each.accept(id);
                        last = id;
                        failures = 1;
                    }
                }
                return;
            } catch (MongoSocketException | MongoServerException e) {
                if (failures == TRIES || DriverFailures.isRefusal(e)) {
                    throw e;
                }
            }
        }
    }

    private static ObjectId toDriver(Oid id) {
        return new ObjectId(ByteBuffer.allocate(12)
                .putInt((int) id.seconds())
                .putLong(id.tail())
                .array());
    }

    /** Reads <code>{_id: ObjectId}</code> without building a document. */
    private static final class OnlyId implements Codec<Oid> {
        @Override
        public Oid decode(BsonReader reader, DecoderContext context) {
            reader.readStartDocument();
            reader.readBsonType();
            reader.skipName();
            ByteBuffer bytes = ByteBuffer.wrap(reader.readObjectId().toByteArray());
            reader.readEndDocument();
            return new Oid(Integer.toUnsignedLong(bytes.getInt()), bytes.getLong());
        }

        @Override
        public void encode(BsonWriter writer, Oid id, EncoderContext context) {
            throw new UnsupportedOperationException("nothing is written");
        }

        @Override
        public Class<Oid> getEncoderClass() {
            return Oid.class;
        }
    }
}
