package dev.oidproxy.bench.fleet;

import dev.oidproxy.bench.Wait;
import dev.oidproxy.bench.faults.Period;
import dev.oidproxy.bench.fleet.Evidence.Stored;
import dev.oidproxy.bench.fleet.Violation.Kind;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.bson.types.ObjectId;

/** Deals faults one at a time. Some meet readers that have caught up, and the others the holds of earlier faults. */
final class Campaign {
    private static final Duration RECOVERY = Duration.ofSeconds(60);
    private static final Duration CATCHING_UP = Duration.ofSeconds(20);
    private static final int CATCH_UP_ONE_IN = 3;
    private static final int LONGEST_CALM_MILLIS = 600;

    /** The seed fixes the faults and their particulars, but not how the processes are scheduled. */
    record Plan(long seed, List<Fault> faults, boolean fleet) {
        /** From shuffled decks, so that a shorter campaign is the beginning of a longer one. */
        static Plan dealt(long seed, int count, boolean fleet) {
            Random random = new Random(seed);
            List<Fault> faults = new ArrayList<>();
            while (faults.size() < count) {
                List<Fault> deck = new ArrayList<>();
                for (Fault fault : Fault.values()) {
                    deck.addAll(Collections.nCopies(fault.share, fault));
                }
                Collections.shuffle(deck, random);
                faults.addAll(deck);
            }
            return new Plan(seed, List.copyOf(faults.subList(0, count)), fleet);
        }
    }

    private final Plan plan;
    private final Stage stage;
    private final Workload workload;
    private final List<Strike> strikes = new ArrayList<>();
    private final List<Violation> violations = new ArrayList<>();
    private int metCurrentReaders;

    private Campaign(Plan plan, Stage stage, Workload workload) {
        this.plan = plan;
        this.stage = stage;
        this.workload = workload;
    }

    static Result run(Plan plan, Path directory, PrintStream progress) throws IOException {
        SplittableRandom random = new SplittableRandom(plan.seed());
        try (Stage stage = Stage.start(plan.fleet(), directory);
                Workload workload = new Workload(stage.uri(), random.split())) {
            Campaign campaign = new Campaign(plan, stage, workload);
            Instant began = Instant.now();
            campaign.deal(random, progress);
            return campaign.finish(Duration.between(began, Instant.now()), directory);
        }
    }

    private void deal(SplittableRandom random, PrintStream progress) throws IOException {
        Saboteur saboteur = new Saboteur(stage);
        if (!recovers("the start")) {
            return;
        }
        for (Fault fault : plan.faults()) {
            if (random.nextInt(CATCH_UP_ONE_IN) == 0) {
                Wait.until(CATCHING_UP, workload::readersAreCurrent);
            }
            Wait.millis(random.nextInt(LONGEST_CALM_MILLIS));
            boolean current = workload.readersAreCurrent();
            metCurrentReaders += current ? 1 : 0;
            Strike strike = saboteur.cause(fault, random.split());
            strikes.add(strike);
            progress.println("fault " + strikes.size() + ": " + strike + (current ? "" : ", with the readers behind"));
            if (!recovers("the " + strike)) {
                return;
            }
        }
    }

    private boolean recovers(String from) {
        long since = Period.now();
        if (!Wait.until(RECOVERY, () -> workload.hasWrittenSince(since))) {
            return failsToRecover("nothing can be written after " + from);
        }
        for (Member member : stage.members) {
            if (!member.process().isAlive()) {
                return failsToRecover(member.name + " has died after " + from);
            }
            if (plan.fleet() && !Wait.until(RECOVERY, member::reachesStore)) {
                return failsToRecover(member.name + " stays unhealthy after " + from);
            }
        }
        return true;
    }

    private boolean failsToRecover(String detail) {
        violations.add(new Violation(Kind.NO_RECOVERY, detail));
        return false;
    }

    private Result finish(Duration took, Path directory) throws IOException {
        if (!workload.stopWriters(RECOVERY.multipliedBy(3))) {
            throw new IOException("a writer hangs, so what it wrote cannot be judged");
        }
        List<Stored> documents = Database.read(stage.direct);
        ObjectId last = documents.stream()
                .map(Stored::id)
                .max(ObjectId::compareTo)
                .orElseThrow(() -> new IOException("nothing was written; see the output in " + directory));
        if (!workload.stopReadersAt(last, RECOVERY)) {
            failsToRecover("not every reader reached the highest id, " + last);
        }
        // Drivers say goodbye to the server, and would wait for proxies that had gone.
        workload.close();
        for (Member member : stage.members) {
            if (!member.process().stop(RECOVERY)) {
                failsToRecover(member.name + " does not end on SIGTERM");
            }
        }
        Map<String, Map<ObjectId, Long>> received = new TreeMap<>();
        workload.readers.forEach(reader -> received.put(reader.name, reader.received));
        Logs logs = new Logs(stage.members, directory);
        Evidence evidence = new Evidence(
                strikes, workload.calls, documents, received, logs.uncovered, logs.reportedPeriods, logs.named);
        Checker checker = new Checker(evidence);
        violations.addAll(checker.violations);
        Files.write(directory.resolve("losses.txt"), checker.losses);
        Files.write(
                directory.resolve("violations.txt"),
                violations.stream().map(Violation::toString).toList());
        return new Result(plan, took, metCurrentReaders, workload.readers, evidence, logs, checker, violations);
    }
}
