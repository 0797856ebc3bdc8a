package dev.oidproxy.lab.compare;

import static dev.oidproxy.lab.wire.Documents.json;

import com.mongodb.MongoException;
import com.mongodb.ServerAddress;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.lab.compare.Result.Difference;
import dev.oidproxy.lab.compare.Result.Verdict;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.bson.BSONException;
import org.bson.BsonDocument;
import org.bson.types.ObjectId;

/** Runs scenarios directly and through a proxy, each way in a scratch database that goes when this is closed. */
public final class Comparison implements AutoCloseable {
    public static final String SCRATCH_PREFIX = "oidproxy_compare_";

    private final Route direct;
    private final Route proxy;
    private final Scratch scratch;
    private final Origins origins = new Origins();

    /** Where each id from the proxy was first found. It holds no more than the scenarios have inserted. */
    private final Map<ObjectId, String> proxyIds = new HashMap<>();

    /** Reads back what was stored, so that a proxy cannot hide on the way out what it changed on the way in. */
    private final RawConnection inspector;

    private final ServerInfo server;
    private final Set<String> shards = new HashSet<>();
    private int runs;

    private Comparison(Route direct, Route proxy, RawConnection inspector, ServerInfo server) {
        this.direct = direct;
        this.proxy = proxy;
        this.inspector = inspector;
        this.server = server;
        scratch = new Scratch(direct.driver());
    }

    public static Comparison open(Endpoint directEndpoint, Endpoint proxyEndpoint) throws IOException {
        // The two names have the same length, so that messages have the same size both ways.
        String stem = SCRATCH_PREFIX + UUID.randomUUID().toString().substring(0, 8);
        List<AutoCloseable> opened = new ArrayList<>();
        try {
            Route direct = Route.open("--direct", directEndpoint, stem + "_d");
            opened.add(direct);
            Route proxy = Route.open("--proxy", proxyEndpoint, stem + "_p");
            opened.add(proxy);
            RawConnection inspector = logIn("--direct", direct);
            opened.add(inspector);
            Comparison comparison = new Comparison(direct, proxy, inspector, direct.describe(inspector));
            opened.add(0, comparison.scratch);
            comparison.scratch.use(comparison::claimScratch);
            return comparison;
        } catch (IOException | RuntimeException e) {
            for (AutoCloseable resource : opened) {
                try {
                    resource.close();
                } catch (Exception alsoFailed) {
                    e.addSuppressed(alsoFailed);
                }
            }
            throw e;
        }
    }

    private static RawConnection logIn(String flag, Route route) throws CompareException {
        try {
            return route.connect();
        } catch (IOException e) {
            throw new CompareException(
                    "Cannot log in through " + flag + " (" + reason(e) + "). Check its user, password and authSource.",
                    e);
        }
    }

    private boolean claimScratch() throws IOException {
        boolean sameDeployment;
        try (RawConnection throughProxy = logIn("--proxy", proxy)) {
            String flag = "--direct";
            try {
                for (Route route : List.of(direct, proxy)) {
                    scratch.claim(inspector, route.database());
                    origins.learn(inspector, route.database());
                    learnShard(route.database());
                }
                flag = "--proxy";
                sameDeployment = !Cursors.readAll(throughProxy, proxy.database(), json("{find: 'oidproxy_origins'}"))
                        .isEmpty();
            } catch (IOException e) {
                throw new CompareException(
                        "Cannot use a scratch database through " + flag + " (" + reason(e) + "). Give it a user who"
                                + " may write to and drop databases named " + SCRATCH_PREFIX + "*, as the roles"
                                + " readWriteAnyDatabase and dbAdminAnyDatabase allow.",
                        e);
            }
        }
        if (!sameDeployment) {
            throw new CompareException("--direct and --proxy lead to different deployments: what is written through"
                    + " one is not found through the other. Give --direct the proxy's upstream.");
        }
        origins.learn(proxy.hello());
        return true;
    }

    private void learnShard(String database) throws IOException {
        if (server.topology() == ServerInfo.Topology.SHARDED_CLUSTER) {
            inspector
                    .require(database, json("{explain: {find: 'oidproxy_origins'}, verbosity: 'queryPlanner'}"))
                    .getDocument("queryPlanner")
                    .getDocument("winningPlan")
                    .getArray("shards")
                    .forEach(shard ->
                            shards.add(shard.asDocument().getString("shardName").getValue()));
        }
    }

