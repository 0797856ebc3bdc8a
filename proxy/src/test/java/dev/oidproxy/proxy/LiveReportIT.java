package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static dev.oidproxy.proxy.Traffic.insertOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.List;
import org.bson.Document;
import org.junit.jupiter.api.Test;

/** The page that an alert leads to. */
class LiveReportIT extends ProxyFixture {
    private static final String DATA = "<script type=\"application/json\" id=\"data\">";

    @Test
    void itIsOffUnlessAskedFor() throws IOException {
        start("admin", "127.0.0.1:0").run(insertOf(database, 1));

        HttpResponse<String> page = Admin.of(proxy).get("/report");
        assertThat(page.statusCode()).isEqualTo(404);
        assertThat(page.body()).contains("admin-report").doesNotContain(database);
    }

    @Test
    void itNamesTheReaderBehindAnAlertAndGoesOnCounting() throws IOException {
        RawConnection writer = start("admin", "127.0.0.1:0", "admin-report", "true");
        Admin admin = Admin.of(proxy);
        assertThat(admin.get("/report").body()).contains("Nothing was reviewed", "since it started");

        String app = "sync</script><b>";
        RawConnection reader = connect();
        reader.require(
                "admin",
                json(
                        "{isMaster: 1, client: {application: {name: '%s'}, driver: {name: 'd', version: '1'}, os: {type: 't'}}}",
                        app));
        String second = "%08x".formatted(Instant.now().getEpochSecond());
        String last = "0".repeat(24);
        for (int round = 1; round <= 6; round++) {
            String next = second + "%02x".formatted(2 * round).repeat(5) + "000001";
            writer.run(insert("{_id: {$oid: '" + next + "'}, card: 'contents-of-a-document'}"));
            reader.run(command("{find: 'c', filter: {_id: {$gt: {$oid: '%s'}}}, sort: {_id: 1}}", last));
            last = next;
        }
        reader.run(command("{find: 'c', filter: {_id: {$gt: {$oid: '%s'}}}, sort: {_id: 1}}", last));
        String missed = second + "03".repeat(5) + "000001";
        writer.run(insert("{_id: {$oid: '" + missed + "'}}"));

        await().until(() -> admin.metric("findings_total{kind=\"missed_by_reader\"}") == 1);
        await().untilAsserted(() -> assertThat(data(admin).getList("findings", Document.class))
                .anySatisfy(finding -> {
                    assertThat(finding.getString("kind")).isEqualTo("missed_by_reader");
                    assertThat(finding.getString("subject")).contains(namespace, app, "127.0.0.1");
                    assertThat(finding.getList("examples", String.class)).containsExactly(missed);
                    assertThat(finding.toJson()).contains("export", audit.toString(), "--missed");
                }));
        HttpResponse<String> page = admin.get("/report");
        assertThat(page.headers().allValues("Content-Type")).containsExactly("text/html; charset=utf-8");
        assertThat(page.body()).doesNotContain(app, "contents-of-a-document");

        writer.run(insertOf(database, 3));
        await().until(() -> data(admin).getInteger("documents") == 10);
        List<Document> namespaces = data(admin).getList("namespaces", Document.class);
        assertThat(namespaces
                        .get(0)
                        .get("plot", Document.class)
                        .get("whole", Document.class)
                        .getList("points", Object.class))
                .as("the chart, which was drawn before the last three came")
                .hasSize(10);
    }

    private static Document data(Admin admin) {
        String page = admin.get("/report").body();
        int from = page.indexOf(DATA) + DATA.length();
        return Document.parse(page.substring(from, page.indexOf("</script>", from)));
    }
}
