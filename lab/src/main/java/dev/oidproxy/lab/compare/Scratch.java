package dev.oidproxy.lab.compare;

import static dev.oidproxy.lab.wire.Documents.json;

import com.mongodb.MongoException;
import com.mongodb.client.MongoClient;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes sure that the scratch databases are dropped, also on Ctrl-C, and that no work follows to bring them back. */
final class Scratch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Scratch.class);
    private static final int WORK_PATIENCE_SECONDS = 15;

    @FunctionalInterface
    interface Work<T> {
        T run() throws IOException;
    }

    private final MongoClient direct;
    private final ReentrantLock working = new ReentrantLock();
    private final List<String> databases = new ArrayList<>();
    private final Thread onExit = new Thread(this::dropOnExit, "scratch-cleanup");
    private volatile boolean ended;

    Scratch(MongoClient direct) {
        this.direct = direct;
        Runtime.getRuntime().addShutdownHook(onExit);
    }

    /** Drops the database while it does not yet exist, which shows that it can be dropped afterwards. */
    synchronized void claim(RawConnection connection, String database) throws IOException {
        connection.require(database, json("{dropDatabase: 1}"));
        databases.add(database);
    }

    <T> T use(Work<T> work) throws IOException {
        working.lock();
        try {
            if (ended) {
                throw new CompareException("Interrupted.");
            }
            return work.run();
        } finally {
            working.unlock();
        }
    }

    private void dropOnExit() {
        ended = true;
        try {
            if (working.tryLock(WORK_PATIENCE_SECONDS, TimeUnit.SECONDS)) {
                working.unlock();
            }
            drop();
        } catch (CompareException e) {
            LOG.error(e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Uses the driver, which finds the new primary after a failover. */
    private synchronized void drop() throws CompareException {
        List<String> left = new ArrayList<>();
        for (String database : databases) {
            try {
                direct.getDatabase(database).drop();
            } catch (MongoException e) {
                left.add(database + " (" + e.getMessage() + ")");
            }
        }
        databases.clear();
        if (!left.isEmpty()) {
            throw new CompareException("Drop these scratch databases by hand: " + String.join(", ", left));
        }
    }

    @Override
    public void close() throws CompareException {
        boolean exiting = ended;
        ended = true;
        drop();
        if (!exiting) {
            Runtime.getRuntime().removeShutdownHook(onExit);
        }
    }
}
