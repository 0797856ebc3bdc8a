package dev.oidproxy.proxy.internal.fleet;

import com.mongodb.MongoCommandException;
import com.mongodb.MongoException;
import com.mongodb.MongoNotPrimaryException;
import com.mongodb.MongoSecurityException;
import com.mongodb.MongoSocketReadTimeoutException;
import com.mongodb.MongoTimeoutException;
import com.mongodb.MongoWriteConcernException;
import com.mongodb.ReadConcern;
import com.mongodb.ReadPreference;
import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.FindOneAndUpdateOptions;
import com.mongodb.client.model.Projections;
import com.mongodb.client.model.ReturnDocument;
import dev.oidproxy.config.Settings;
import dev.oidproxy.config.SettingsException;
import dev.oidproxy.sources.internal.DatabaseUri;
import dev.oidproxy.sources.internal.DriverFailures;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.bson.BsonBoolean;
import org.bson.BsonDateTime;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The runs' documents. Every method blocks, for a few seconds at most. */
public final class Store implements AutoCloseable {
    static final String DEFAULT_DATABASE = "oidproxy";
    static final String RUNS = "oidproxy_fleet_runs";

    /** Those that stopped in the last minutes count too. */
    static final int MAX_RUNS = 5000;

    private static final Logger LOG = LoggerFactory.getLogger(Store.class);
    private static final int TIMEOUT_MILLIS = 2000;
    private static final String BEAT = "beat";
    private static final FindOneAndUpdateOptions STAMPED = new FindOneAndUpdateOptions()
            .upsert(true)
            .returnDocument(ReturnDocument.AFTER)
            .projection(Projections.include(RunDocument.SEEN));

    /** With a sentence that has no password. */
    static final class Failure extends IOException {
        private static final long serialVersionUID = 1;

        /** Whether the login or its rights are at fault, which no waiting will mend. */
        final boolean refused;

        private Failure(String sentence, boolean refused) {
            super(sentence);
            this.refused = refused;
        }
    }

    private final DatabaseUri uri;
    private final MongoClient client;
    private final MongoDatabase database;
    private final MongoCollection<BsonDocument> runs;
    private long beat;

    /** @throws SettingsException if the address or the password cannot be used */
    public static Store of(Settings.Fleet settings) {
        try {
            return new Store(StoreAddress.of(settings.store().reveal(), settings.passwordFile()));
        } catch (IllegalArgumentException e) {
            throw new SettingsException("fleet: " + e.getMessage());
        }
    }

    Store(DatabaseUri uri) {
        this.uri = uri;
        // The next beat does what a retry would, without a session record for the store to keep.
        client = uri.connect(settings -> settings.applicationName("oidproxy-fleet")
                .retryWrites(false)
                .retryReads(false)
                .readPreference(ReadPreference.primary())
                .readConcern(ReadConcern.LOCAL)
                .writeConcern(WriteConcern.MAJORITY.withWTimeout(TIMEOUT_MILLIS, TimeUnit.MILLISECONDS))
                .applyToClusterSettings(
                        cluster -> cluster.serverSelectionTimeout(TIMEOUT_MILLIS, TimeUnit.MILLISECONDS))
                .applyToSocketSettings(socket -> socket.connectTimeout(TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)
                        .readTimeout(TIMEOUT_MILLIS + 500, TimeUnit.MILLISECONDS)));
        database = client.getDatabase(Objects.requireNonNullElse(uri.database(), DEFAULT_DATABASE));
        runs = database.getCollection(RUNS, BsonDocument.class);
    }

    public List<String> hosts() {
        return uri.hosts();
    }

    MongoDatabase database() {
        return database;
    }

    /** Returns the store's time. A write that timed out and lands after a later one changes nothing. */
    long write(RunDocument run) throws Failure {
        Bson older = Filters.and(Filters.eq(run.who().run()), Filters.lt(BEAT, ++beat));
        BsonDocument update = new BsonDocument("$set", run.fields().append(BEAT, new BsonInt64(beat)))
                .append("$currentDate", new BsonDocument(RunDocument.SEEN, BsonBoolean.TRUE));
        BsonDocument stored = call(() -> runs.findOneAndUpdate(older, update, STAMPED));
        return stored.getDateTime(RunDocument.SEEN).getValue();
    }

    /** @param assumed the settings of a run whose own cannot be read */
    List<RunDocument> read(Settings.Fence assumed) throws Failure {
        List<BsonDocument> all = call(
                () -> runs.find().limit(MAX_RUNS + 1).batchSize(MAX_RUNS + 2).into(new ArrayList<>()));
        if (all.size() > MAX_RUNS) {
            throw new Failure(uri + ": " + RUNS + " has over " + MAX_RUNS + " runs; split the fleet", false);
        }
        return all.stream()
                .flatMap(document -> RunDocument.of(document, assumed).stream())
                .toList();
    }

    /** Spares one that has written again since it was read. */
    void remove(RunDocument run) throws Failure {
        BsonDateTime seen = new BsonDateTime(run.member().seen());
        call(() -> runs.deleteOne(Filters.and(Filters.eq(run.who().run()), Filters.eq(RunDocument.SEEN, seen))));
    }

    /** Leaves it as it is if the store does not answer. The first beat then says why. */
    public void set(StoreClock clock) {
        try {
            // The first command waits for a connection too, so only the second tells the time closely.
            for (int i = 0; i < 2; i++) {
                long mark = clock.elapsed();
                clock.read(time(), mark);
            }
        } catch (Failure e) {
            LOG.debug("the store does not tell its time", e);
        }
    }

    long time() throws Failure {
        return call(() -> database.runCommand(BsonDocument.parse("{isMaster: 1}"), BsonDocument.class))
                .getDateTime("localTime")
                .getValue();
    }

    private <T> T call(Supplier<@Nullable T> command) throws Failure {
        try {
            return Objects.requireNonNull(command.get());
        } catch (MongoException e) {
            throw failure(e);
        }
    }

    Failure failure(MongoException cause) {
        return new Failure(explain(cause), DriverFailures.isRefusal(cause) || isDeniedLogin(cause));
    }

    /** A connection that breaks during a login is reported as a failed login too. */
    private static boolean isDeniedLogin(MongoException failure) {
        return failure instanceof MongoSecurityException && failure.getCause() instanceof MongoCommandException;
    }

    private String explain(MongoException failure) {
        if (DriverFailures.isRefusal(failure)) {
            return uri + ": it needs a user that may find, insert, update and remove in the collections "
                    + database.getName() + ".oidproxy_fleet_*";
        } else if (failure instanceof MongoWriteConcernException) {
            return uri + ": no majority of its members confirms a write";
        } else if (failure instanceof MongoSocketReadTimeoutException) {
            return uri + ": it does not answer in time";
        } else if (failure instanceof MongoNotPrimaryException
                || (failure instanceof MongoTimeoutException
                        && String.valueOf(failure.getMessage()).contains("state=CONNECTED"))) {
            return uri + ": it has no primary";
        }
        return String.valueOf(uri.failure(failure).getMessage());
    }

    @Override
    public String toString() {
        return uri.toString();
    }

    @Override
    public void close() {
        client.close();
    }
}
