package dev.oidproxy.proxy.internal.command;

import dev.oidproxy.codec.Document;
import dev.oidproxy.proxy.internal.events.LogListener;
import dev.oidproxy.proxy.internal.events.Pending;
import dev.oidproxy.proxy.internal.net.Exchange;
import java.util.concurrent.CompletableFuture;

/**
 * Hands a reply to what makes events of it, and holds it until the log has them. That is the promise of the log.
 *
 * @param release gives back what the request held, such as its memory
 */
record RecordedExchange(Pending pending, LogListener log, long heapBytes, Runnable release) implements Exchange {
    @Override
    public boolean readsReply() {
        return true;
    }

    @Override
    public boolean outlastsClient() {
        return true;
    }

    @Override
    public Verdict answered(Document reply) {
        long before = log.records();
        pending.answered(reply);
        Verdict verdict = verdictSince(before);
        // The records take the place of the request in memory, so a slow disk slows large writes down.
        if (verdict instanceof Verdict.Later later) {
            later.verdict().thenRun(release);
        } else {
            release.run();
        }
        return verdict;
    }

    @Override
    public Verdict unreadable() {
        long before = log.records();
        lost();
        return verdictSince(before);
    }

    @Override
    public void lost() {
        pending.lost();
        release.run();
    }

    /** A write that left no record, as an upsert that matched, does not depend on the disk. */
    private Verdict verdictSince(long records) {
        return log.records() == records ? Verdict.FORWARD : forwardWhenKept(log);
    }

    static Verdict forwardWhenKept(LogListener log) {
        CompletableFuture<Verdict> verdict = new CompletableFuture<>();
        log.whenKept(() -> verdict.complete(Verdict.FORWARD));
        return new Verdict.Later(verdict);
    }
}
