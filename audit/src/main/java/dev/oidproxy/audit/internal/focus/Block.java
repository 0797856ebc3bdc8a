package dev.oidproxy.audit.internal.focus;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Run;
import dev.oidproxy.objectid.Oid;
import java.util.List;

/** The range of arrival times, and of the seconds in the ids, of the plain writes among some adjacent lines. */
public final class Block {
    private long earliest = Long.MAX_VALUE;
    private long latest = Long.MIN_VALUE;
    private long lowestSecond = Long.MAX_VALUE;
    private long highestSecond = Long.MIN_VALUE;

    public void add(Event.Write write) {
        earliest = Math.min(earliest, write.time());
        latest = Math.max(latest, write.time());
        List<Run> runs = write.runs();
        for (int i = 0; i < runs.size(); i++) {
            Oid first = runs.get(i).first();
            if (first != null) {
                lowestSecond = Math.min(lowestSecond, first.seconds());
                highestSecond = Math.max(highestSecond, first.seconds());
            }
        }
    }

    public boolean isEmpty() {
        return earliest > latest;
    }

    public long earliest() {
        return earliest;
    }

    public long latest() {
        return latest;
    }

    public long lowestSecond() {
        return lowestSecond;
    }

    public long highestSecond() {
        return highestSecond;
    }
}
