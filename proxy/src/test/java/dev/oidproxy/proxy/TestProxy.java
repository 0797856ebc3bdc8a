package dev.oidproxy.proxy;

import com.mongodb.client.MongoClient;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.export.Export;
import dev.oidproxy.audit.export.Rows;
import dev.oidproxy.audit.log.LogReader;
import dev.oidproxy.config.SettingsLoader;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.Document;

/** A proxy in this JVM on free ports, and its log as tests want to read it. */
record TestProxy(ProxyServer server, Path auditDir) implements AutoCloseable {
    /** The further settings are pairs of a name and a value. */
    static TestProxy start(String upstream, Path auditDir, String... settings) throws IOException {
        return start(Environment.system(InstantSource.system()), upstream, auditDir, settings);
    }

    static TestProxy start(Environment environment, String upstream, Path auditDir, String... settings)
            throws IOException {
        Map<String, String> flags =
                new HashMap<>(Map.of("upstream", upstream, "listen", "127.0.0.1:0", "audit-dir", auditDir.toString()));
        for (int i = 0; i < settings.length; i += 2) {
            flags.put(settings[i], settings[i + 1]);
        }
        return new TestProxy(ProxyServer.start(SettingsLoader.load(flags, Map.of()), environment), auditDir);
    }

    String uri() {
        return server.connectionString();
    }

    MongoClient client() {
        return Endpoint.of(uri()).driver();
    }

    RawConnection connect() throws IOException {
        return Endpoint.of(uri()).connect();
    }

    /** On a connection of its own. */
    BsonDocument run(OpMsg request) throws IOException {
        try (RawConnection connection = connect()) {
            return connection.run(request);
        }
    }

    /** Everything in the audit directory. */
    String logText() throws IOException {
        server.flushLog();
        StringBuilder text = new StringBuilder();
        try (Stream<Path> files = Files.list(auditDir)) {
            for (Path file : files.toList()) {
                text.append(Files.readString(file));
            }
        }
        return text.toString();
    }

    /** The events of one type that are in the log so far, in arrival order. */
    <T extends Event> List<T> events(Class<T> type) {
        server.flushLog();
        List<Event> events = new ArrayList<>();
        try {
            LogReader.read(List.of(auditDir), entry -> events.add(entry.event()), damage -> {}, progress -> {});
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return events.stream().filter(type::isInstance).map(type::cast).toList();
    }

    List<Event.Write> writes(String namespace) {
        return events(Event.Write.class).stream()
                .filter(write -> write.ns().equals(namespace))
                .toList();
    }

    /** As each attempt logged them, before transactions and retries are resolved. */
    List<Run> runs(String namespace) {
        return writes(namespace).stream()
                .flatMap(write -> write.runs().stream())
                .toList();
    }

    /** The rows of {@code export}. */
    List<Document> export(String namespace, Outcome... outcomes) {
        server.flushLog();
        return export(List.of(auditDir), namespace, outcomes);
    }

    static List<Document> export(List<Path> logs, String namespace, Outcome... outcomes) {
        Set<Outcome> wanted = Set.of(outcomes.length == 0 ? Outcome.values() : outcomes);
        StringWriter out = new StringWriter();
        try {
            Export.write(logs, namespace::equals, wanted, Rows.Format.JSON, out, warning -> {});
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toString().lines().map(Document::parse).toList();
    }

    /** In hex; null for an id that is unknown. */
    List<String> storedIds(String namespace) {
        return export(namespace, Outcome.STORED).stream()
                .map(row -> row.getString("id"))
                .toList();
    }

    @Override
    public void close() {
        server.close();
    }
}
