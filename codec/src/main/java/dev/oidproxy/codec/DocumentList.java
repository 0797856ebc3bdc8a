package dev.oidproxy.codec;

import static dev.oidproxy.codec.UnreadableException.malformed;

import dev.oidproxy.codec.Message.Sequence;
import java.nio.ByteBuffer;

/** A cursor over a command's list of documents, which may be a sequence or an array in the body. */
abstract sealed class DocumentList {
    static final int END = -1;

    static DocumentList of(Message message, String name) {
        DocumentList found = null;
        int count = 0;
        Field field = message.body().fields();
        while (field.seek(name)) {
            if (field.type() != Bson.ARRAY) {
                throw malformed(name + " is not an array");
            }
            found = new Inline(message.body(), field.document());
            count++;
        }
        for (Sequence sequence : message.sequences) {
            if (sequence.name().equals(name)) {
                found = new Sectioned(message.bytes, sequence);
                count++;
            }
        }
        if (found == null || count > 1) {
            throw malformed(name + " must be given once");
        }
        return found;
    }

    /** Where the next document starts, its size checked; or {@link #END}. */
    abstract int next();

    /** Corrects the sizes that enclose the list, in a copy whose documents grew by so much. */
    abstract void grow(ByteBuffer copy, int growth);

    abstract boolean isInline();

    static void addTo(ByteBuffer bytes, int sizeField, int growth) {
        bytes.putInt(sizeField, bytes.getInt(sizeField) + growth);
    }

    private static final class Sectioned extends DocumentList {
        private final ByteBuffer bytes;
        private final Sequence sequence;
        private int at;

        Sectioned(ByteBuffer bytes, Sequence sequence) {
            this.bytes = bytes;
            this.sequence = sequence;
            this.at = sequence.documents();
        }

        @Override
        int next() {
            if (at == sequence.end()) {
                return END;
            }
            int start = at;
            at = Bson.documentEnd(bytes, start, sequence.end());
            return start;
        }

        @Override
        void grow(ByteBuffer copy, int growth) {
            addTo(copy, sequence.start(), growth);
        }

        @Override
        boolean isInline() {
            return false;
        }
    }

    private static final class Inline extends DocumentList {
        private final Document body;
        private final Document array;
        private final Field element;
        private int key;

        Inline(Document body, Document array) {
            this.body = body;
            this.array = array;
            this.element = array.fields();
        }

        @Override
        int next() {
            while (element.next()) {
                if (!element.isIndex(key++)) {
                    throw malformed("an array's keys do not count from 0");
                }
                if (element.type() == Bson.DOCUMENT) {
                    return element.valueStart();
                }
                // Servers skip these two, and leave them out when they number errors.
                if (element.type() != Bson.NULL && element.type() != Bson.UNDEFINED) {
                    throw malformed("a list holds something other than documents");
                }
            }
            return END;
        }

        @Override
        void grow(ByteBuffer copy, int growth) {
            addTo(copy, body.start, growth);
            addTo(copy, array.start, growth);
        }

        @Override
        boolean isInline() {
            return true;
        }
    }
}
