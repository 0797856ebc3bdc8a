package dev.oidproxy.sources.internal.verify;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.Times;
import dev.oidproxy.audit.log.Damage;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Sentences on what a log lacks. */
final class LogFaults {
    private static final int MOST = 20;

    private final Set<String> sentences = new LinkedHashSet<>();
    private long further;
    private long unread;

    /** Whether writes may be missing from it at times that are not known. */
    private boolean leaky;

    void add(Event event) {
        if (event instanceof Event.Start start) {
            start.scope().ifPresent(this::add);
        } else if (event instanceof Event.Unread) {
            unread++;
            leaky = true;
        } else if (event instanceof Event.Gap gap) {
            add("The log could not be written from "
                    + Times.period(Micros.instant(gap.from()), Micros.instant(gap.time())) + " UTC, and lacks "
                    + Words.count(gap.documents(), "document") + ".");
        }
    }

    void add(Damage damage) {
        add((damage.isFault() ? "The log is not whole: " : "The log is shortened: ") + damage.detail() + ".");
        leaky |= switch (damage.kind()) {
            case RETENTION, MISSING_FILES, UNCLEAN_STOP -> false;
            default -> true;
        };
    }

    void add(String sentence) {
        if (sentences.size() < MOST) {
            sentences.add(sentence);
        } else if (!sentences.contains(sentence)) {
            further++;
        }
    }

    List<String> sentences(boolean anyUnlogged) {
        List<String> all = new ArrayList<>(sentences);
        if (further > 0) {
            all.add("The log has " + Words.count(further, "further fault") + ", which report lists.");
        }
        if (unread > 0) {
            all.add("A proxy could not read " + Words.count(unread, "message") + " that may have inserted documents.");
        }
        if (leaky && anyUnlogged) {
            all.add("Since the log lacks records, an unlogged document may have passed a proxy after all.");
        }
        return all;
    }
}
