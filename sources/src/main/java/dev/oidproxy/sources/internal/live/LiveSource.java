package dev.oidproxy.sources.internal.live;

import com.mongodb.client.MongoCursor;
import com.mongodb.client.MongoDatabase;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Coverage;
import dev.oidproxy.audit.internal.pipeline.Pipeline;
import dev.oidproxy.audit.internal.pipeline.Source;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.DatabaseUri;
import java.io.IOException;
import java.util.List;
import java.util.function.DoubleConsumer;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/** The ids in a running deployment. So far it can only scan. */
public record LiveSource(DatabaseUri uri, Selection selection, DoubleConsumer progress, Coverage.@Nullable Kind wanted)
        implements Source {
    public LiveSource(DatabaseUri uri, Selection selection, DoubleConsumer progress) {
        this(uri, selection, progress, null);
    }

    @Override
    public void read(Pipeline pipeline) throws IOException {
        pipeline.covered(uri.use(client -> {
            for (String name : client.listDatabaseNames()) {
                if (!List.of("admin", "config", "local").contains(name)) {
                    scan(client.getDatabase(name), pipeline);
                }
            }
            return new Coverage(Coverage.Kind.SCAN, uri.toString(), null, null, List.of("A scan has no times."));
        }));
    }

    private void scan(MongoDatabase database, Pipeline pipeline) {
        for (String name : database.listCollectionNames()) {
            String ns = database.getName() + "." + name;
            if (selection.hasNamespace(ns)) {
                try (MongoCursor<BsonDocument> cursor = database.getCollection(name, BsonDocument.class)
                        .find()
                        .projection(BsonDocument.parse("{_id: 1}"))
                        .hint(BsonDocument.parse("{$natural: 1}"))
                        .cursor()) {
                    cursor.forEachRemaining(document -> {
                        if (document.isObjectId("_id")) {
                            String hex = document.getObjectId("_id").getValue().toHexString();
                            pipeline.ids(Arrival.listed(ns, Oid.parse(hex)));
                        }
                    });
                }
            }
        }
    }
}
