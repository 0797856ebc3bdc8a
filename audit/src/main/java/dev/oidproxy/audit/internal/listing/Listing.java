package dev.oidproxy.audit.internal.listing;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where the documents that a command has picked go: into rows, or to be fetched. */
public interface Listing extends Closeable {
    /** For a report, which only counts them. */
    Listing NOWHERE = new Listing() {
        @Override
        public void add(Inserted documents, @Nullable Object... further) {}

        @Override
        public void finish() {}
    };

    /** @param further a value for each further column of a row: text, a whole number or null */
    void add(Inserted documents, @Nullable Object... further);

    /**
     * For rows whose further columns begin with a certainty, {@code count}, {@code from} and {@code to}. In those, ids
     * that are not known share one row, which has their number and their range.
     */
    default void addRanged(Inserted documents, boolean certain, @Nullable Object... rest) {
        Inserted.Range range = documents.hasKnownIds() ? null : documents.range();
        List<@Nullable Object> further = new ArrayList<>();
        further.add(certain ? "certain" : "possible");
        further.add(range == null ? 1 : documents.run().count());
        further.add(range == null ? null : range.low().toString());
        further.add(range == null ? null : range.high().toString());
        further.addAll(Arrays.asList(rest));
        add(documents, further.toArray());
    }

    /** Not called after a failure, which would print a header above no result. */
    void finish() throws IOException;

    @Override
    default void close() throws IOException {}
}
