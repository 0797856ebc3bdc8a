package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Run;
import java.util.List;

/** What a gap would have to say of some records. */
final class Tally {
    private long records;
    private long documents;
    private long earliest = Long.MAX_VALUE;

    long records() {
        return records;
    }

    void add(Event event) {
        records++;
        reachBack(event.time());
        if (event instanceof Event.Write write) {
            List<Run> runs = write.runs();
            for (int i = 0; i < runs.size(); i++) {
                documents += runs.get(i).count();
            }
        }
    }

    void reachBack(long time) {
        earliest = Math.min(earliest, time);
    }

    void moveTo(Tally other) {
        other.records += records;
        other.documents += documents;
        other.reachBack(earliest);
        clear();
    }

    void clear() {
        records = 0;
        documents = 0;
        earliest = Long.MAX_VALUE;
    }

    Event.Gap gapUntil(long time) {
        return new Event.Gap(time, earliest, records, documents);
    }
}
