package dev.oidproxy.bench.speed;

import dev.oidproxy.codec.Edit;
import dev.oidproxy.codec.IdInsertion;
import dev.oidproxy.codec.Message;
import dev.oidproxy.codec.WriteCommand;
import dev.oidproxy.codec.WriteType;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.objectid.IdGenerator;
import dev.oidproxy.objectid.IdScheme;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.InstantSource;
import java.util.Collections;
import java.util.concurrent.TimeUnit;
import org.bson.BsonBinaryReader;
import org.bson.BsonBinaryWriter;
import org.bson.BsonDocument;
import org.bson.BsonObjectId;
import org.bson.codecs.BsonDocumentCodec;
import org.bson.codecs.DecoderContext;
import org.bson.codecs.EncoderContext;
import org.bson.io.BasicOutputBuffer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Nanoseconds a document to add ids to a batch, between the cost of copying it and that of decoding it. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(AddIdsBenchmark.DOCUMENTS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 2, time = 1)
@Fork(1)
public class AddIdsBenchmark {
    static final int DOCUMENTS = 1000;

    private final byte[] bytes = OpMsg.insert("d", "c", Collections.nCopies(DOCUMENTS, Work.DOCUMENT))
            .encode(1)
            .bytes();
    private final ByteBuffer in = direct(bytes.length).put(0, bytes);
    private final ByteBuffer out = direct(bytes.length + DOCUMENTS * IdInsertion.FIELD_SIZE);
    private final IdGenerator generator = new IdGenerator(IdScheme.STANDARD, 1, 0, InstantSource.system());
    private final BsonDocumentCodec codec = new BsonDocumentCodec();
    private final BasicOutputBuffer encoded = new BasicOutputBuffer(out.capacity());

    private static ByteBuffer direct(int size) {
        return ByteBuffer.allocateDirect(size).order(ByteOrder.LITTLE_ENDIAN);
    }

    @Benchmark
    public ByteBuffer copy() {
        return out.put(0, in, 0, in.limit());
    }

    @Benchmark
    public ByteBuffer walkAndAddIds() {
        Message message = Message.parse(in);
        WriteCommand command = WriteCommand.read(WriteType.INSERT, message);
        IdInsertion insertion = new IdInsertion(message, command.type(), command.spans());
        Edit edit = insertion.with(generator.reserve(insertion.count()));
        edit.writer().accept(out);
        return out;
    }

    @Benchmark
    public WriteCommand walk() {
        return WriteCommand.read(WriteType.INSERT, Message.parse(in));
    }

    @Benchmark
    public BasicOutputBuffer decodeAndEncode() {
        encoded.truncateToPosition(0);
        EncoderContext idFirst =
                EncoderContext.builder().isEncodingCollectibleDocument(true).build();
        DecoderContext plain = DecoderContext.builder().build();
        for (int at = bytes.length - DOCUMENTS * Work.DOCUMENT_SIZE; at < bytes.length; at += Work.DOCUMENT_SIZE) {
            try (BsonBinaryReader reader = new BsonBinaryReader(
                            ByteBuffer.wrap(bytes, at, Work.DOCUMENT_SIZE).slice());
                    BsonBinaryWriter writer = new BsonBinaryWriter(encoded)) {
                BsonDocument document = codec.decode(reader, plain);
                document.putIfAbsent("_id", new BsonObjectId());
                codec.encode(writer, document, idFirst);
            }
        }
        return encoded;
    }
}
