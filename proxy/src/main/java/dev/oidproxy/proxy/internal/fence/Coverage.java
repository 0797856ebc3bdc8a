package dev.oidproxy.proxy.internal.fence;

import dev.oidproxy.audit.Text;
import dev.oidproxy.config.Settings;
import dev.oidproxy.config.internal.Wildcards;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The namespaces and applications that the settings name. A name that never matches is most likely mistyped. */
public final class Coverage {
    private static final Logger LOG = LoggerFactory.getLogger(Coverage.class);

    private volatile List<String> apps = List.of();
    private volatile Predicate<String> namespaces = name -> false;
    private volatile Predicate<String> databases = name -> false;
    private final Set<String> unmatchedPatterns = ConcurrentHashMap.newKeySet();
    private final Set<String> unmatchedApps = ConcurrentHashMap.newKeySet();

    void change(Settings.Fence settings) {
        this.apps = settings.apps();
        this.namespaces = Wildcards.anyOf(settings.namespaces());
        // A star may stand for the dot too, so nothing after the first one limits the database.
        this.databases = Wildcards.anyOf(settings.namespaces().stream()
                .map(pattern -> pattern.replaceFirst("(?s)(?<=\\*).*|\\..*", ""))
                .toList());
        unmatchedPatterns.clear();
        unmatchedApps.clear();
        unmatchedPatterns.addAll(settings.namespaces());
        unmatchedApps.addAll(apps);
    }

    /** Whether this application's reads of the namespace are to be fenced. */
    public boolean covers(String namespace, @Nullable String app) {
        if (!(apps.isEmpty() || names(app)) || !coversNamespace(namespace)) {
            return false;
        }
        if (app != null) {
            unmatchedApps.remove(app);
        }
        return true;
    }

    public boolean names(@Nullable String app) {
        return app != null && apps.contains(app);
    }

    boolean coversNamespace(String namespace) {
        return namespaces.test(namespace);
    }

    /** Whether a covered namespace can be in it, and so be a view of any of its collections. */
    boolean reachesInto(String database) {
        return databases.test(database);
    }

    /** Called once for each covered namespace. */
    void met(String namespace) {
        unmatchedPatterns.removeIf(pattern -> Wildcards.anyOf(List.of(pattern)).test(namespace));
    }

    /** Warns of each name once, however often it is called. */
    public synchronized void warnOfUnmatched() {
        unmatchedPatterns.forEach(pattern -> LOG.warn(
                "--fence {} has matched no write and no read by _id so far. Check its spelling and letter case.",
                Text.printable(pattern)));
        unmatchedApps.forEach(app -> LOG.warn(
                "--fence-app {} has not read a fenced namespace so far. Check the appName in its connection string.",
                Text.printable(app)));
        unmatchedPatterns.clear();
        unmatchedApps.clear();
    }
}
