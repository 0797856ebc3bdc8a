package dev.oidproxy.audit.report;

import com.fasterxml.jackson.annotation.JsonFormat;
import dev.oidproxy.objectid.Oid;

/**
 * One id on a chart.
 *
 * @param place how many ids had arrived before it in its namespace, or {@link #NO_PLACE}
 * @param late whether any id of its run was late
 */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
record Point(long place, long millis, Oid id, String generator, String ns, boolean late) {
    /** That of an id with no usable time. */
    static final long NO_PLACE = -1;

    /** Consecutive ids that arrived together, of which few or none will become points. */
    record Stretch(long place, long time, Oid first, int count, String generator, String ns, boolean late) {
        Point point(int index) {
            return new Point(
                    place == NO_PLACE ? NO_PLACE : place + index, time / 1000, first.plus(index), generator, ns, late);
        }

        Point last() {
            return point(count - 1);
        }
    }
}
