package dev.oidproxy.sources.internal.live;

import com.mongodb.MongoException;
import com.mongodb.MongoServerException;
import com.mongodb.client.MongoClient;
import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.internal.pipeline.Coverage;
import dev.oidproxy.audit.internal.pipeline.Coverage.Kind;
import dev.oidproxy.audit.internal.pipeline.Pipeline;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.sources.internal.DriverFailures;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One reading of a deployment: it chooses the way, and says what that covered. */
final class Reading {
    private final LiveSource source;
    private final Selection selection;
    private final MongoClient client;
    private final Servers servers;
    private final Namespaces namespaces;
    private final Pipeline pipeline;
    private final Inserts inserts;

    /** Why each better way was not taken. */
    private final Set<String> reasons = new LinkedHashSet<>();

    private boolean refused;

    Reading(LiveSource source, MongoClient client, Pipeline pipeline) {
        this.source = source;
        this.client = client;
        this.pipeline = pipeline;
        selection = source.selection();
        servers = Servers.of(client);
        namespaces = Namespaces.of(source.uri(), selection);
        String name = source.uri().toString();
        inserts = new Inserts(pipeline, name, namespaces, selection, servers::hasGenerator);
        servers.members().forEach(member -> pipeline.entry(new Entry(name, member)));
    }

    Coverage best() throws IOException {
        Coverage coverage = choose();
        if (!selection.namespaces().isEmpty()) {
            nameCollections();
        }
        return coverage;
    }

    /** So that a pattern whose collections had no insert is not taken for a mistyped one. */
    private void nameCollections() {
        try {
            Retries.get(() -> namespaces.collections(client)).forEach(ns -> pipeline.exists(ns.getFullName()));
        } catch (MongoException e) {
            if (!DriverFailures.isRefusal(e)) {
                throw e;
            }
        }
    }

    private Coverage choose() throws IOException {
        Kind wanted = source.wanted();
        for (Kind kind : List.of(Kind.OPLOG, Kind.CHANGE_STREAM)) {
            History history = wanted == null || wanted == kind ? open(kind) : null;
            if (history != null) {
                return wanted == null ? readOrScan(kind, history) : read(kind, history);
            }
        }
        if (wanted != null && wanted != Kind.SCAN) {
            throw new IOException(source.uri() + ": " + wanted.phrase() + " cannot be read, since "
                    + String.join(", and ", reasons) + "; leave out --source to use what can");
        }
        return scan();
    }

    private @Nullable History open(Kind kind) {
        try {
            if (servers.shape() == Servers.Shape.STANDALONE) {
                throw new Unavailable("a standalone server keeps no history");
            } else if (kind == Kind.CHANGE_STREAM) {
                return new ChangeStreams(client, servers, namespaces, selection);
            } else if (servers.shape() == Servers.Shape.MONGOS) {
                throw new Unavailable("a mongos has no oplog");
            }
            return new Oplog(client, servers, namespaces, selection);
        } catch (Unavailable e) {
            reasons.add(String.valueOf(e.getMessage()));
        } catch (MongoServerException e) {
            if (Retries.mayPass(e)) {
                throw e;
            }
            refused |= DriverFailures.isRefusal(e);
            reasons.add(reason(kind, e));
        }
        return null;
    }

    private static String reason(Kind kind, MongoException failure) {
        if (!DriverFailures.isRefusal(failure)) {
            return "the server refused " + kind.phrase() + " with error " + failure.getCode();
        }
        return kind == Kind.OPLOG ? "the user may not read local.oplog.rs" : "the user may not open a change stream";
    }

    private Coverage readOrScan(Kind kind, History history) throws IOException {
        Instant begins = history.rolledOffBefore();
        Instant asked = selection.from() == null ? selection.to() : selection.from();
        if (begins != null && asked != null && asked.isBefore(begins)) {
            reasons.add("the history before " + Stamps.text(begins) + " has rolled off (--source "
                    + (kind == Kind.OPLOG ? "oplog" : "change-stream") + " reads the rest)");
            return scan();
        }
        Coverage read = read(kind, history);
        if (!inserts.isEmpty() || selection.from() != null) {
            return read;
        }
        // Whatever the collections hold is older than the history.
        reasons.add(kind.phrase() + " has no such insert"
                + (read.from() == null ? "" : " since it begins at " + Stamps.text(read.from())));
        try {
            Coverage scanned = scan();
            return inserts.isEmpty() ? read : scanned;
        } catch (MongoException e) {
            if (DriverFailures.isRefusal(e)) {
                return read;
            }
            throw e;
        }
    }

    private Coverage read(Kind kind, History history) {
        History.Extent extent = history.read(inserts, source.progress());
        List<String> notes = new ArrayList<>();
        notes.add("A database records no reads, applications or failed writes, so only a reader's copy can show what it"
                + " really lost.");
        Instant begins = history.rolledOffBefore();
        if (begins != null && (selection.from() == null || selection.from().isBefore(begins))) {
            notes.add("The history before " + Stamps.text(begins) + " has rolled off. --source scan reads older"
                    + " documents, without their times.");
        }
        notes.addAll(extent.blindSpots());
        if (servers.shape() == Servers.Shape.MONGOS) {
            notes.add(
                    "Each shard times its writes by its own clock, and a reader may meet the shards in another order.");
        }
        Instant to = selection.to() != null && selection.to().isBefore(extent.to()) ? selection.to() : extent.to();
        Instant from = extent.from();
        if (selection.from() != null && (from == null || from.isBefore(selection.from()))) {
            from = selection.from();
        }
        return coverage(kind, from != null && from.isAfter(to) ? to : from, to, notes);
    }

    private Coverage scan() throws IOException {
        if (refused && namespaces.spelledDatabases().isEmpty()) {
            if (Retries.get(() -> namespaces.databases(client)).isEmpty()) {
                throw new IOException(
                        source.uri() + ": the user may read no such database; grant the role read on one");
            }
        }
        List<String> notes = new Scan(client, servers, namespaces, selection, source.progress()).read(inserts);
        return coverage(Kind.SCAN, selection.from(), selection.to(), notes);
    }

    private Coverage coverage(Kind kind, @Nullable Instant from, @Nullable Instant to, List<String> own) {
        List<String> notes = new ArrayList<>(own);
        if (!reasons.isEmpty()) {
            notes.add("It was read through " + kind.phrase() + " because " + String.join(", and ", reasons) + ".");
        }
        namespaces.narrowing().ifPresent(notes::add);
        if (servers.shape() == Servers.Shape.SHARD) {
            notes.add("This is one shard. Name a mongos to see how the inserts of all shards mix.");
        }
        notes.add(servers.unknownOrigins());
        return new Coverage(kind, source.uri().toString(), from, to, List.copyOf(notes));
    }
}
