package dev.oidproxy.sources.internal.verify;

import com.mongodb.MongoException;
import com.mongodb.client.MongoClient;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.DatabaseUri;
import dev.oidproxy.sources.internal.DriverFailures;
import dev.oidproxy.sources.internal.live.Namespaces;
import dev.oidproxy.sources.internal.verify.Claim.Standing;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks a log against a database. The log's ids are sorted and walked beside each collection's index. What the
 * collection has beyond them is kept, and explained when all collections have been read.
 */
public final class Verification {
    /** A document can be seen before its write is answered, and so before it is logged. */
    private static final long REPLY_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final List<Path> logs;
    private final DatabaseUri uri;
    private final Selection selection;
    private final Namespaces namespaces;
    private final InstantSource clock;
    private final DoubleConsumer progress;
    private final Unchecked unchecked = new Unchecked();
    private boolean mayLag;

    public Verification(
            List<Path> logs, DatabaseUri uri, Selection selection, InstantSource clock, DoubleConsumer progress) {
        this.logs = logs;
        this.uri = uri;
        this.selection = selection;
        this.namespaces = Namespaces.of(uri, selection);
        this.clock = clock;
        this.progress = progress;
    }

    /** @param list takes a JSON line for each difference */
    public Result run(@Nullable PrintWriter list) throws IOException {
        try (DifferenceRows rows = new DifferenceRows(list)) {
            return uri.use(client -> run(client, new Differences(rows::write)));
        }
    }

    private Result run(MongoClient client, Differences differences) throws IOException {
        // A wrong password should not show only after a long log has been read.
        Catalog catalog = new Catalog(client, namespaces);
        mayLag = client.getReadPreference().isSecondaryOk();
        long now = Micros.of(clock.instant());
        try (LoggedWrites log = new LoggedWrites(selection, now, Long.MAX_VALUE);
                Claims surplus = new Claims()) {
            log.read(logs, fraction -> progress.accept(fraction / 2));
            Window window = window(log.period);
            Set<String> names = namesToCheck(log, catalog);
            int done = 0;
            for (String ns : names) {
                double before = done++;
                DoubleConsumer part = fraction -> progress.accept((1 + (before + fraction) / names.size()) / 2);
                compare(client, catalog, log, window, differences.begin(ns), surplus, part);
            }
            differences.namespaces.removeIf(namespace -> unchecked.has(namespace.ns));
            if (differences.namespaces.isEmpty()) {
                throw new IOException(uri + ": " + unchecked.whyNothing());
            }
            if (log.period.isOpen() && !surplus.namespaces().isEmpty()) {
                return explainByLongerLog(log, surplus, differences, window);
            }
            return explain(log, surplus, differences, window);
        }
    }

    private Window window(Period period) throws IOException {
        if (period.isEmpty()) {
            throw new IOException("the log has no records, so it has no period to check");
        }
        long from = selection.from() == null ? period.first() : Math.max(period.first(), Micros.of(selection.from()));
        long to = selection.to() == null ? period.last() : Math.min(period.last(), Micros.of(selection.to()) - 1);
        if (from > to) {
            throw new IOException("the log is of " + new Window(period.first(), period.last())
                    + ", and has nothing of the time that --from and --to select");
        }
        return new Window(from, to);
    }

    private Set<String> namesToCheck(LoggedWrites log, Catalog catalog) {
        Set<String> names = new TreeSet<>(log.known.namespaces());
        names.addAll(log.unknown.namespaces());
        names.removeIf(ns -> !namespaces.has(ns));
        names.addAll(catalog.collections());
        return names;
    }

    private void compare(
            MongoClient client,
            Catalog catalog,
            LoggedWrites log,
            Window window,
            Differences.Namespace differences,
            Claims surplus,
            DoubleConsumer part) {
        String ns = differences.ns;
        try {
            Catalog.Kind kind = catalog.kindOf(ns);
            if (kind == Catalog.Kind.WITHOUT_INDEX) {
                unchecked.withoutIndex(ns);
                return;
            }
            differences.exists = kind == Catalog.Kind.COLLECTION;
            Claims.Extent byServer = log.unknown.extent(ns);
            long first = Math.max(0, Math.min(Period.second(window.from()), byServer.first));
            long last = Math.min(Oid.MAX_SECONDS, Math.max(Period.second(window.to()), byServer.last));
            new Merge(new ClaimedIds(log.known, ns), new CollectionIds(client, ns), differences, keep(log, ns, surplus))
                    .run(first, last, part);
        } catch (MongoException e) {
            if (!DriverFailures.isRefusal(e) || differences.checked > 0) {
                throw e;
            }
            unchecked.refused(ns);
        }
    }

    private static Consumer<Claim> keep(LoggedWrites log, String ns, Claims surplus) {
        Claims.Extent byServer = log.unknown.extent(ns);
        return run -> {
            surplus.add(run);
            long second = run.low().seconds();
            if (run.standing() == Standing.UNLOGGED && byServer.first <= second && second <= byServer.last) {
                log.serverGuess.found(run);
            }
        };
    }

    /** What a running proxy passed while the database was being read is only in the log's new end. */
    private Result explainByLongerLog(LoggedWrites before, Claims surplus, Differences differences, Window window)
            throws IOException {
        LockSupport.parkNanos(REPLY_NANOS);
        try (LoggedWrites log = new LoggedWrites(selection, before.period.last(), before.period.lastRecord());
                Claims left = new Claims()) {
            log.read(logs, fraction -> {});
            for (Differences.Namespace namespace : differences.namespaces) {
                sift(surplus, log, namespace.ns, left);
            }
            return explain(log, left, differences, window);
        }
    }

    private static void sift(Claims surplus, LoggedWrites log, String ns, Claims left) {
        Consumer<Claim> keep = keep(log, ns, left);
        ClaimedIds found = new ClaimedIds(surplus, ns);
        ClaimedIds logged = new ClaimedIds(log.known, ns);
        for (Oid id = found.id(); id != null; found.advance(), id = found.id()) {
            for (Oid next = logged.id(); next != null && next.isBelow(id); next = logged.id()) {
                logged.advance();
            }
            if (!id.equals(logged.id()) || logged.standing() == Standing.UNCONFIRMED) {
                keep.accept(Claim.run(ns, 0, id, 1, found.standing()));
            }
        }
    }

    private Result explain(LoggedWrites log, Claims surplus, Differences differences, Window window) {
        List<String> guessed =
                log.serverGuess.conclude(differences.total(namespace -> log.unknown.extent(namespace.ns).count));
        for (Differences.Namespace namespace : differences.namespaces) {
            new Surplus(log.unknown, log.makers, log.period, selection, namespace).explain(surplus);
        }
        List<String> notes = new ArrayList<>(Notes.of(log, differences, unchecked, guessed, mayLag));
        namespaces.narrowing().ifPresent(notes::add);
        return new Result(uri.toString(), window, differences, differences.bypasses(log.makers), notes);
    }
}
