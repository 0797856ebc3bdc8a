package dev.oidproxy.lab.demo;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.log.LogReader;
import dev.oidproxy.audit.report.Report;
import dev.oidproxy.audit.report.Review;
import dev.oidproxy.lab.ProxyLauncher;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.bson.Document;
import org.bson.RawBsonDocument;

/** One proxy and its clients, which stop with it. Its log can be read at any time, and is whole once it is closed. */
final class Station implements AutoCloseable {
    private final Stage stage;
    private final ProxyLauncher.Running proxy;
    private final Path log;
    private final Map<String, MongoClient> clients = new ConcurrentHashMap<>();
    private final Queue<WriterProcess> writers = new ConcurrentLinkedQueue<>();

    /** A document whose id the log knows. */
    record Logged(Oid id, String app, Run run) {}

    Station(Stage stage, ProxyLauncher.Running proxy, Path log) {
        this.stage = stage;
        this.proxy = proxy;
        this.log = log;
    }

    Path log() {
        return log;
    }

    String uri(String app) {
        return Uris.throughProxy(stage.uri(), proxy.uri(), app);
    }

    MongoClient client(String app) throws IOException {
        return stage.whileOpen(() ->
                clients.computeIfAbsent(app, name -> Endpoint.of(uri(name)).driver()));
    }

    MongoCollection<Document> collection(String app, String name) throws IOException {
        return client(app).getDatabase(stage.databaseName()).getCollection(name);
    }

    /** The driver adds no {@code _id} to a raw document. */
    MongoCollection<RawBsonDocument> rawCollection(String app, String name) throws IOException {
        return collection(app, name).withDocumentClass(RawBsonDocument.class);
    }

    /** Starts the processes side by side, and returns when all are connected. */
    List<WriterProcess> writers(String collection, List<WriterProcess.Role> roles) throws IOException {
        List<WriterProcess> started = stage.writers(collection, roles, this::uri);
        writers.addAll(started);
        return started;
    }

    /** In the order of arrival. */
    List<Logged> logged(String collection) throws IOException {
        List<Logged> documents = new ArrayList<>();
        for (Event.Write write : writes(collection)) {
            String app = Objects.requireNonNullElse(write.client().app(), "");
            for (Run run : write.runs()) {
                Oid first = run.first();
                for (int i = 0; first != null && i < run.count(); i++) {
                    documents.add(new Logged(first.plus(i), app, run));
                }
            }
        }
        return documents;
    }

    List<Oid> ids(String collection) throws IOException {
        return logged(collection).stream().map(Logged::id).toList();
    }

    List<Event.Write> writes(String collection) throws IOException {
        String namespace = stage.databaseName() + "." + collection;
        List<Event.Write> writes = new ArrayList<>();
        Consumer<Entry> collect = entry -> {
            if (entry.event() instanceof Event.Write write && write.ns().equals(namespace)) {
                writes.add(write);
            }
        };
        LogReader.read(List.of(log), collect, damage -> {}, fraction -> {});
        return writes;
    }

    /** Stops the proxy, and reviews its log. */
    Report review() throws IOException {
        close();
        return Review.ofLogs(List.of(log));
    }

    List<Finding> findings(Finding.Kind kind) throws IOException {
        return review().summary().findings().stream()
                .filter(finding -> finding.kind() == kind)
                .toList();
    }

    @Override
    public synchronized void close() {
        writers.forEach(WriterProcess::kill);
        clients.values().forEach(MongoClient::close);
        proxy.close();
    }
}
