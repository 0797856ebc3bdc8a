import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoDatabase;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.bson.Document;
import org.bson.RawBsonDocument;

/** The matrix's client for the Java driver. With a second argument it is a worker, and inserts only there. */
public class Client {
    public static void main(String[] args) throws Exception {
        try (MongoClient client = MongoClients.create(System.getenv("MATRIX_URI"))) {
            MongoDatabase db = client.getDatabase(args[0]);
            if (args.length > 1) {
                insert(db, args[1]);
                return;
            }
            insert(db, "one");
            db.getCollection("many").insertMany(List.of(document(), document()));
            db.getCollection("raw", RawBsonDocument.class).insertOne(RawBsonDocument.parse(document().toJson()));
            db.runCommand(new Document("insert", "command").append("documents", List.of(document())));

            insert(db, "worker_thread");
            CompletableFuture.runAsync(() -> insert(db, "worker_thread")).join();

            insert(db, "worker_process");
            String path = System.getProperty("java.class.path");
            ProcessBuilder worker = new ProcessBuilder("java", "-cp", path, "Client.java", args[0], "worker_process");
            if (worker.inheritIO().start().waitFor() != 0) {
                throw new IllegalStateException("the worker process failed");
            }
        }
    }

    private static void insert(MongoDatabase db, String collection) {
        db.getCollection(collection).insertOne(document());
    }

    private static Document document() {
        return new Document("a", 1).append("b", 2);
    }
}
