package dev.oidproxy.proxy.internal.net;

import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.UnreadableException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What is to happen when a request is answered. It ends by exactly one of {@link #passed}, {@link #answered},
 * {@link #unreadable} and {@link #lost}, on the connection's event loop.
 */
public interface Exchange {
    /** The proxy has no interest in the reply. */
    Exchange PLAIN = new Exchange() {};

    /** Gives this verdict whatever the reply says. */
    static Exchange always(Supplier<Verdict> verdict) {
        return new Exchange() {
            @Override
            public boolean readsReply() {
                return true;
            }

            @Override
            public Verdict answered(Document reply) {
                return verdict.get();
            }

            @Override
            public Verdict unreadable() {
                return verdict.get();
            }
        };
    }

    /** Whether to collect the reply for {@link #answered}; otherwise it streams through. */
    default boolean readsReply() {
        return false;
    }

    /** A reply that is not read begins to pass. */
    default void passed() {}

    /**
     * The reply's body is valid until the verdict is carried out.
     *
     * @throws UnreadableException before it has any effect, to have {@link #unreadable} called instead
     */
    default Verdict answered(Document reply) {
        return Verdict.FORWARD;
    }

    default Verdict unreadable() {
        lost();
        return Verdict.FORWARD;
    }

    /** No reply will come. */
    default void lost() {}

    /** What handles the next reply, if the server streams several. */
    default Exchange following() {
        return PLAIN;
    }

    /** Whether a shutdown should wait for the reply. */
    default boolean delaysShutdown() {
        return true;
    }

    /** Whether the reply is worth waiting for although the client has left. */
    default boolean outlastsClient() {
        return false;
    }

    /** Whether a client's request is held until this reply comes. */
    default boolean holdsRequest() {
        return false;
    }

    /** About how much memory it holds. */
    default long heapBytes() {
        return 0;
    }

    /** What the client gets. */
    sealed interface Verdict {
        Verdict FORWARD = new Forward();

        record Forward() implements Verdict {}

        record Rewrite(Document body) implements Verdict {}

        /** These bytes in place of the reply; none if the request was the proxy's own. */
        @SuppressWarnings("ArrayRecordComponent")
        record Substitute(byte[] message) implements Verdict {}

        /** The reply goes on unchanged once the gate has run, on any thread, the action that it is given. */
        record Gated(Consumer<Runnable> gate) implements Verdict {}

        /** The reply, and all behind it, waits. A failure closes the connection. */
        record Later(CompletableFuture<Verdict> verdict) implements Verdict {}
    }
}
