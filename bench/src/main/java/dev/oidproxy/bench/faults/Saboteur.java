package dev.oidproxy.bench.faults;

import dev.oidproxy.bench.ProxyProcess;
import dev.oidproxy.bench.Wait;
import dev.oidproxy.bench.faults.Relay.Direction;
import dev.oidproxy.lab.server.ServerProcess;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Causes each fault, makes sure that it took effect, and removes its cause again. */
final class Saboteur {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /** More than the log grows between being measured and being limited, so that the limit falls inside a write. */
    private static final int ROOM = 8192;

    private static final Duration ROOM_PATIENCE = Duration.ofSeconds(10);

    final List<Period> kills = new CopyOnWriteArrayList<>();
    final List<Period> fullDisks = new ArrayList<>();

    private final Stage stage;
    private final Workload workload;

    Saboteur(Stage stage, Workload workload) {
        this.stage = stage;
        this.workload = workload;
    }

    void cause(Fault fault, SplittableRandom random) throws IOException {
        switch (fault) {
            case KILL_PROXY -> killProxy(random);
            case KILL_MONGOD -> killMongod(victim(random));
            case PAUSE_MONGOD -> pause(victim(random), random.nextInt(500, 6000));
            case STEP_DOWN -> stage.set.stepDown();
            case CUT_CLIENT_MID_MESSAGE -> cut(stage.front, Direction.REQUEST, random);
            case CUT_CLIENT_MID_REPLY -> cut(stage.front, Direction.REPLY, random);
            case CUT_SERVER_MID_MESSAGE -> cut(stage.back, Direction.REQUEST, random);
            case CUT_SERVER_MID_REPLY -> cut(stage.back, Direction.REPLY, random);
            case STALL_READER -> StalledReader.run(stage, random.nextInt(500, 3000), random.nextBoolean(), workload);
            case FILL_DISK -> fillDisk(random);
        }
    }

    /** At one of the two worst moments: the server has answered a write, or the proxy has just passed that on. */
    private void killProxy(SplittableRandom random) throws IOException {
        ProxyProcess proxy = stage.proxy();
        Relay relay = random.nextBoolean() ? stage.front : stage.back;
        spring(relay, Direction.REPLY, (reply, from, to) -> {
            long began = Period.now();
            proxy.kill();
            kills.add(Period.since(began));
            to.send(reply);
        });
    }

    /** Mostly the primary. */
    private ServerProcess victim(SplittableRandom random) {
        List<ServerProcess> members = stage.set.members();
        return random.nextBoolean() ? stage.set.primary() : members.get(random.nextInt(members.size()));
    }

    private void killMongod(ServerProcess member) {
        member.restart();
        await("the member to rejoin", () -> stage.set.secondaries().size() == 2);
    }

    /** A long pause of the primary brings an election, and the old one wakes believing that it still leads. */
    private static void pause(ServerProcess member, int millis) {
        member.pause();
        Wait.millis(millis);
        member.resume();
    }

    private static void cut(Relay relay, Direction direction, SplittableRandom random) {
        double fraction = random.nextDouble();
        boolean reset = random.nextBoolean();
        spring(relay, direction, (message, from, to) -> {
            to.write(Arrays.copyOf(message.bytes(), 1 + (int) (fraction * (message.size() - 1))));
            if (reset) {
                to.reset();
                from.reset();
            } else {
                to.close();
                from.close();
            }
        });
    }

    private static void spring(Relay relay, Direction direction, Relay.Mishap mishap) {
        await("a write to pass", relay.atNext(direction, mishap)::isDone);
    }

    /** First the room runs out in the middle of a record, then there is none even for a new file. */
    private void fillDisk(SplittableRandom random) {
        long began = Period.now();
        long lostBefore = stage.proxy().metric("oidproxy_audit_lost_records");
        stage.vitals().limitFileSize(Long.toString(newestLogFile().length() + ROOM + random.nextInt(ROOM)));
        // This wait runs out if the log moves on to its next file first.
        Wait.until(ROOM_PATIENCE, () -> stage.proxy().metric("oidproxy_audit_lost_records") > lostBefore);
        stage.vitals().limitFileSize("0");
        await("the log to fail", () -> stage.proxy().metric("oidproxy_audit_healthy") == 0);
        Wait.millis(random.nextInt(2000));
        stage.vitals().limitFileSize("unlimited");
        await("the log to be written again", () -> stage.proxy().metric("oidproxy_audit_healthy") == 1);
        fullDisks.add(Period.since(began));
    }

    private File newestLogFile() {
        File[] files = stage.log.toFile().listFiles((directory, name) -> name.endsWith(".jsonl"));
        return Stream.of(Objects.requireNonNull(files)).max(File::compareTo).orElseThrow();
    }

    static void await(String what, BooleanSupplier condition) {
        if (!Wait.until(PATIENCE, condition)) {
            throw new IllegalStateException("waited " + PATIENCE.toSeconds() + " seconds for " + what);
        }
    }
}
