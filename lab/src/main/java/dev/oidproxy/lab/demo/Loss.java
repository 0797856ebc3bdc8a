package dev.oidproxy.lab.demo;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Sorts;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;
import org.bson.BsonObjectId;
import org.bson.RawBsonDocument;
import org.bson.types.ObjectId;

/** Five writers fill a collection with no proxy between, while a job copies it by paging through {@code _id}. */
final class Loss {
    static final String SOURCE = "orders";
    static final String COPY = "warehouse";

    private static final int PAUSE_MILLIS = 20;
    private static final int TRANSACTION_MILLIS = 1500;
    private static final int PATIENCE_SECONDS = 60;

    /** The driver adds no {@code _id} to a raw document, so the server does. */
    private static final RawBsonDocument ORDER =
            RawBsonDocument.parse("{total: {$numberDecimal: '19.90'}, items: {$numberLong: '2'}}");

    private final Stage stage;
    private final MongoCollection<RawBsonDocument> source;

    private Loss(Stage stage) {
        this.stage = stage;
        this.source = collection(stage, SOURCE);
    }

    static MongoCollection<RawBsonDocument> collection(Stage stage, String name) {
        return stage.database().getCollection(name, RawBsonDocument.class);
    }

    /** Returns when the writers have stopped and the job finds nothing new. */
    static void happen(Stage stage) throws IOException {
        Loss loss = new Loss(stage);
        List<Workload.Writer> writers = loss.writers();
        Crew crew = new Crew();
        try {
            Duration duration = stage.options().duration();
            long end = System.currentTimeMillis() + duration.toMillis();
            List<Future<?>> writing = crew.start(writers, writer -> writer.writeUntil(end));
            List<Future<?>> copying = crew.start(List.of(writing), loss::copy);
            Crew.await(writing, duration.toSeconds() + PATIENCE_SECONDS);
            Crew.await(copying, PATIENCE_SECONDS);
        } finally {
            crew.dismiss();
        }
    }

    private List<Workload.Writer> writers() throws IOException {
        stage.change(() -> List.of(SOURCE, COPY).forEach(stage.database()::createCollection));
        List<Workload.Writer> writers = new ArrayList<>();
        List<WriterProcess.Role> roles = List.of(
                WriterProcess.THREE.get(0),
                WriterProcess.THREE.get(1),
                WriterProcess.Role.slow("slow-clock", Skew.SECONDS_BEHIND));
        for (WriterProcess process : stage.writers(SOURCE, roles, app -> stage.uri())) {
            writers.add(end -> process.insertUntil(end, PAUSE_MILLIS));
        }
        writers.add(Workload.repeat(PAUSE_MILLIS, () -> stage.change(() -> source.insertOne(ORDER))));
        writers.add(
                stage.hasTransactions()
                        ? Workload.repeat(0, this::transaction)
                        : Workload.repeat(TRANSACTION_MILLIS, () -> stage.change(() -> source.insertMany(batch()))));
        return writers;
    }

    private void transaction() throws IOException {
        try (ClientSession session = stage.session()) {
            session.startTransaction();
            stage.change(() -> source.insertMany(session, batch()));
            Pause.millis(TRANSACTION_MILLIS);
            session.commitTransaction();
        }
    }

    private static List<RawBsonDocument> batch() {
        return Collections.nCopies(20, ORDER);
    }

    private void copy(List<Future<?>> writing) throws IOException {
        BsonObjectId last = new BsonObjectId(new ObjectId(new byte[12]));
        for (boolean more = true; more; Pause.millis(Poller.PAUSE_MILLIS)) {
            more = !writing.stream().allMatch(Future::isDone);
            List<RawBsonDocument> page = source.find(Filters.gt("_id", last))
                    .sort(Sorts.ascending("_id"))
                    .limit(Poller.LIMIT)
                    .into(new ArrayList<>());
            if (!page.isEmpty()) {
                stage.change(() -> collection(stage, COPY).insertMany(page));
                last = page.get(page.size() - 1).getObjectId("_id");
                more = true;
            }
        }
    }
}
