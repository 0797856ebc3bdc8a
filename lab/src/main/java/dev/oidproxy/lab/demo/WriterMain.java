package dev.oidproxy.lab.demo;

import com.mongodb.ErrorCategory;
import com.mongodb.MongoException;
import com.mongodb.MongoWriteException;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.objectid.IdGenerator;
import dev.oidproxy.objectid.IdScheme;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.Date;
import java.util.function.Supplier;
import org.bson.Document;
import org.bson.types.ObjectId;

/**
 * The program of a {@link WriterProcess}. Its arguments are the database, the collection, and {@code driver},
 * {@code slow SECONDS} or {@code legacy HOST PID}. It reads a connection string, then one job a line: a count, a pause
 * and an end time. It ends with its input.
 */
final class WriterMain {
    static final String READY = "ready";
    /** The field in which every demo writer says when it made the document, in microseconds since 1970. */
    static final String MADE = "made";

    private WriterMain() {}

    public static void main(String[] args) throws IOException {
        BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Supplier<ObjectId> ids = ids(args);
        try (MongoClient client = Endpoint.of(jobs.readLine()).driver()) {
            MongoCollection<Document> collection = client.getDatabase(args[0]).getCollection(args[1]);
            // Connects and loads the driver's classes, so that the first insert is as prompt as the rest.
            collection.deleteOne(new Document("_id", "warm-up"));
            System.out.println(READY);
            for (String job = jobs.readLine(); job != null; job = jobs.readLine()) {
                long[] terms =
                        Arrays.stream(job.split(" ")).mapToLong(Long::parseLong).toArray();
                for (long n = 0; n < terms[0] && System.currentTimeMillis() < terms[2]; n++) {
                    insert(collection, new Document("_id", ids.get()).append(MADE, now()));
                    Pause.millis(terms[1]);
                }
                System.out.println(READY);
            }
        } catch (MongoException e) {
            System.out.println(e.getMessage());
        }
    }

    static long now() {
        return Micros.of(Instant.now());
    }

    private static Supplier<ObjectId> ids(String[] args) {
        return switch (args[2]) {
            case "slow" -> () -> new ObjectId(Date.from(Instant.now().minusSeconds(Long.parseLong(args[3]))));
            case "legacy" -> {
                long bytes = IdGenerator.legacyGenerator(args[3], Long.parseLong(args[4]));
                IdGenerator generator = new IdGenerator(IdScheme.LEGACY, bytes, 0, InstantSource.system());
                yield () -> Ids.toDriver(generator.next());
            }
            default -> ObjectId::new;
        };
    }

    /** A duplicate is a result, which the audit log records. */
    private static void insert(MongoCollection<Document> collection, Document document) {
        try {
            collection.insertOne(document);
        } catch (MongoWriteException e) {
            if (e.getError().getCategory() != ErrorCategory.DUPLICATE_KEY) {
                throw e;
            }
        }
    }
}
