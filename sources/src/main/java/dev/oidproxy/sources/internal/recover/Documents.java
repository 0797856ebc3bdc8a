package dev.oidproxy.sources.internal.recover;

import static dev.oidproxy.sources.internal.recover.Database.ID;
import static dev.oidproxy.sources.internal.recover.Database.toDriver;

import com.mongodb.client.MongoCursor;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Sorts;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.listing.Caveats;
import dev.oidproxy.audit.internal.listing.Inserted;
import dev.oidproxy.audit.internal.listing.Listing;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.DatabaseUri;
import dev.oidproxy.sources.internal.Spool;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.bson.RawBsonDocument;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/**
 * Fetches the documents that were picked, and prints each once, in {@code _id} order. Nothing is printed until all are
 * picked, since mongoimport would put those of several collections into one.
 */
public final class Documents implements Listing {
    /** Of ids and ranges in one query. */
    private static final int BATCH = 1000;

    private final DatabaseUri uri;
    private final Selection selection;
    private final ExtendedJson out;
    private final Caveats caveats;
    private final Spool<Judged> picked = new Spool<>(Comparator.comparing(Judged::low), Codecs.judged());
    private final Set<String> namespaces = new TreeSet<>();

    private final Map<Oid, Outcome> ids = new HashMap<>();
    private final List<Inserted.Range> ranges = new ArrayList<>();

    private long withoutObjectId;
    private long printed;
    private long printedFromRanges;
    private long deleted;
    private long unconfirmed;
    private boolean hadRanges;

    public Documents(DatabaseUri uri, Selection selection, PrintWriter out, Caveats caveats) {
        this.uri = uri;
        this.selection = selection;
        this.out = new ExtendedJson(out);
        this.caveats = caveats;
    }

    @Override
    public void add(Inserted documents, @Nullable Object... further) {
        if (namespaces.add(documents.ns()) && namespaces.size() > 1) {
            throw new Refusal("--documents prints one collection, as mongoimport reads one, but documents of "
                    + String.join(" and ", namespaces) + " are selected; name one with --ns");
        }
        if (documents.range() == null) {
            withoutObjectId += documents.run().count();
        } else if (documents.hasKnownIds()) {
            for (int i = 0; i < documents.run().count(); i++) {
                picked.add(Judged.unasked(documents.only(documents.range().low().plus(i))));
            }
        } else {
            picked.add(Judged.unasked(documents));
        }
    }

    @Override
    public void finish() throws IOException {
        if (namespaces.isEmpty()) {
            caveats.note("There is no document to print.");
            return;
        }
        try (Database database = new Database(uri, selection)) {
            String ns = database.collection(namespaces.iterator().next());
            fetchAll(database, ns);
            sumUp(ns);
        }
    }

    private void fetchAll(Database database, String ns) throws IOException {
        Oid previous = null;
        for (Judged next = picked.poll(); next != null; next = picked.poll()) {
            // Cut only between different ids, so that none is asked for twice.
            if (ids.size() + ranges.size() >= BATCH && !next.low().equals(previous)) {
                fetch(database, ns, next.low());
            }
            previous = next.low();
            if (next.documents().hasKnownIds()) {
                ids.merge(
                        next.low(),
                        next.documents().run().outcome(),
                        (one, other) -> one == Outcome.STORED ? one : other);
            } else {
                addRange(next.low(), next.high());
            }
        }
        fetch(database, ns, null);
    }

    private void addRange(Oid low, Oid high) {
        hadRanges = true;
        Inserted.Range last = ranges.isEmpty() ? null : ranges.get(ranges.size() - 1);
        if (last == null || last.high().isBelow(low)) {
            ranges.add(new Inserted.Range(low, high));
        } else if (last.high().isBelow(high)) {
            ranges.set(ranges.size() - 1, new Inserted.Range(last.low(), high));
        }
    }

    /** What a range has from {@code end} on is left for the next query. */
    private void fetch(Database database, String ns, @Nullable Oid end) throws IOException {
        List<Bson> any = new ArrayList<>();
        any.add(Filters.in(ID, ids.keySet().stream().map(Database::toDriver).toList()));
        Inserted.Range rest = null;
        for (Inserted.Range range : ranges) {
            Bson below = Filters.lte(ID, toDriver(range.high()));
            if (end != null && !range.high().isBelow(end)) {
                below = Filters.lt(ID, toDriver(end));
                rest = new Inserted.Range(end, range.high());
            }
            any.add(Filters.and(Filters.gte(ID, toDriver(range.low())), below));
        }
        ranges.clear();
        if (rest != null) {
            ranges.add(rest);
        }
        database.with(ns, collection -> {
            try (MongoCursor<RawBsonDocument> found =
                    collection.find(Filters.or(any)).sort(Sorts.ascending(ID)).cursor()) {
                found.forEachRemaining(this::print);
            }
            return printed;
        });
        long stored = ids.values().stream().filter(Outcome.STORED::equals).count();
        deleted += stored;
        unconfirmed += ids.size() - stored;
        ids.clear();
    }

    private void print(RawBsonDocument document) {
        printed++;
        printedFromRanges += ids.remove(Database.idOf(document)) == null ? 1 : 0;
        out.write(document);
    }

    private void sumUp(String ns) {
        caveats.note("Printed " + Words.count(printed, "document") + " of " + ns + "; " + Words.number(deleted)
                + " deleted since"
                + (unconfirmed == 0 ? "." : ", and " + Words.number(unconfirmed) + " not there and never confirmed."));
        if (hadRanges) {
            caveats.note("Of ids that the server made the log knows only a range, so all that lies in those ranges was"
                    + " printed (" + Words.count(printedFromRanges, "document")
                    + "), and deletions there are not counted.");
        }
        if (withoutObjectId > 0) {
            caveats.warn("left out " + Words.count(withoutObjectId, "document") + " whose _id is no ObjectId");
        }
        out.inexact().ifPresent(caveats::warn);
    }

    @Override
    public void close() throws IOException {
        picked.close();
    }
}
