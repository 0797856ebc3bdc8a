package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.pipeline.Detector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Counts the documents that came below a bound which another member of the fleet had given out, by namespace. */
record BehindFenceDetector(Findings findings, Map<String, Latecomers> byNamespace) implements Detector {
    static final class Latecomers {
        private final List<String> apps = new ArrayList<>();
        private final List<String> members = new ArrayList<>();
        private long mostSeconds;

        private void add(Event.Late late) {
            FindingBuilder.note(apps, Objects.requireNonNullElse(late.app(), "an unnamed application"));
            FindingBuilder.note(members, late.member());
            mostSeconds =
                    Math.max(mostSeconds, late.bound().seconds() - late.first().seconds());
        }

        private Evidence evidence(String ns, long count) {
            String headline = Words.count(count, "document") + " that " + String.join(", ", apps) + " wrote to " + ns
                    + " came behind the fence of " + String.join(", ", members);
            String text = headline + ": a reader there had already been given a higher bound"
                    + (mostSeconds > 0 ? ", by up to " + Words.span((double) mostSeconds) : "")
                    + ", and may have gone past.";
            return new Evidence(
                    headline, text, Map.of("ns", ns, "members", List.copyOf(members), "secondsBehind", mostSeconds));
        }
    }

    BehindFenceDetector(Findings findings) {
        this(findings, new HashMap<>());
    }

    @Override
    public void other(Entry entry) {
        if (!(entry.event() instanceof Event.Late late)) {
            return;
        }
        Latecomers latecomers = byNamespace.getOrDefault(late.ns(), new Latecomers());
        if (byNamespace.size() < Findings.SUBJECTS) {
            byNamespace.put(late.ns(), latecomers);
        }
        latecomers.add(late);
        findings.of(Finding.Kind.BEHIND_FENCE, late.ns(), count -> latecomers.evidence(late.ns(), count))
                .add(late.count(), late.time(), late.first(), null)
                .concerns(late.app());
    }
}
