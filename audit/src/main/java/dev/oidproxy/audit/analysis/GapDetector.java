package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.internal.pipeline.Detector;
import dev.oidproxy.audit.log.Damage;
import java.util.Map;

/** Says what the log is known to lack, and where it was altered. */
record GapDetector(Findings findings) implements Detector {
    @Override
    public void other(Entry entry) {
        if (entry.event() instanceof Event.Unread unread) {
            String reason = Text.label(unread.reason());
            String text =
                    "Messages that may have inserted documents were forwarded without being read (" + reason + ").";
            findings.of(Finding.Kind.AUDIT_GAP, "unread traffic: " + reason, text)
                    .add(1, unread.time(), null, unread.client());
        } else if (entry.event() instanceof Event.Gap gap) {
            String text = "The proxy could not write its log for a time, and records are missing.";
            findings.of(Finding.Kind.AUDIT_GAP, "unwritten records", text)
                    .add(gap.records(), gap.from(), null, null)
                    .add(0, gap.time(), null, null);
        }
    }

    @Override
    public void damaged(Damage damage) {
        if (damage.kind() == Damage.Kind.ALTERED) {
            findings.of(Finding.Kind.LOG_ALTERED, String.valueOf(damage.file()), damage.detail())
                    .add(damage.count(), damage.time(), null, null);
        } else if (damage.proxy().startsWith("mongodb")) {
            // A deployment has its address where a log has the id of a proxy.
            Evidence evidence = new Evidence(
                    "The history is incomplete. " + damage.detail().replaceFirst("\\.$", ""),
                    damage.detail(),
                    Map.of(),
                    "Do not take this report as complete for that time. --source scan reads every document, without its time.");
            findings.of(Finding.Kind.AUDIT_GAP, "history of " + damage.proxy(), count -> evidence)
                    .add(1, damage.time(), null, null);
        } else if (damage.isFault()) {
            String subject = Text.label(damage.kind())
                    + (damage.file() == null ? " of proxy " + damage.proxy() : " " + damage.file());
            findings.of(Finding.Kind.AUDIT_GAP, subject, damage.detail())
                    .add(Math.max(1, damage.count()), damage.time(), null, null);
        }
    }
}
