package dev.oidproxy.codec;

import dev.oidproxy.objectid.Oid;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a server said about a write, in one shape for all four commands.
 *
 * @param errors by statement
 * @param upserts by statement
 * @param retried the statements that an earlier try had done, by the server's numbers, which are not positions if the
 *     command is {@link WriteCommand#renumbered}; a number that no position can have counts as the first such number
 * @param inserted the server's count of inserts, upserts aside
 * @param errorCount more than {@code errors} holds if some are left behind a cursor
 * @param upsertCount more than {@code upserts} holds if some are left behind a cursor or hidden by {@code errorsOnly}
 * @param listedThrough the last statement that the reply tells of, if it leaves results behind a cursor
 */
public record WriteReply(
        Status status,
        Map<Integer, WriteError> errors,
        Map<Integer, Upsert> upserts,
        BitSet retried,
        long inserted,
        long errorCount,
        long upsertCount,
        int listedThrough) {

    private static final int DUPLICATE_KEY = 11000;

    public record WriteError(int code, boolean duplicateId) {}

    /** The id is null unless its type is ObjectId. */
    public record Upsert(byte idType, boolean hex, @Nullable Oid id) {}

    public static WriteReply read(WriteType type, Document reply) {
        Status status = Status.of(reply);
        long count = type == WriteType.INSERT ? countIfThatIsAll(reply) : -1;
        return count >= 0
                ? new WriteReply(status, Map.of(), Map.of(), new BitSet(0), count, 0, 0, Integer.MAX_VALUE)
                : readInFull(type, reply, status);
    }

    /** Negative if the reply tells of single statements, as few do. */
    private static long countIfThatIsAll(Document reply) {
        long count = -1;
        Field field = reply.fields();
        while (field.next()) {
            if (field.is("writeErrors") || field.is("upserted") || field.is("retriedStmtIds")) {
                return -1;
            }
            if (count < 0 && field.is("n")) {
                count = field.number(0);
            }
        }
        return count;
    }

    private static WriteReply readInFull(WriteType type, Document reply, Status status) {
        Map<Integer, WriteError> errors = new HashMap<>();
        Map<Integer, Upsert> upserts = new HashMap<>();
        BitSet retried = new BitSet(0);
        Field id = reply.get("retriedStmtIds").document().fields();
        while (id.next()) {
            long number = id.number(-1);
            retried.set(
                    (int) (number < 0 ? WriteCommand.MAX_STATEMENTS : Math.min(number, WriteCommand.MAX_STATEMENTS)));
        }
        if (type == WriteType.BULK_WRITE) {
            Document cursor = reply.get("cursor").document();
            int last = readResults(cursor.get("firstBatch").document(), "idx", errors, upserts);
            return new WriteReply(
                    status,
                    errors,
                    upserts,
                    retried,
                    reply.get("nInserted").number(0),
                    reply.get("nErrors").number(0),
                    reply.get("nUpserted").number(0),
                    cursor.get("id").number(0) == 0 ? Integer.MAX_VALUE : last);
        }
        if (type == WriteType.FIND_AND_MODIFY) {
            putUpsert(upserts, 0, reply.get("lastErrorObject").document().get("upserted"));
        } else {
            readResults(reply.get("writeErrors").document(), "index", errors, upserts);
            readResults(reply.get("upserted").document(), "index", errors, upserts);
        }
        long inserted = type == WriteType.INSERT ? reply.get("n").number(0) : 0;
        return new WriteReply(
                status, errors, upserts, retried, inserted, errors.size(), upserts.size(), Integer.MAX_VALUE);
    }

    /** Returns the last statement listed. */
    private static int readResults(
            Document results, String indexName, Map<Integer, WriteError> errors, Map<Integer, Upsert> upserts) {
        int index = -1;
        Field element = results.fields();
        while (element.next()) {
            Document result = element.document();
            index = statement(result.get(indexName));
            int code = (int) result.get("code").number(0);
            if (code != 0) {
                Field key = result.get("keyPattern").document().first();
                errors.put(index, new WriteError(code, code == DUPLICATE_KEY && key.is("_id") && !key.next()));
            } else {
                Field upserted = result.get("upserted");
                putUpsert(upserts, index, (upserted.exists() ? upserted.document() : result).get("_id"));
            }
        }
        return index;
    }

    private static void putUpsert(Map<Integer, Upsert> upserts, int statement, Field id) {
        if (id.exists()) {
            upserts.put(statement, new Upsert(id.type(), id.isHexId(), id.oid()));
        }
    }

    private static int statement(Field number) {
        long index = number.number(-1);
        if (index < 0 || index >= WriteCommand.MAX_STATEMENTS) {
            throw UnreadableException.malformed("a reply names a statement that cannot exist");
        }
        return (int) index;
    }
}
