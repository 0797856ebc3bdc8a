package dev.oidproxy.lab.server;

import static dev.oidproxy.lab.wire.Documents.json;

import com.mongodb.ServerAddress;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.codecs.BsonDocumentCodec;
import org.bson.codecs.DecoderContext;

/** A replica set that holds its elections quickly. */
public final class ReplicaSet implements Deployment {
    public static final String NAME = "rs";

    private static final String SETTINGS =
            "{electionTimeoutMillis: 3000, heartbeatIntervalMillis: 500, catchUpTimeoutMillis: 2000}";
    private static final int STEADY_ELECTION_TIMEOUT_MILLIS = 3_600_000;
    private static final int HELLO_TIMEOUT_MILLIS = 1000;

    private final Workspace workspace = Workspace.create();
    private final String name;
    private final ServerOptions options;
    private final List<String> arguments;
    private final List<ServerProcess> members = new CopyOnWriteArrayList<>();
    private int nextMemberId;

    ReplicaSet(String name, ServerOptions options, List<String> role) {
        this.name = name;
        this.options = options;
        arguments = new ArrayList<>(role);
        arguments.addAll(List.of("--replSet", name, "--oplogSize", "200"));
        // By default a transaction fails if it must wait 5 ms for a lock, which on a busy machine it may.
        arguments.addAll(List.of("--setParameter", "maxTransactionLockRequestTimeoutMillis=30000"));
        arguments.addAll(keyFileArguments(options, workspace));
    }

    public static ReplicaSet start(int size, ServerOptions options) {
        return start(Collections.nCopies(size, "{}"), options);
    }

    /**
     * Returns once the first member is primary and the others have joined.
     *
     * @param members each member's part of the configuration, such as <code>{priority: 0, tags: {dc: 'b'}}</code>
     */
    public static ReplicaSet start(List<String> members, ServerOptions options) {
        ReplicaSet set = new ReplicaSet(NAME, options, List.of());
        return Startup.orClose(set, set::close, () -> {
            members.forEach(member -> set.launch());
            set.initiate(members);
            set.primary().createRootUser();
            set.awaitSettled();
        });
    }

    /**
     * A set whose primary changes only by {@link #stepDown}. In another, a busy machine that holds up the heartbeats
     * starts an election.
     */
    public static ReplicaSet startSteady(List<String> members, ServerOptions options) {
        // Not from the start: until it has a user, a set under authentication cannot be told to hold an election.
        ReplicaSet set = start(members, options);
        return Startup.orClose(set, set::close, () -> {
            set.reconfigure(config -> config.getDocument("settings")
                    .put("electionTimeoutMillis", new BsonInt32(STEADY_ELECTION_TIMEOUT_MILLIS)));
            set.awaitSettled();
        });
    }

    /** Under authentication the servers of a cluster know each other by a shared key. */
    static List<String> keyFileArguments(ServerOptions options, Workspace workspace) {
        if (!options.auth()) {
            return List.of();
        }
        try {
            Path file = Files.writeString(workspace.directory().resolve("key"), "throwawayClusterKey");
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
            return List.of("--keyFile", file.toString());
        } catch (IOException e) {
            throw new ServerException("Cannot write the key file", e);
        }
    }

    ServerProcess launch() {
        ServerProcess member = ServerProcess.launchMongod(options, arguments);
        members.add(member);
        return member;
    }

    void initiate(List<String> settings) {
        BsonArray entries = new BsonArray();
        for (int i = 0; i < members.size(); i++) {
            members.get(i).awaitFirstStart();
            entries.add(entry(members.get(i), settings.get(i)));
        }
        BsonDocument config = json("{_id: '%s', settings: %s}", name, SETTINGS).append("members", entries);
        if (arguments.contains("--configsvr")) {
            config.append("configsvr", BsonBoolean.TRUE);
        }
        ServerProcess first = members.get(0);
        first.runAnonymously(new BsonDocument("replSetInitiate", config));
        if (members.size() > 1) {
            // Standing for election at once saves the wait for an election timeout.
            Startup.until(
                    "an election",
                    () -> findPrimary().isPresent()
                            || succeeds(() -> first.runAnonymously(json("{replSetStepUp: 1}"))));
        }
    }

    private BsonDocument entry(ServerProcess member, String settings) {
        return BsonDocument.parse(settings)
                .append("_id", new BsonInt32(nextMemberId++))
                .append("host", new BsonString(member.address()));
    }

    /** Waits until every member has joined, knows the same primary and configuration, and takes the root user's login. */
    public void awaitSettled() {
        Startup.until("the members of the replica set to agree", () -> {
            BsonDocument primary = hello(primary());
            return isTrue(primary, "ismaster") && members.stream().allMatch(member -> follows(member, primary));
        });
    }

