package dev.oidproxy.sources.internal.live;

import com.mongodb.MongoNamespace;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoDatabase;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.sources.internal.DatabaseUri;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.io.FilenameUtils;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * The collections that are asked about: those selected, else those of the connection string's database, else all. The
 * server's own are never among them. For one thread.
 */
public final class Namespaces {
    private static final Set<String> SERVERS_DATABASES = Set.of("admin", "config", "local", "$external");

    /** With those that $out, mapReduce, a rename and queryable encryption work in, and those of a fleet of proxies. */
    private static final Pattern SERVERS_COLLECTIONS = Pattern.compile(
            "system\\.|oidproxy_fleet_|enxcol_\\.|tmp\\.(agg_out|mr)\\.|tmp\\w{5}\\.(rename|convertToCapped)|\\$cmd");

    private static final int REMEMBERED = 10_000;

    private final List<String> patterns;
    private final @Nullable String implied;
    private final Map<String, Boolean> answers = new HashMap<>();

    private Namespaces(List<String> patterns, @Nullable String implied) {
        this.patterns = patterns;
        this.implied = implied;
    }

    public static Namespaces of(DatabaseUri uri, Selection selection) {
        String database = uri.database();
        return selection.namespaces().isEmpty() && database != null && !SERVERS_DATABASES.contains(database)
                ? new Namespaces(List.of(database + ".*"), database)
                : new Namespaces(selection.namespaces(), null);
    }

    static Namespaces all() {
        return new Namespaces(List.of(), null);
    }

    public boolean has(String ns) {
        Boolean answer = answers.get(ns);
        if (answer == null) {
            answer = isUsers(ns)
                    && (patterns.isEmpty()
                            || patterns.stream().anyMatch(pattern -> FilenameUtils.wildcardMatch(ns, pattern)));
            if (answers.size() < REMEMBERED) {
                answers.put(ns, answer);
            }
        }
        return answer;
    }

    /** Whether any of its collections could be among them. */
    boolean hasDatabase(String name) {
        return !SERVERS_DATABASES.contains(name)
                && (patterns.isEmpty() || patterns.stream().anyMatch(pattern -> mayBeIn(name, pattern)));
    }

    /** Those that exist and that the user has some right to, without views and time-series collections. */
    public List<MongoNamespace> collections(MongoClient client) {
        List<MongoNamespace> found = new ArrayList<>();
        for (String database : databases(client)) {
            found.addAll(collections(client, database, "collection"));
        }
        return found;
    }

    /** @param type as {@code listCollections} names it */
    List<MongoNamespace> collections(MongoClient client, String name, String type) {
        MongoDatabase database = client.getDatabase(name);
        // The driver's own listing would ask the primary, whatever the read preference.
        BsonDocument command = BsonDocument.parse("{listCollections: 1, nameOnly: true, authorizedCollections: true,"
                + " cursor: {batchSize: 2147483647}, filter: {type: '" + type + "'}}");
        BsonDocument cursor = database.runCommand(command, database.getReadPreference(), BsonDocument.class)
                .getDocument("cursor");
        List<String> names = cursor.getNumber("id").longValue() == 0
                ? names(cursor.getArray("firstBatch"))
                : database.listCollectionNames()
                        .authorizedCollections(true)
                        .filter(command.getDocument("filter"))
                        .into(new ArrayList<>());
        return names.stream()
                .filter(collection -> has(name + "." + collection))
                .sorted()
                .map(collection -> new MongoNamespace(name, collection))
                .toList();
    }

    /** Those that the patterns spell out, or else those that the user has some right to. */
    List<String> databases(MongoClient client) {
        return spelledDatabases().orElseGet(() -> {
            MongoDatabase admin = client.getDatabase("admin");
            BsonDocument command = BsonDocument.parse("{listDatabases: 1, nameOnly: true, authorizedDatabases: true}");
            BsonDocument reply = admin.runCommand(command, admin.getReadPreference(), BsonDocument.class);
            return names(reply.getArray("databases")).stream()
                    .filter(this::hasDatabase)
                    .sorted()
                    .toList();
        });
    }

    /** Empty if a pattern leaves its database open. */
    Optional<List<String>> spelledDatabases() {
        List<String> names = patterns.stream()
                .map(pattern -> pattern.split("\\.", 2)[0])
                .distinct()
                .toList();
        return names.isEmpty() || names.stream().anyMatch(name -> wildcardIn(name) >= 0)
                ? Optional.empty()
                : Optional.of(names.stream()
                        .filter(name -> isValid(name) && hasDatabase(name))
                        .toList());
    }

    /**
     * Each pattern up to its first wildcard. A server that filters by these sends less, and no pattern can keep it busy.
     */
    List<String> prefixes() {
        return patterns.stream()
                .map(pattern -> wildcardIn(pattern) < 0 ? pattern : pattern.substring(0, wildcardIn(pattern)))
                .toList();
    }

    /** Matches what begins with any of these. */
    static String regex(List<String> prefixes) {
        return prefixes.stream()
                .map(prefix -> prefix.replaceAll("\\p{Punct}", "\\\\$0"))
                .collect(Collectors.joining("|", "^(?:", ")"));
    }

    /** A sentence, if only the connection string has narrowed them. */
    public Optional<String> narrowing() {
        return Optional.ofNullable(implied)
                .map(name -> "Only the database " + name + " was read, since the connection string names it. --ns"
                        + " chooses others.");
    }

    private static boolean mayBeIn(String database, String pattern) {
        int star = pattern.indexOf('*');
        String start = star < 0 ? pattern : pattern.substring(0, star);
        String prefix = database + ".";
        int shared = Math.min(start.length(), prefix.length());
        return (star >= 0 || start.length() > prefix.length())
                && FilenameUtils.wildcardMatch(prefix.substring(0, shared), start.substring(0, shared));
    }

    private static int wildcardIn(String pattern) {
        return pattern.replace('?', '*').indexOf('*');
    }

    private static boolean isUsers(String ns) {
        int dot = ns.indexOf('.');
        return dot > 0
                && !SERVERS_DATABASES.contains(ns.substring(0, dot))
                && !SERVERS_COLLECTIONS.matcher(ns.substring(dot + 1)).lookingAt();
    }

    private static boolean isValid(String database) {
        try {
            MongoNamespace.checkDatabaseNameValidity(database);
            return true;
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    private static List<String> names(List<BsonValue> listed) {
        return listed.stream()
                .map(each -> each.asDocument().getString("name").getValue())
                .toList();
    }
}
