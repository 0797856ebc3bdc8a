package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.report.Review;
import dev.oidproxy.lab.wire.RawConnection;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class LogScopeIT extends ProxyFixture {
    @Test
    void otherNamespacesGetTheirIdsButNoRecordsAndTheLogSaysSo() throws IOException {
        RawConnection connection = start("audit-ns", database + ".k*", "admin", "127.0.0.1:0");
        connection.run(insert("{}"));
        connection.run(command("{find: 'c', filter: {_id: {$gt: {$oid: '%s'}}}}", Oid.of(1, 1, 1)));
        connection.require(
                "admin",
                json(
                        "{bulkWrite: 1, nsInfo: [{ns: '%s.kept'}, {ns: '%s'}], ops: [{insert: 0, document: {}}, {insert: 1, document: {}}]}",
                        database, namespace));
        assertThat(Admin.of(proxy).documents("proxy", "stored")).isEqualTo(3);
        proxy.close();

        assertThat(proxy.events(Event.Write.class))
                .extracting(Event.Write::ns, Event.Write::part, Event.Write::parts)
                .containsExactly(tuple(database + ".kept", 1, 1));
        assertThat(proxy.logText()).doesNotContain(namespace);
        assertThat(Review.ofLogs(List.of(audit)).summary().limits())
                .anyMatch(sentence -> sentence.contains("logged only " + database + ".k*"));
    }
}
