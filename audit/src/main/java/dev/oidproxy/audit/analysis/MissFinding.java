package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.Times;
import dev.oidproxy.audit.internal.reader.Insertion;
import dev.oidproxy.audit.internal.reader.Reader;
import dev.oidproxy.objectid.Oid;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reports the documents that one reader went past, once that reader is known to be a poller. */
final class MissFinding implements Reader.Listener {
    private final Reader reader;
    private final Findings findings;
    private final Observer observer;
    private final OrderDetector order;
    private final FindingBuilder own;
    private @Nullable FindingBuilder raised;

    MissFinding(Reader reader, Findings findings, Observer observer, OrderDetector order) {
        this.order = order;
        this.reader = reader;
        this.findings = findings;
        this.observer = observer;
        String subject = reader.ns() + " read by " + Words.reader(reader.client());
        this.own = new FindingBuilder(Finding.Kind.MISSED_BY_READER, subject, this::evidence);
    }

    @Override
    public void missed(Insertion ids, Oid bound, long polled, boolean certain) {
        Run run = ids.run();
        Objects.requireNonNullElse(raised, own)
                .add(run.count(), ids.visibleByProxyClock(), run.first(), reader.client())
                .concerns(ids.settled().write().client().app());
        polled();
        observer.missed(new Miss(
                ids.settled(), run, ids.low(), ids.high(), reader.client(), bound, polled, certain, reader.ns()));
    }

    @Override
    public void polled() {
        if (raised == null && own.count() > 0 && reader.isPoller()) {
            raised = findings.of(own.kind, own.subject, this::evidence)
                    .in(reader.sourceNs())
                    .absorb(own);
            order.keep(reader);
        }
    }

    private Evidence evidence(long unused) {
        String name = Words.reader(reader.client());
        long certain = reader.certainMisses();
        long possible = reader.misses() - certain;
        String text = Words.count(reader.misses(), "document") + " became visible below a bound that " + name
                + " had already passed: " + Words.number(certain) + " certainly missed, " + Words.number(possible)
                + " possibly."
                + (reader.readsView() ? " It seems to read a view of " + reader.sourceNs() + "." : "");
        String loss = certain == 0 ? "may have missed " + Words.number(possible) : "missed " + Words.number(certain);
        String headline = "%s %s of %s in %s since %s UTC%s"
                .formatted(
                        name,
                        loss,
                        Words.count(order.of(reader.sourceNs()).stored, "document"),
                        reader.ns(),
                        Times.time(Objects.requireNonNullElse(raised, own).first()),
                        certain > 0 && possible > 0 ? ", and possibly " + Words.number(possible) + " more" : "");
        return new Evidence(
                headline, text, Map.of("ns", reader.ns(), "reader", name, "certain", certain, "possible", possible));
    }
}
