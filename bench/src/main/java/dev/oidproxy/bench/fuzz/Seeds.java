package dev.oidproxy.bench.fuzz;

import static dev.oidproxy.lab.wire.Documents.json;

import dev.oidproxy.lab.wire.Compressor;
import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.Message;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.Section;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.bson.BsonDocument;

/** Sound inputs of every form, for the fuzzer to start from. */
public final class Seeds {
    private static final String HEX = "6acc348d0a1b2c3d4e00000a";
    private static final String ID = "{\"$oid\":\"" + HEX + "\"}";

    private Seeds() {}

    /** Takes a target's name and a directory. */
    public static void main(String[] args) throws IOException {
        List<byte[]> seeds = switch (args[0]) {
            case "CodecTarget" -> messages();
            case "LogTarget" -> logs();
            default -> idLists();
        };
        Path directory = Files.createDirectories(Path.of(args[1]));
        for (int i = 0; i < seeds.size(); i++) {
            Files.write(directory.resolve("seed-" + i), seeds.get(i));
        }
    }

    static List<byte[]> messages() {
        List<BsonDocument> documents = List.of(
                json("{}"),
                json("{a: 1, _id: %s}", ID),
                json("{_id: '%s'}", HEX),
                json("{a: [1.5, {b: null}], r: /x/i, t: {$timestamp: {t: 1, i: 2}}, d: {$numberDecimal: '1'}}"),
                json("{b: BinData(0, 'AAAA'), c: {$code: 'x', $scope: {y: true}}, m: {$minKey: 1}}"));
        OpMsg insert = OpMsg.insert("d", "c", documents);
        List<Message> messages = new ArrayList<>();
        Stream.concat(
                        Stream.of(
                                insert,
                                insert.withFlags(OpMsg.CHECKSUM_PRESENT),
                                insert.with(new Section.Other(3, Documents.bytes(json("{trace: 1}")))),
                                OpMsg.command("admin", json("{bulkWrite: 1, nsInfo: [{ns: 'd.c'}]}"))
                                        .withSequence("ops", List.of(json("{insert: 0, document: {a: 1}}")))),
                        bodies().map(body -> OpMsg.command("d", BsonDocument.parse(body.replace("ID", ID)))))
                .forEach(message -> messages.add(message.encode(1)));
        Stream.of(Compressor.values())
                .forEach(each -> messages.add(insert.encode(1).compressed(each)));
        Message hello = Message.query(1, "admin", json("{$query: {isMaster: 1}}"));
        messages.addAll(List.of(hello, hello.answer(2, json("{ok: 1}"))));
        return messages.stream().map(Message::bytes).toList();
    }

    private static Stream<String> bodies() {
        return """
                {insert: 'c', documents: [{}, null, {_id: ID}, {a: {b: 1}}], ordered: false, writeConcern: {w: 0, j: 1}}
                {bulkWrite: 1, ops: [{insert: 1, document: {}}, {update: 0, filter: {_id: ID}, upsert: true}], \
                nsInfo: [{ns: 'd.a'}, {ns: 'd.b'}]}
                {update: 'c', updates: [{q: {}, u: {$setOnInsert: {_id: ID}}, upsert: true}]}
                {findAndModify: 'c', query: {a: [ID]}, update: {}, upsert: 1, writeConcern: {w: 'majority'}}
                {find: 'c', filter: {$and: [{_id: {$gt: ID}}, {a: 1}]}, sort: {_id: 1}, skip: 1}
                {aggregate: 'c', pipeline: [{$match: {_id: {$gte: ID}}}, {$sort: {_id: 1}}, {$limit: 5}]}
                {ok: 1, n: 1, writeErrors: [{index: 1, code: 11000, keyPattern: {_id: 1}}], retriedStmtIds: [0]}
                {ok: 1, upserted: [{index: 0, _id: ID}], lastErrorObject: {upserted: ID}, writeConcernError: {code: 64}}
                {ok: 1, cursor: {id: 5, firstBatch: [{ok: 1, idx: 0, upserted: {_id: ID}}]}, nErrors: 1, nUpserted: 1}
                {ok: 0, code: 251, errorLabels: ['TransientTransactionError']}
                """.lines();
    }

    /** The sample that has every record and field: whole, and each line by itself behind a client. */
    static List<byte[]> logs() throws IOException {
        Path home = Path.of(System.getProperty("oidproxy.home", ".."));
        List<String> lines = Files.readAllLines(
                home.resolve("audit/src/test/resources/format-1/audit-20261012T011453Z-a1b2c3d4-000001.jsonl"));
        String client = lines.stream()
                .filter(line -> line.contains("\"type\":\"client\""))
                .findFirst()
                .orElseThrow();
        return bytes(Stream.concat(
                Stream.of(String.join("\n", lines.subList(1, lines.size()))),
                lines.stream().map(line -> client + "\n" + line)));
    }

    static List<byte[]> idLists() {
        return bytes(Stream.of(
                        "HEX\nHEX\n",
                        "# ids\nA title\n_id\nObjectId(\"HEX\"),\n\n'HEX'\n",
                        "{\"_id\":ID,\"a\":[1,{\"b\":\"c\"}]}\n{\"id\":\"HEX\"}\n",
                        "[\n  {\n    \"_id\": ID\n  },\n  \"HEX\"\n]\n",
                        "[\n  { _id: ObjectId('HEX') },\n]\n",
                        "name,_id\n\"a\nb\",ObjectId(HEX)\nc,HEX\n",
                        "1;HEX\n2;\"HEX\"\n")
                .map(list -> list.replace("ID", ID).replace("HEX", HEX)));
    }

    private static List<byte[]> bytes(Stream<String> texts) {
        return texts.map(text -> text.getBytes(StandardCharsets.UTF_8)).toList();
    }
}
