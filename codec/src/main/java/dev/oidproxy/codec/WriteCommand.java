package dev.oidproxy.codec;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a command that can insert asks for. It refers to no buffer, so it can wait for the reply.
 *
 * @param spans the inserts and upserts, in order; other statements only take up numbers
 * @param w the write concern's {@code w}, if it has one
 * @param acknowledged false if the reply will hide what happened
 * @param wellFormed false if a document without an id is broken inside
 * @param inline whether the statements are an array in the body
 * @param idAt where {@code _id} stands in the first inserted document that has one
 * @param renumbered whether the server knows the statements of a retry by other numbers than their positions: the
 *     client gives its own, or Queryable Encryption makes several statements of each
 */
public record WriteCommand(
        WriteType type,
        int statements,
        List<Span> spans,
        boolean ordered,
        @Nullable String w,
        boolean acknowledged,
        boolean wellFormed,
        Mentions mentions,
        boolean inline,
        @Nullable IdPosition idAt,
        boolean renumbered) {
    public enum IdPosition {
        FIRST,
        MIDDLE,
        LAST
    }

    /** The most statements that a server takes in one command. */
    public static final int MAX_STATEMENTS = 100_000;

    /** Roughly, with the id that it holds. */
    private static final int SPAN_HEAP_BYTES = 80;

    /** A command whose statements are numbered by position. */
    public WriteCommand(
            WriteType type,
            int statements,
            List<Span> spans,
            boolean ordered,
            @Nullable String w,
            boolean acknowledged,
            boolean wellFormed,
            Mentions mentions,
            boolean inline,
            @Nullable IdPosition idAt) {
        this(type, statements, spans, ordered, w, acknowledged, wellFormed, mentions, inline, idAt, false);
    }

    /** Walks the statements of an OP_MSG. */
    public static WriteCommand read(WriteType type, Message message) {
        return new StatementWalker(type, message).walk();
    }

    /** About how much memory this holds. */
    public long heapBytes() {
        return (long) spans.size() * SPAN_HEAP_BYTES + (long) mentions.size() * Long.BYTES;
    }
}
