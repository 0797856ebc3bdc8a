package dev.oidproxy.sources.internal.files;

import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.OtherIds;
import dev.oidproxy.audit.internal.pipeline.Pipeline;
import dev.oidproxy.objectid.Oid;
import java.util.List;

/** Gives a pipeline the ids of documents of which a file knows only that they exist. */
final class StoredIds {
    static final List<String> BLIND_SPOTS = List.of(
            "The file does not say when each document became visible, so it cannot show whether a reader that pages by"
                    + " _id lost any, nor a wrong clock or a safe lag. The oplog can: give a connection string, or a dump"
                    + " of local.oplog.rs.",
            "The order is that of the file. It is the order of insertion only if the documents were read unsorted from"
                    + " one unsharded collection.");

    private final Pipeline pipeline;

    /** An id of another type has no time, so it borrows that of the ObjectId before it. */
    private long time;

    StoredIds(Pipeline pipeline) {
        this.pipeline = pipeline;
    }

    void objectId(String ns, Oid id) {
        Arrival arrival = Arrival.listed(ns, id);
        time = arrival.time();
        pipeline.ids(arrival);
    }

    void other(String ns, IdType type) {
        pipeline.otherIds(new OtherIds(ns, type, 1, time, false));
    }
}