    private boolean follows(ServerProcess member, BsonDocument primary) {
        BsonDocument hello = hello(member);
        boolean holdsData = isTrue(hello, "ismaster") || isTrue(hello, "secondary");
        return Objects.equals(hello.get("primary"), primary.get("primary"))
                && Objects.equals(hello.get("setVersion"), primary.get("setVersion"))
                && (holdsData ? succeeds(() -> member.run(json("{ping: 1}"))) : isTrue(hello, "arbiterOnly"));
    }

    public List<ServerProcess> members() {
        return List.copyOf(members);
    }

    /** Waits until there is one. */
    public ServerProcess primary() {
        List<ServerProcess> found = new ArrayList<>();
        Startup.until("a primary", () -> findPrimary().map(found::add).isPresent());
        return found.get(0);
    }

    public List<ServerProcess> secondaries() {
        return members.stream().filter(member -> says(member, "secondary")).toList();
    }

    private Optional<ServerProcess> findPrimary() {
        return members.stream().filter(member -> says(member, "ismaster")).findFirst();
    }

    private boolean says(ServerProcess member, String helloField) {
        return isTrue(hello(member), helloField);
    }

    private static boolean isTrue(BsonDocument hello, String field) {
        return hello.getBoolean(field, BsonBoolean.FALSE).getValue();
    }

    /** Empty if the member is dead, paused or very slow. */
    private BsonDocument hello(ServerProcess member) {
        Endpoint endpoint = Endpoint.of(member.anonymousUri());
        try (RawConnection connection =
                endpoint.connectAnonymously(new ServerAddress(member.address()), HELLO_TIMEOUT_MILLIS)) {
            return connection.run("admin", json("{isMaster: 1}"));
        } catch (IOException e) {
            return new BsonDocument();
        }
    }

    /** Makes the primary hand over, and returns its successor. */
    public ServerProcess stepDown() {
        ServerProcess old = primary();
        Startup.until("another member to become primary", () -> {
            Optional<ServerProcess> primary = findPrimary();
            if (primary.isEmpty()) {
                // The old primary asks a successor only once, and an election may fail.
                for (ServerProcess member : secondaries()) {
                    if (!member.equals(old) && succeeds(() -> member.run(json("{replSetStepUp: 1}")))) {
                        break;
                    }
                }
            } else if (primary.get().equals(old)) {
                succeeds(() -> old.run(json("{replSetStepDown: 600, secondaryCatchUpPeriodSecs: 10}")));
            }
            return primary.isPresent() && !primary.get().equals(old);
        });
        // It could not win its place back while the election lasted, and must be able to win the next.
        Startup.until("the old primary to be electable", () -> succeeds(() -> old.run(json("{replSetFreeze: 0}"))));
        return primary();
    }

    /** Starts one more member, and returns once it has joined. */
    public ServerProcess add(String settings) {
        ServerProcess member = launch();
        member.awaitFirstStart();
        BsonDocument entry = entry(member, settings);
        reconfigure(config -> {
            BsonArray entries = config.getArray("members");
            entries.removeIf(other -> isEntryOf(member, other.asDocument()));
            entries.add(entry);
        });
        awaitSettled();
        return member;
    }

    /** Takes a member other than the primary out of the configuration, and ends it. */
    public void remove(ServerProcess member) {
        reconfigure(config -> config.getArray("members").removeIf(entry -> isEntryOf(member, entry.asDocument())));
        members.remove(member);
        member.close();
    }

    private static boolean isEntryOf(ServerProcess member, BsonDocument entry) {
        return entry.getString("host").getValue().equals(member.address());
    }

    /** A new configuration is refused until the one before it has spread, so this tries again. */
    private void reconfigure(Consumer<BsonDocument> edit) {
        Startup.until(
                "the new configuration to be accepted",
                () -> succeeds(() -> {
                    ServerProcess primary = primary();
                    // The reply is raw bytes, which cannot be edited.
                    BsonDocument reply = primary.run(json("{replSetGetConfig: 1}"));
                    BsonDocument config = new BsonDocumentCodec()
                            .decode(
                                    reply.asBsonReader(),
                                    DecoderContext.builder().build())
                            .getDocument("config");
                    edit.accept(config);
                    config.put(
                            "version", new BsonInt32(config.getNumber("version").intValue() + 1));
                    primary.run(new BsonDocument("replSetReconfig", config));
                }));
    }

    private static boolean succeeds(Runnable step) {
        try {
            step.run();
            return true;
        } catch (ServerException e) {
            return false;
        }
    }

    /** The form in which mongos is told of a shard or of the config servers. */
    String seedList() {
        return name + "/" + String.join(",", addresses());
    }

    @Override
    public List<String> addresses() {
        return members.stream().map(ServerProcess::address).toList();
    }

    @Override
    public ServerOptions options() {
        return options;
    }

    @Override
    public void close() {
        members.forEach(ServerProcess::close);
        workspace.close();
    }
}
