package dev.oidproxy.sources.internal.verify;

import com.mongodb.MongoException;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.DatabaseUri;
import dev.oidproxy.sources.internal.DriverFailures;
import dev.oidproxy.sources.internal.live.Namespaces;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Whether a database has a document now.
 *
 * @param searched the namespaces that were asked, of which {@code foundIn} have it
 * @param caveats a sentence for those that could not be asked
 */
public record Presence(String database, List<String> foundIn, List<String> searched, List<String> caveats) {
    /**
     * Looks where the id was written. If it is not there, it looks in every other collection, as after a rename.
     *
     * @param namespaces where it was written; empty if that is not known
     */
    public static Presence lookUp(DatabaseUri uri, Oid id, Collection<String> namespaces) throws IOException {
        return uri.use(client -> {
            Catalog catalog = new Catalog(client, Namespaces.of(uri, Selection.ALL));
            Unchecked unchecked = new Unchecked();
            List<String> found = new ArrayList<>();
            List<String> searched = new ArrayList<>();
            Set<String> others = new TreeSet<>(catalog.collections());
            others.removeAll(namespaces);
            for (Set<String> round : List.of(new TreeSet<>(namespaces), others)) {
                for (String ns : found.isEmpty() ? round : Set.<String>of()) {
                    try {
                        if (catalog.kindOf(ns) == Catalog.Kind.WITHOUT_INDEX) {
                            unchecked.withoutIndex(ns);
                            continue;
                        }
                        new CollectionIds(client, ns).scan(id, id, same -> found.add(ns));
                        searched.add(ns);
                    } catch (MongoException e) {
                        if (!DriverFailures.isRefusal(e)) {
                            throw e;
                        }
                        unchecked.refused(ns);
                    }
                }
            }
            // That it is nowhere else says nothing of the place where it should be.
            if (found.isEmpty() && !namespaces.isEmpty() && namespaces.stream().allMatch(unchecked::has)) {
                throw new IOException(uri + ": " + unchecked.whyNothing());
            }
            return new Presence(uri.toString(), List.copyOf(found), List.copyOf(searched), unchecked.sentences());
        });
    }

    public boolean present() {
        return !foundIn.isEmpty();
    }

    public String sentence() {
        if (present()) {
            return "It is in " + Unchecked.names(foundIn) + " now.";
        }
        String where = searched.size() == 1 ? searched.get(0) : "any of " + Words.count(searched.size(), "collection");
        return String.join(" ", "It is not in " + where + " of " + database + " now.", String.join(" ", caveats))
                .strip();
    }
}
