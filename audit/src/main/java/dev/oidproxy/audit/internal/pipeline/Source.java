package dev.oidproxy.audit.internal.pipeline;

import java.io.IOException;

/** Anything that can be reviewed: a log, a list of ids, the history of a database. */
public interface Source {
    /** Gives all that it has, oldest first, on the caller's thread. */
    void read(Pipeline pipeline) throws IOException;
}
