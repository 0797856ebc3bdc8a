package dev.oidproxy.bench.fuzz;

import static dev.oidproxy.bench.fuzz.Invariant.require;

import dev.oidproxy.codec.Compression;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.Edit;
import dev.oidproxy.codec.Header;
import dev.oidproxy.codec.Message;
import dev.oidproxy.codec.UnreadableException;
import dev.oidproxy.codec.WriteCommand;
import dev.oidproxy.codec.WriteReply;
import dev.oidproxy.codec.WriteType;
import dev.oidproxy.codec.internal.IdInterval;
import dev.oidproxy.codec.internal.IdRead;
import dev.oidproxy.codec.internal.Read;
import dev.oidproxy.codec.internal.ReadEdits;
import dev.oidproxy.objectid.Oid;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A message, as a request and as a reply. The codec may refuse it, but what it has accepted it must edit soundly. */
public final class CodecTarget {
    /** Larger claims would only spend the fuzzer's time on filling memory. */
    private static final int ROOM = 1 << 18;

    private static final long GUARD = 0x5a5a5a5a5a5a5a5aL;

    private static final ByteBuffer WIRE = direct();
    private static final ByteBuffer EXPANDED = direct();
    private static final ByteBuffer PACKED = direct();
    private static final ByteBuffer UNPACKED = direct();

    private CodecTarget() {}

    public static void fuzzerTestOneInput(byte[] input) {
        if (input.length < Header.SIZE || input.length > ROOM) {
            return;
        }
        // The proxy's framing sees to it that the length is right.
        ByteBuffer wire = view(WIRE, input.length).put(0, input).putInt(0, input.length);
        Optional<ByteBuffer> plain = Header.of(wire).opcode() == Header.OP_COMPRESSED
                ? unlessRefused(() -> Compression.expandedLength(wire))
                        .filter(length -> length <= ROOM)
                        .flatMap(length -> expand(wire, length))
                : Optional.of(wire);
        plain.ifPresent(CodecTarget::read);
    }

    private static Optional<ByteBuffer> expand(ByteBuffer wire, int length) {
        ByteBuffer plain = view(EXPANDED, length);
        EXPANDED.putLong(length, GUARD);
        Optional<ByteBuffer> expanded = unlessRefused(() -> {
            Compression.expand(wire, plain);
            return plain;
        });
        require(EXPANDED.getLong(length) == GUARD, "native code stays inside its buffer");
        if (expanded.isPresent()) {
            int packed = Compression.compressLike(wire, plain, view(PACKED, Compression.bound(length)));
            ByteBuffer again = view(UNPACKED, Compression.expandedLength(view(PACKED, packed)));
            Compression.expand(view(PACKED, packed), again);
            require(again.equals(plain), "compressing loses nothing");
        }
        return expanded;
    }

    private static void read(ByteBuffer plain) {
        Message.expectsReply(plain);
        Message.allowsStream(plain);
        Message.continuesStream(plain);
        unlessRefused(() -> Message.parse(plain)).ifPresent(message -> {
            message.checksumMatches();
            readAsReply(message.body());
            unlessRefused(() -> message.command().first().name())
                    .filter(name -> message.header().opcode() == Header.OP_MSG)
                    .ifPresent(name -> readAsRequest(name, message, plain));
        });
    }

    private static void readAsReply(Document body) {
        for (WriteType type : WriteType.values()) {
            unlessRefused(() -> WriteReply.read(type, body)).ifPresent(reply -> {
                require(
                        Stream.concat(reply.errors().keySet().stream(), reply.upserts().keySet().stream())
                                .allMatch(index -> index >= 0 && index < WriteCommand.MAX_STATEMENTS),
                        "a reply names only statements that can exist");
                require(!reply.status().ok() || reply.status().code() == 0, "a success has no error code");
            });
        }
    }

    private static void readAsRequest(String name, Message message, ByteBuffer plain) {
        WriteType type = WriteType.of(name);
        if (type != null) {
            unlessRefused(() -> WriteCommand.read(type, message))
                    .ifPresent(command -> AddedIds.check(message, plain, command));
        } else if (name.equals("find") || name.equals("aggregate")) {
            if (unlessRefused(() -> Read.of(message.body())).orElse(null) instanceof IdRead read) {
                fence(message, read);
            }
        }
    }

    private static void fence(Message message, IdRead read) {
        IdInterval hidden = IdInterval.above(Oid.firstOf(1), true);
        unlessRefused(() -> ReadEdits.probe(message.body(), new ReadEdits.Probe(hidden, true, true, 0), 1));
        unlessRefused(() -> ReadEdits.hiding(message.body(), hidden)).ifPresent(body -> {
            Message edited = Message.parse(apply(message.withBody(body)));
            require(edited.checksumMatches(), "a fenced read has the right checksum");
            require(edited.body().fingerprint() == body.fingerprint(), "a fenced read has the new body");
            require(
                    Read.of(edited.body()) instanceof IdRead again
                            && again.namespace().equals(read.namespace())
                            && again.range().secondAfter() <= 1,
                    "a fenced read ends at the bound, in the same namespace");
        });
    }

    static ByteBuffer apply(Edit edit) {
        ByteBuffer out = ByteBuffer.allocate(edit.length()).order(ByteOrder.LITTLE_ENDIAN);
        edit.writer().accept(out);
        require(Header.of(out).length() == edit.length(), "an edited message states its length");
        return out;
    }

    private static <T> Optional<T> unlessRefused(Supplier<T> step) {
        try {
            return Optional.ofNullable(step.get());
        } catch (UnreadableException refused) {
            return Optional.empty();
        }
    }

    private static ByteBuffer direct() {
        return ByteBuffer.allocateDirect(2 * ROOM);
    }

    private static ByteBuffer view(ByteBuffer buffer, int length) {
        return buffer.slice(0, length).order(ByteOrder.LITTLE_ENDIAN);
    }
}
