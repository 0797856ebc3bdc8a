package dev.oidproxy.audit.log;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Lines of one process whose numbers never fall. They can be read any number of times. */
interface Stretch {
    /** The number of its first line. */
    long first();

    long lines();

    Cursor open(BadLines bad) throws IOException;

    interface Cursor extends Closeable {
        /** Null at the end. */
        @Nullable
        RawLine next() throws IOException;
    }
}