    public ServerInfo server() {
        return server;
    }

    /** Says so if a driver that is given the proxy's connection string would reach the servers themselves. */
    Optional<String> bypassWarning() {
        Set<ServerAddress> servers = new HashSet<>(direct.endpoint().seeds());
        servers.addAll(direct.members());
        List<String> reached = proxy.reach().stream()
                .filter(servers::contains)
                .map(ServerAddress::toString)
                .toList();
        return reached.isEmpty()
                ? Optional.empty()
                : Optional.of("--proxy does not keep a driver on the proxy: it leads to the servers themselves ("
                        + String.join(", ", reached) + "), so applications will go round the proxy. A proxy for a"
                        + " replica set must put its own addresses into hello replies.");
    }

    public Result run(Scenario scenario) throws IOException {
        Optional<String> obstacle = scenario.obstacle(server);
        if (obstacle.isPresent()) {
            return Result.skipped(scenario, obstacle.get());
        }
        return scratch.use(() -> {
            String collection = "oidproxy_" + ++runs;
            try (Trial first = trial(direct, collection);
                    Trial second = trial(proxy, collection)) {
                scenario.run(first);
                try {
                    scenario.run(second);
                } catch (IOException | MongoException | BSONException | IllegalArgumentException e) {
                    second.note("failure", reason(e));
                }
                return judge(scenario, first, second);
            } catch (Trial.Refused e) {
                return Result.skipped(scenario, reason(e));
            } catch (IOException | MongoException e) {
                throw new CompareException(
                        "The server failed without the proxy, in '" + scenario.name() + "' (" + reason(e)
                                + "). Run again once it is steady.",
                        e);
            }
        });
    }

    private Trial trial(Route route, String collection) {
        return new Trial(route, inspector, collection, new Masks(route.database(), direct.serverMillis(), shards));
    }

    private Result judge(Scenario scenario, Trial first, Trial second) throws IOException {
        // A time-series collection keeps columns, and gives fields and series back in an order of its own.
        BsonDocument sort = first.readback().timeSeriesOrder(inspector);
        Result.Way directly = readBack(first, sort);
        Result.Way proxied = readBack(second, sort);
        List<Difference> differences = first.transcript().differences(second.transcript(), sort.isEmpty());
        if (!differences.isEmpty()) {
            return new Result(scenario.name(), Verdict.DIFFERENT, List.of(), directly, proxied, differences);
        }
        List<String> notes = new ArrayList<>(first.transcript().exceptionsMet(second.transcript()));
        if (!directly.origins().equals(proxied.origins())) {
            notes.add(0, "who made the id");
        }
        Verdict verdict = notes.isEmpty() ? Verdict.SAME : Verdict.EXPECTED;
        return new Result(scenario.name(), verdict, notes, directly, proxied, List.of());
    }

    private Result.Way readBack(Trial trial, BsonDocument sort) throws IOException {
        Readback query = trial.readback();
        String collection = query.collection();
        Set<Origin> found = EnumSet.noneOf(Origin.class);
        int number = 0;
        for (BsonDocument document : query.documents(inspector, sort)) {
            String label = "stored document " + ++number;
            trial.transcript().addDocument(label, document);
            Origin origin = origins.of(document, trial.masks());
            found.add(origin);
            if (origin == Origin.PROXY && trial.database().equals(proxy.database())) {
                String earlier =
                        proxyIds.putIfAbsent(document.getObjectId("_id").getValue(), collection);
                if (earlier != null && !earlier.equals(collection)) {
                    trial.note(label + ": _id was used before", "in collection " + earlier);
                }
            }
        }
        return new Result.Way(found, trial.transcript().codes());
    }

    /** Latency and throughput both ways. */
    Speed measure() throws IOException {
        return Speed.measure(direct, proxy, scratch);
    }

    static String reason(Exception e) {
        if (e instanceof UnknownHostException) {
            return "no such host";
        }
        return e.getMessage() == null ? e.getClass().getSimpleName() : e.getMessage();
    }

    @Override
    public void close() throws IOException {
        try (direct;
                proxy;
                inspector) {
            scratch.close();
        }
    }
}
