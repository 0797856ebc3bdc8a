package dev.oidproxy.cli;

import java.util.Collection;
import java.util.NavigableSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.bson.types.ObjectId;

/** An application that follows a collection of a {@link Shop} by {@code _id}, and never goes back. */
abstract class SyncJob implements AutoCloseable {
    final Shop shop;
    final String app;
    final String collection;
    private final Set<ObjectId> received = ConcurrentHashMap.newKeySet();
    private volatile ObjectId checkpoint = Shop.SEED;
    private volatile boolean polled;

    SyncJob(Shop shop, String app, String collection) {
        this.shop = shop;
        this.app = app;
        this.collection = collection;
        received.add(Shop.SEED);
    }

    abstract void readOnce() throws Exception;

    final void poll() throws Exception {
        readOnce();
        polled = true;
    }

    final void receive(Collection<ObjectId> ids) {
        received.addAll(ids);
    }

    final void advanceTo(ObjectId id) {
        if (id.compareTo(checkpoint) > 0) {
            checkpoint = id;
        }
    }

    /** Receives the documents, and will go on after the highest. */
    final void resumeAfter(Collection<ObjectId> ids) {
        receive(ids);
        ids.forEach(this::advanceTo);
    }

    final ObjectId checkpoint() {
        return checkpoint;
    }

    final boolean hasPolled() {
        return polled;
    }

    final boolean isFenced() {
        return shop.fencedApps.contains(app);
    }

    /** The documents that are stored below its checkpoint, and that it never received. */
    final NavigableSet<ObjectId> lost() {
        ObjectId passed = checkpoint;
        NavigableSet<ObjectId> lost = shop.stored(collection).headSet(passed, true);
        lost.removeAll(received);
        return lost;
    }

    @Override
    public void close() {}
}
