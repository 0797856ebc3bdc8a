package dev.oidproxy.lab.server;

import static dev.oidproxy.lab.wire.Documents.json;

import java.util.ArrayList;
import java.util.List;

/** Two mongos in front of two shards. Each shard, like the config server, is a replica set of one. */
public final class ShardedCluster implements Deployment {
    private static final int ROUTERS = 2;

    private final Workspace workspace = Workspace.create();
    private final ServerOptions options;
    private final ReplicaSet config;
    private final List<ReplicaSet> shards;
    private final List<ServerProcess> routers = new ArrayList<>();
    private final List<String> routerArguments = new ArrayList<>();

    private ShardedCluster(ServerOptions options) {
        this.options = options;
        config = new ReplicaSet("config", options, role("--configsvr"));
        shards = List.of(
                new ReplicaSet("shard0", options, role("--shardsvr")),
                new ReplicaSet("shard1", options, role("--shardsvr")));
    }

    /** A change stream moves on only as fast as the idlest server writes, which by default is every 10 seconds. */
    private static List<String> role(String flag) {
        return List.of(flag, "--setParameter", "periodicNoopIntervalSecs=1");
    }

    public static ShardedCluster start(ServerOptions options) {
        ShardedCluster cluster = new ShardedCluster(options);
        return Startup.orClose(cluster, cluster::close, cluster::assemble);
    }

    private void assemble() {
        config.launch();
        shards.forEach(ReplicaSet::launch);
        config.initiate(List.of("{}"));
        shards.forEach(shard -> shard.initiate(List.of("{}")));
        // A mongos that finds no config primary waits seconds before it looks again.
        config.primary();

        routerArguments.addAll(List.of("--configdb", config.seedList()));
        routerArguments.addAll(ReplicaSet.keyFileArguments(options, workspace));
        for (int i = 0; i < ROUTERS; i++) {
            routers.add(ServerProcess.launchMongos(options, routerArguments));
        }
        routers.forEach(ServerProcess::awaitFirstStart);
        routers.get(0).createRootUser();
        for (ReplicaSet shard : shards) {
            shard.primary();
            routers.get(0).run(json("{addShard: '%s'}", shard.seedList()));
        }
    }

    /** A further mongos, which is not among {@link #routers} and is the caller's to close. */
    public ServerProcess startRouter(String... more) {
        List<String> arguments = new ArrayList<>(routerArguments);
        arguments.addAll(List.of(more));
        ServerProcess router = ServerProcess.launchMongos(options, arguments);
        return Startup.orClose(router, router::close, router::awaitFirstStart);
    }

    public List<ServerProcess> routers() {
        return List.copyOf(routers);
    }

    /** Spreads a new collection over both shards by the hash of {@code _id}. */
    public void shardByHashedId(String database, String collection) {
        routers.get(0).run(json("{enableSharding: '%s'}", database));
        routers.get(0).run(json("{shardCollection: '%s.%s', key: {_id: 'hashed'}}", database, collection));
    }

    @Override
    public List<String> addresses() {
        return routers.stream().map(ServerProcess::address).toList();
    }

    @Override
    public ServerOptions options() {
        return options;
    }

    @Override
    public void close() {
        routers.forEach(ServerProcess::close);
        shards.forEach(ReplicaSet::close);
        config.close();
        workspace.close();
    }
}
