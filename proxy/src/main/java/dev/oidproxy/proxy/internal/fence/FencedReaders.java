package dev.oidproxy.proxy.internal.fence;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event.Unfenced.Cause;
import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.codec.internal.IdRead;
import java.time.InstantSource;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The reading side of the fence: which reads it can protect, what it knows of their readers, and how they fared. */
public final class FencedReaders {
    /** The reader that has been quiet longest is forgotten. */
    private static final int MAX_READERS = 10_000;

    /** Not the connection: a pool spreads one reader's reads over many, and a hang-up ends one. */
    private record ReaderKey(@Nullable String app, String host, String namespace) {}

    private final Fence fence;
    private final InstantSource clock;
    private final RecentMap<ReaderKey, ReaderMemory> readers = new RecentMap<>(MAX_READERS);
    private final Map<Cause, Long> unprotected = new EnumMap<>(Cause.class);
    private long atOnce;
    private long waited;

    public FencedReaders(Fence fence, InstantSource clock) {
        this.fence = fence;
        this.clock = clock;
    }

    /** Called once as a covered read arrives. Returns why it must go as it came, or null if it can be fenced. */
    public @Nullable Cause admit(IdRead read, Client client) {
        ReaderMemory reader = memoryOf(read, client);
        reader.reads(read, client.connection());
        if (ReadPlan.isHistory(read, clock.millis())) {
            return null;
        }
        // Waiting shows these two nothing new, so a cut could only hide what they are meant to see.
        if (read.isolation() == IdRead.Isolation.TRANSACTION) {
            return Cause.TRANSACTION;
        }
        if (read.snapshotSecond() != 0) {
            return Cause.SNAPSHOT;
        }
        // A cut ends a tailable cursor, which only a reader that resumes by _id can bear.
        boolean resumes =
                read.range().lower() != null && (fence.coverage().names(client.app()) || reader.resumesTail());
        return read.tailable() && !resumes ? Cause.TAILABLE : null;
    }

    public ReadPlan begin(IdRead read, Client client, ReadPlan.Role role, boolean view) {
        return new ReadPlan(fence, fence.settings(), memoryOf(read, client), read, role, view, clock.millis());
    }

    private synchronized ReaderMemory memoryOf(IdRead read, Client client) {
        ReaderKey reader = new ReaderKey(client.app(), client.host(), read.namespace());
        return readers.getOrAdd(reader, () -> new ReaderMemory(clock), forgotten -> {});
    }

    public synchronized void count(boolean hasWaited, @Nullable Cause cause) {
        if (cause != null) {
            unprotected.merge(cause, 1L, Long::sum);
        } else if (hasWaited) {
            waited++;
        } else {
            atOnce++;
        }
    }

    public synchronized long atOnce() {
        return atOnce;
    }

    public synchronized long waited() {
        return waited;
    }

    public synchronized long unprotected(Cause cause) {
        return unprotected.getOrDefault(cause, 0L);
    }
}
