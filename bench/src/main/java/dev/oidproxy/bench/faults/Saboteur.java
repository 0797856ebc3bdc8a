package dev.oidproxy.bench.faults;

import dev.oidproxy.bench.ProxyProcess;
import dev.oidproxy.bench.Wait;
import dev.oidproxy.bench.faults.Relay.Direction;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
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
    final List<Removal> removals = new ArrayList<>();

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
            case HANG_DISK -> hangDisk(random);
            case REMOVE_FILE -> removeFile();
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

    /** Nothing excuses a record that this loses, since all that comes meanwhile fits in the proxy's memory. */
    private void hangDisk(SplittableRandom random) throws IOException {
        if (random.nextBoolean()) {
            stage.disk.hangWrites();
        } else {
            stage.disk.hangSyncs();
        }
        await("the log to fail", () -> stage.proxy().metric("oidproxy_audit_healthy") == 0);
        try (RawConnection reader = RawConnection.open(ServerProcess.HOST, stage.proxyPort(stage.set.primary()))) {
            reader.require("admin", Documents.json("{ping: 1}"));
        }
        Wait.millis(random.nextInt(2000));
        stage.disk.mend();
        await("the log to be written again", () -> stage.proxy().metric("oidproxy_audit_healthy") == 1);
    }

    /**
     * A hard link keeps what the file held when it was deleted, as logrotate's copy would, and that is put back. What the
     * proxy wrote to it later is thrown away, so only a gap can account for it.
     */
    private void removeFile() throws IOException {
        long began = Period.now();
        await("a file with its head", () -> newestLogFile().length() > 0);
        File open = newestLogFile();
        Path kept = Files.createLink(stage.log.resolveSibling("removed"), open.toPath());
        Files.delete(open.toPath());
        int size = (int) Files.size(kept);
        await("a new file", () -> logFiles().anyMatch(file -> file.compareTo(open) > 0 && file.length() > 0));
        String text = Files.readString(kept, StandardCharsets.ISO_8859_1);
        int cut = text.lastIndexOf('\n', size - 1) + 1;
        Files.writeString(open.toPath(), text.substring(0, cut), StandardCharsets.ISO_8859_1);
        Files.delete(kept);
        removals.add(
                new Removal(Period.since(began), text.substring(cut).lines().count()));
    }

    private File newestLogFile() {
        return logFiles().max(File::compareTo).orElseThrow();
    }

    private Stream<File> logFiles() {
        File[] files = stage.log.toFile().listFiles((directory, name) -> name.endsWith(".jsonl"));
        return Stream.of(Objects.requireNonNull(files));
    }

    static void await(String what, BooleanSupplier condition) {
        if (!Wait.until(PATIENCE, condition)) {
            throw new IllegalStateException("waited " + PATIENCE.toSeconds() + " seconds for " + what);
        }
    }
}
