package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Pages by {@code _id} through the collection {@code c}, and keeps its place from one proxy to the next. */
final class Poller {
    final List<Oid> got = new ArrayList<>();

    private final String database;

    Poller(String database) {
        this.database = database;
    }

    int poll(TestProxy proxy) throws IOException {
        Oid last = got.isEmpty() ? Oid.firstOf(0) : got.get(got.size() - 1);
        got.addAll(FenceFixture.ids(proxy.run(OpMsg.command(
                database, json("{find: 'c', filter: {_id: {$gt: %s}}, sort: {_id: 1}}", FenceFixture.oid(last))))));
        return got.size();
    }

    void pollUntil(int count, TestProxy proxy) {
        await().until(() -> poll(proxy) >= count);
    }

    /** Polls for as long as any lag or grace of these tests could hold the bound by itself. */
    int pollOn(TestProxy proxy) {
        Instant end = Instant.now().plusSeconds(4);
        await().until(() -> {
            boolean over = Instant.now().isAfter(end);
            poll(proxy);
            return over;
        });
        return got.size();
    }
}
