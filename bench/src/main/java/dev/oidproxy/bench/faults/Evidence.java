package dev.oidproxy.bench.faults;

import dev.oidproxy.objectid.Oid;
import java.nio.file.Path;
import java.util.List;

/**
 * The three accounts of a campaign, and the faults that may excuse a difference between them.
 *
 * @param operations the clients' account
 * @param documents the database's account
 * @param log the directory with the proxy's account
 */
record Evidence(
        List<Operation> operations,
        List<Stored> documents,
        Path log,
        List<Period> kills,
        List<Period> fullDisks,
        List<Removal> removals) {
    static final String DATABASE = "faults";

    /** A document in the database. */
    record Stored(String collection, Oid id, long operation, int position) {}
}
