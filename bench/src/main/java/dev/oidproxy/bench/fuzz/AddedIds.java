package dev.oidproxy.bench.fuzz;

import static dev.oidproxy.bench.fuzz.Invariant.require;

import dev.oidproxy.codec.Header;
import dev.oidproxy.codec.IdInsertion;
import dev.oidproxy.codec.Message;
import dev.oidproxy.codec.Span;
import dev.oidproxy.codec.WriteCommand;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.Section;
import dev.oidproxy.objectid.IdBlock;
import dev.oidproxy.objectid.Oid;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;

/** Adds ids to a write that the codec has walked, and checks that nothing else has changed. */
final class AddedIds {
    /** Near a counter wrap. */
    private static final Oid FIRST = Oid.of(0x7654_3210L, 0xab_cdef_0123L, Oid.MAX_COUNTER - 1);

    private static final String GENERATOR = Oid.generatorHex(FIRST.generator());

    private record Statement(int index, String namespace, Span.Kind kind, Optional<Oid> id) {}

    private AddedIds() {}

    static void check(Message message, ByteBuffer bytes, WriteCommand command) {
        int next = 0;
        for (Span span : command.spans()) {
            require(span.count() > 0 && span.index() >= next, "spans are in order and do not overlap");
            next = span.index() + span.count();
        }
        require(next <= command.statements(), "spans cover only statements that exist");
        List<Span> targets = command.spans().stream()
                .filter(span -> span.kind() == Span.Kind.MISSING)
                .toList();
        if (targets.isEmpty() || !command.wellFormed()) {
            return;
        }
        IdInsertion insertion = new IdInsertion(message, command.type(), targets);
        require(insertion.length() <= IdInsertion.bound(bytes.limit()), "an edit fits the memory reserved for it");
        IdBlock ids = new IdBlock(FIRST, insertion.count(), false);
        ByteBuffer out = CodecTarget.apply(insertion.with(ids));
        Message edited = Message.parse(out);
        require(edited.checksumMatches(), "an edited write has the right checksum");
        require(
                statements(WriteCommand.read(command.type(), edited)).equals(expected(command, ids)),
                "each document that lacked an id has the next one, and the others keep theirs");
        decode(bytes)
                .ifPresent(before -> require(
                        decode(out).equals(Optional.of(before)),
                        "the bson library finds the same contents, apart from the new ids"));
    }

    private static List<Statement> statements(WriteCommand command) {
        List<Statement> statements = new ArrayList<>();
        for (Span span : command.spans()) {
            for (int i = 0; i < span.count(); i++) {
                Optional<Oid> id = span.first() == null
                        ? Optional.empty()
                        : Optional.of(span.first().plus(i));
                statements.add(new Statement(span.index() + i, span.namespace(), span.kind(), id));
            }
        }
        return statements;
    }

    private static List<Statement> expected(WriteCommand command, IdBlock ids) {
        List<Statement> expected = new ArrayList<>();
        int used = 0;
        for (Statement was : statements(command)) {
            expected.add(
                    was.kind() == Span.Kind.MISSING
                            ? new Statement(
                                    was.index(), was.namespace(), Span.Kind.SUPPLIED, Optional.of(ids.get(used++)))
                            : was);
        }
        return expected;
    }

    /** Every document of the message, by a decoder that shares no code with the codec; empty if that refuses it. */
    private static Optional<List<BsonValue>> decode(ByteBuffer message) {
        Header header = Header.of(message);
        byte[] payload = new byte[message.limit() - Header.SIZE];
        message.get(Header.SIZE, payload);
        List<BsonValue> documents = new ArrayList<>();
        try {
            var framed = new dev.oidproxy.lab.wire.Message(
                    header.requestId(), header.responseTo(), header.opcode(), payload);
            for (Section section : OpMsg.decode(framed).sections()) {
                if (section instanceof Section.Body body) {
                    documents.add(withoutNewIds(body.document()));
                } else if (section instanceof Section.Sequence sequence) {
                    sequence.documents().forEach(document -> documents.add(withoutNewIds(document)));
                }
            }
        } catch (RuntimeException | OutOfMemoryError refused) {
            // The library allocates whatever size a binary value claims.
            return Optional.empty();
        }
        return Optional.of(documents);
    }

    private static BsonValue withoutNewIds(BsonValue value) {
        if (value instanceof RawBsonDocument raw) {
            return withoutNewIds(raw.decode(new BsonDocumentCodec()));
        }
        if (value instanceof BsonArray array) {
            array.forEach(AddedIds::withoutNewIds);
        } else if (value instanceof BsonDocument document) {
            BsonValue id = document.get("_id");
            if (id != null
                    && id.isObjectId()
                    && id.asObjectId().getValue().toHexString().contains(GENERATOR)) {
                document.remove("_id");
            }
            document.values().forEach(AddedIds::withoutNewIds);
        }
        return value;
    }
}
