package dev.oidproxy.sources.internal.recover;

import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.analysis.Summary;
import dev.oidproxy.objectid.Oid;
import java.util.HashMap;
import java.util.Map;

/** Says why documents came late. A wrong clock is blamed only where the report finds one. */
final class Causes {
    private final Map<String, Double> wrongClocks = new HashMap<>();

    Causes(Summary summary) {
        for (Finding finding : summary.findings()) {
            if (finding.kind() == Finding.Kind.CLOCK_SKEW
                    && finding.details().get("offsetSeconds") instanceof Number offset) {
                wrongClocks.put(finding.subject(), offset.doubleValue());
            }
        }
    }

    Cause of(Judged judged) {
        Oid id = judged.low();
        Oid overtaker = judged.overtaker();
        if (judged.late() == Judged.Late.NO) {
            return Cause.UNEXPLAINED;
        }
        if (judged.late() == Judged.Late.UNKNOWN) {
            return Cause.NO_HISTORY;
        }
        // Within one second the generators decide the order, whatever their clocks say.
        boolean clocksMatter =
                overtaker == null || (overtaker.seconds() > id.seconds() && overtaker.generator() != id.generator());
        if (clocksMatter && offset(id) < 0) {
            return Cause.SLOW_CLOCK;
        }
        if (judged.late() == Judged.Late.POSSIBLE) {
            return Cause.CONCURRENT;
        }
        if (clocksMatter && overtaker != null && offset(overtaker) > 0) {
            return Cause.FAST_CLOCK;
        }
        return judged.transaction() ? Cause.TRANSACTION : Cause.OVERTAKEN;
    }

    private double offset(Oid id) {
        return wrongClocks.isEmpty() ? 0 : wrongClocks.getOrDefault(Oid.generatorHex(id.generator()), 0.0);
    }
}
