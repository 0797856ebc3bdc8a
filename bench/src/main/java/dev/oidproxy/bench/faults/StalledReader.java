package dev.oidproxy.bench.faults;

import static dev.oidproxy.lab.wire.Documents.json;

import dev.oidproxy.bench.Wait;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.BsonInt32;

/** A client that asks for more than sockets can hold, with inserts in between, and then does not read. */
final class StalledReader {
    static final String COLLECTION = "stalled";
    static final String LARGE = "large";
    static final int LARGE_SIZE = 4 << 20;

    private static final int ROUNDS = 5;
    private static final String HELLO = "{hello: 1, client: {application: {name: '%s'},"
            + " driver: {name: 'raw', version: '1'}, os: {type: 'any'}}}";

    private StalledReader() {}

    /** After the stall it reads on, or else resets the connection. */
    static void run(Stage stage, long stallMillis, boolean readsOn, Workload workload) throws IOException {
        ServerProcess primary = stage.set.primary();
        long number = workload.nextNumber();
        long began = Period.now();
        int acknowledged = 0;
        try (RawConnection connection = RawConnection.open(ServerProcess.HOST, stage.proxyPort(primary))) {
            connection.require("admin", json(HELLO, COLLECTION));
            for (int round = 0; round < ROUNDS; round++) {
                connection.send(OpMsg.command(Evidence.DATABASE, json("{find: '%s'}", LARGE)));
                connection.send(OpMsg.insert(Evidence.DATABASE, COLLECTION, List.of(Writer.withoutId(number, round)))
                        .withFields(json("{writeConcern: {w: 'majority'}}")));
            }
            Wait.millis(stallMillis);
            while (readsOn && acknowledged < ROUNDS && readRound(connection)) {
                acknowledged++;
            }
            connection.reset();
            // The proxy still delivers what it had received, so the operation outlasts its client.
            Saboteur.await("the proxy to finish with the stalled reader", () -> !isConnected(primary));
        } finally {
            workload.record(new Operation(number, COLLECTION, acknowledged, Period.since(began)));
        }
    }

    private static boolean isConnected(ServerProcess server) {
        return !server.run(json("{currentOp: 1, $all: true, appName: '%s'}", COLLECTION))
                .getArray("inprog")
                .isEmpty();
    }

    private static boolean readRound(RawConnection connection) throws IOException {
        connection.receive();
        BsonDocument reply = connection.receive().body();
        return reply.getNumber("n", new BsonInt32(0)).intValue() == 1 && !reply.containsKey("writeConcernError");
    }
}
