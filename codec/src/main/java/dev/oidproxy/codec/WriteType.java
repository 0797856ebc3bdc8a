package dev.oidproxy.codec;

import org.jspecify.annotations.Nullable;

/** The commands that can insert a document. */
public enum WriteType {
    INSERT("insert", "documents"),
    UPDATE("update", "updates"),
    BULK_WRITE("bulkWrite", "ops"),
    FIND_AND_MODIFY("findAndModify", "");

    private final String command;
    final String list;

    WriteType(String command, String list) {
        this.command = command;
        this.list = list;
    }

    /** Null for a command that inserts nothing. */
    public static @Nullable WriteType of(String command) {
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
