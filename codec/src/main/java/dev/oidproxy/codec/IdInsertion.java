package dev.oidproxy.codec;

import dev.oidproxy.objectid.IdBlock;
import java.nio.ByteBuffer;
import java.util.List;

/** Puts an ObjectId in front of the fields of chosen documents. No other byte changes but the sizes around them. */
public final class IdInsertion {
    /** The type, the name {@code _id} with its zero, and the id. */
    public static final int FIELD_SIZE = 1 + 4 + Bson.OBJECT_ID_SIZE;

    private final Message message;
    private final WriteType type;
    private final List<Span> targets;
    private final int count;

    /** The targets are spans, in order, of the command that was read from this message. */
    public IdInsertion(Message message, WriteType type, List<Span> targets) {
        this.message = message;
        this.type = type;
        this.targets = targets;
        int total = 0;
        for (Span target : targets) {
            total += target.count();
        }
        this.count = total;
    }

    /** The longest that a message of this length can become. */
    public static int bound(int length) {
        int documents = Math.min(length / Bson.EMPTY_DOCUMENT_SIZE, WriteCommand.MAX_STATEMENTS);
        return Math.min(length + documents * FIELD_SIZE, Header.MAX_LENGTH);
    }

    /** How many ids it takes. */
    public int count() {
        return count;
    }

    public int length() {
        return message.bytes.limit() + count * FIELD_SIZE;
    }

    /** How much the body grows: not at all if the documents are in a sequence. */
    public int bodyGrowth() {
        return DocumentList.of(message, type.list).isInline() ? count * FIELD_SIZE : 0;
    }

    public Edit with(IdBlock ids) {
        return new Edit(length(), out -> write(ids, out));
    }

    private void write(IdBlock ids, ByteBuffer out) {
        ByteBuffer in = message.bytes;
        DocumentList list = DocumentList.of(message, type.list);
        Field operation = new Field(in);
        int index = 0;
        int added = 0;
        int copied = 0;
        for (Span target : targets) {
            for (; index < target.index(); index++) {
                list.next();
            }
            for (int end = index + target.count(); index < end; index++, added++) {
                int statement = list.next();
                int document = statement;
                if (type == WriteType.BULK_WRITE) {
                    operation.open(statement).seek("document");
                    document = operation.valueStart();
                }
                int shift = added * FIELD_SIZE;
                int fields = document + Integer.BYTES;
                out.put(copied + shift, in, copied, fields - copied);
                copied = fields;
                out.putInt(statement + shift, in.getInt(statement) + FIELD_SIZE)
                        .putInt(document + shift, in.getInt(document) + FIELD_SIZE)
                        .put(fields + shift, Bson.OBJECT_ID)
                        .putInt(fields + shift + 1, Bson.ID_NAME)
                        .putInt(fields + shift + 5, Integer.reverseBytes((int) ids.seconds(added)))
                        .putLong(fields + shift + 9, Long.reverseBytes(ids.tail(added)));
            }
        }
        int growth = added * FIELD_SIZE;
        out.put(copied + growth, in, copied, in.limit() - copied);
        list.grow(out, growth);
        Message.seal(out);
    }
}
