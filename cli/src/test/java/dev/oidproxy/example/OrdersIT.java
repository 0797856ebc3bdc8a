package dev.oidproxy.example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.report.Report;
import dev.oidproxy.audit.report.Review;
import dev.oidproxy.config.Settings;
import dev.oidproxy.config.SettingsLoader;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.proxy.ProxyServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.bson.Document;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OrdersIT {
    // A throwaway mongod. The connection string of any test server will do.
    private final String mongodb = TestServers.shared().uri();

    @TempDir
    Path log;

    @Test
    void anOrderGetsASoundId() throws IOException {
        Report report = reportOnSaving(new Document("item", "tea"));

        assertEquals(1, report.summary().documents());
        assertFalse(report.has(Finding.Severity.WARNING), report.verdict());
    }

    @Test
    void anIdSavedAsTextIsFound() throws IOException {
        Report report = reportOnSaving(new Document("_id", new ObjectId().toHexString()));

        assertEquals(
                List.of(Finding.Kind.HEX_STRING_ID),
                report.summary().findings().stream().map(Finding::kind).toList());
    }

    private Report reportOnSaving(Document order) throws IOException {
        Settings settings = SettingsLoader.load(
                Map.of("upstream", mongodb, "listen", "127.0.0.1:0", "audit-dir", log.toString()), Map.of());
        try (ProxyServer proxy = ProxyServer.start(settings, InstantSource.system());
                MongoClient client = MongoClients.create(proxy.connectionString())) {
            // Your application's code goes here.
            client.getDatabase("shop").getCollection("orders").insertOne(order);
        }
        return Review.ofLogs(List.of(log));
    }
}
