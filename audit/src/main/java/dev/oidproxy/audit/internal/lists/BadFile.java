package dev.oidproxy.audit.internal.lists;

import dev.oidproxy.audit.Words;
import java.io.IOException;

/** A file holds no ids, or is damaged. The message names the file and the place. */
public final class BadFile extends IOException {
    private static final long serialVersionUID = 1L;

    public BadFile(String message) {
        super(message);
    }

    public static BadFile atLine(String name, long line, String reason) {
        return new BadFile(name + ", line " + line + ": " + reason);
    }

    /** @param position from 0, in the unpacked contents */
    public static BadFile atByte(String name, long position, String reason) {
        return new BadFile(name + ", byte " + Words.number(position) + ": " + reason + "; get a new copy of it");
    }
}
