package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.log.Damage;
import java.util.Map;

/** What the log is known to lack. */
final class Gaps {
    private final Findings findings;

    Gaps(Findings findings) {
        this.findings = findings;
    }

    void unread(Event.Unread unread) {
        String reason = Text.label(unread.reason());
        of(
                        "unread traffic: " + reason,
                        "Messages that may have inserted documents were forwarded without being read (" + reason + ").")
                .add(1, unread.time(), null, unread.client());
    }

    void unwritten(Event.Gap gap) {
        Fold fold = of("unwritten records", "The proxy could not write its log for a time, and records are missing.");
        fold.add(gap.records(), gap.from(), null, null);
        fold.add(0, gap.time(), null, null);
    }

    void damaged(Damage damage) {
        of(Text.label(damage.kind()) + " of proxy " + damage.proxy(), damage.detail())
                .add(Math.max(1, damage.count()), damage.time(), null, null);
    }

    private Fold of(String subject, String evidence) {
        return findings.of(Finding.Kind.AUDIT_GAP, subject, () -> new Fold.Evidence(evidence, Map.of()));
    }
}
