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
 */
public record WriteCommand(
        Type type,
        int statements,
        List<Span> spans,
        boolean ordered,
        @Nullable String w,
        boolean acknowledged,
        boolean wellFormed,
        Mentions mentions) {

    /** The most statements that a server takes in one command. */
    public static final int MAX_STATEMENTS = 100_000;

    /** Roughly, with the id that it holds. */
    private static final int SPAN_HEAP_BYTES = 80;

    public enum Type {
        INSERT("insert", "documents"),
        UPDATE("update", "updates"),
        BULK_WRITE("bulkWrite", "ops"),
        FIND_AND_MODIFY("findAndModify", "");

        private final String command;
        final String list;

        Type(String command, String list) {
            this.command = command;
            this.list = list;
        }

        /** Null for a command that inserts nothing. */
        public static @Nullable Type of(String command) {
            return switch (command) {
                case "insert" -> INSERT;
                case "update" -> UPDATE;
                case "bulkWrite" -> BULK_WRITE;
                case "findAndModify", "findandmodify" -> FIND_AND_MODIFY;
                default -> null;
            };
        }

        public String command() {
            return command;
        }
    }

    /** Walks the statements of an OP_MSG. */
    public static WriteCommand read(Type type, Message message) {
        return new StatementWalker(type, message).walk();
    }

    /** About how much memory this holds. */
    public long heapBytes() {
        return (long) spans.size() * SPAN_HEAP_BYTES + (long) mentions.size() * Long.BYTES;
    }
}
