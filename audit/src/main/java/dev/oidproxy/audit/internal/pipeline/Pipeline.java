package dev.oidproxy.audit.internal.pipeline;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.log.Settlement;
import java.io.IOException;
import java.util.Optional;

/** The one way from a source to a sink, so that every command sees the same outcomes. For one thread. */
public final class Pipeline {
    private final EventSink sink;
    private final Settlement settlement;

    public Pipeline(Limits limits, EventSink sink) {
        this.sink = sink;
        this.settlement = new Settlement(limits.held(), sink::write, sink::other, sink::tried);
    }

    /** Returns as {@link #limitReached} does. */
    public static Optional<String> read(Source source, EventSink sink) throws IOException {
        Pipeline pipeline = new Pipeline(Limits.REPORT, sink);
        source.read(pipeline);
        pipeline.drain();
        return pipeline.limitReached();
    }

    /** An event as a proxy logs it. A write comes out once, when its transaction or its retries have ended. */
    public void entry(Entry entry) {
        settlement.accept(entry);
    }

    /** Stored ids of which no request is known. They need no settling. */
    public void ids(Arrival ids) {
        sink.ids(ids);
    }

    public void otherIds(OtherIds ids) {
        sink.otherIds(ids);
    }

    /** A source that leaves out unselected writes itself tells this, so that a quiet namespace is not taken for a typo. */
    public void exists(String ns) {
        sink.exists(ns);
    }

    /** Comes last, when the source knows what it has seen. */
    public void covered(Coverage coverage) {
        sink.covered(coverage);
    }

    public void damaged(Damage damage) {
        sink.damaged(damage);
    }

    /** Lets time pass while nothing arrives. */
    public void advance(long nowMicros) {
        settlement.advance(nowMicros);
    }

    public void drain() {
        settlement.drain();
    }

    /** A sentence, if there was no room to wait for the outcome of some writes. */
    public Optional<String> limitReached() {
        return Optional.of(settlement.crowdedOut())
                .filter(documents -> documents > 0)
                .map(documents -> "Too many writes waited for a commit or a retry at once. Left as unconfirmed for that"
                        + " reason, whatever came later: " + Words.count(documents, "document") + ".");
    }
}
