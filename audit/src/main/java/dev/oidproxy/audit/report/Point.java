package dev.oidproxy.audit.report;

import com.fasterxml.jackson.annotation.JsonFormat;
import dev.oidproxy.objectid.Oid;

/**
 * One id on a chart.
 *
 * @param place how many ids had arrived before it in its namespace
 */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
record Point(long place, long millis, Oid id, String generator, String ns) {

    /** Consecutive ids that arrived together, of which few or none will become points. */
    record Stretch(long place, long time, Oid first, int count, String generator, String ns) {
        Point point(int index) {
            return new Point(place + index, time / 1000, first.plus(index), generator, ns);
        }

        Point last() {
            return point(count - 1);
        }
    }
}
