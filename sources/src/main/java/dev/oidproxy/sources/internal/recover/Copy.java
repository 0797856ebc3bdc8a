package dev.oidproxy.sources.internal.recover;

import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Source;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.sources.internal.DatabaseUri;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** What is meant to hold the same documents as a source: another deployment or collection, or a file. */
public final class Copy implements Closeable {
    final HeldIds ids;

    private final String name;
    private final @Nullable String ns;
    private final @Nullable String database;
    private final Set<String> namespaces;

    private Copy(HeldIds ids, String name, @Nullable String ns, @Nullable String database) throws IOException {
        this.ids = ids;
        this.name = name;
        this.ns = ns;
        this.database = database;
        this.namespaces = ids.namespaces();
        if (ns != null && !namespaces.contains(ns)) {
            throw new Refusal(
                    namespaces.contains(Arrival.NO_NAMESPACE)
                            ? name + " names no collections; leave out --copy-ns"
                            : "the copy, " + name + ", has no collection " + ns + "; check --copy-ns");
        }
    }

    /** @param ns the copy's name for the collection; null if it is the source's */
    public static Copy inFile(Source file, String name, @Nullable String ns) throws IOException {
        FileIds ids = new FileIds();
        return open(ids, () -> new Copy(ids.read(file), name, ns, null));
    }

    /** @param ns as for {@link #inFile}; without it, a database in the string's path is where the copy is sought first */
    public static Copy inDatabase(DatabaseUri uri, @Nullable String ns) throws IOException {
        Database ids = new Database(uri, new Selection(List.of(ns == null ? "*" : ns), List.of(), null, null));
        return open(ids, () -> new Copy(ids, uri.toString(), ns, uri.database()));
    }

    private static Copy open(HeldIds ids, IOSupplier<Copy> copy) throws IOException {
        try {
            return copy.get();
        } catch (IOException | RuntimeException e) {
            ids.close();
            throw e;
        }
    }

    /**
     * The copy's name for each of these namespaces that it has.
     *
     * @param home where they are, if that is known
     */
    SortedMap<String, String> pair(Set<String> sources, @Nullable Database home) {
        SortedMap<String, String> pairs = new TreeMap<>();
        boolean unnamed = namespaces.contains(Arrival.NO_NAMESPACE);
        boolean single = ids instanceof FileIds && namespaces.size() == 1 && sources.size() == 1;
        if (ns != null || unnamed || single) {
            if (sources.size() > 1) {
                throw new Refusal("the copy is of one collection, but the source has " + Refusal.names(sources)
                        + "; name one with --ns");
            }
            pairs.put(
                    sources.iterator().next(),
                    ns != null ? ns : namespaces.iterator().next());
        } else {
            sources.forEach(source -> namesake(source).ifPresent(found -> pairs.put(source, found)));
        }
        // A collection that is compared with itself lacks nothing, which would pass for an all-clear.
        if (home != null && ids instanceof Database other && other.overlaps(home)) {
            boolean changed = pairs.entrySet().removeIf(pair -> pair.getKey().equals(pair.getValue()));
            if (changed && pairs.isEmpty()) {
                throw new Refusal("--copy names the source itself; give the copy's collection with --copy-ns");
            }
        }
        if (pairs.isEmpty()) {
            throw new Refusal(
                    sources.contains(Arrival.NO_NAMESPACE)
                            ? "the list of ids names no collection; name the copy's with --copy-ns"
                            : "the copy, " + name + ", has no collection named " + Refusal.names(sources)
                                    + "; give its name there with --copy-ns");
        }
        return pairs;
    }

    private Optional<String> namesake(String source) {
        String moved = database == null ? source : database + "." + source.substring(source.indexOf('.') + 1);
        return Stream.of(moved, source).filter(namespaces::contains).findFirst();
    }

    @Override
    public void close() throws IOException {
        ids.close();
    }
}
