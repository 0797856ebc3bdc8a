package dev.oidproxy.bench.faults;

import dev.oidproxy.audit.Text;
import dev.oidproxy.bench.Wait;
import dev.oidproxy.bench.faults.Violation.Kind;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;

/** Deals faults, one at a time, and after each waits until every writer has succeeded again. */
final class Campaign {
    private static final Duration RECOVERY = Duration.ofMinutes(2);
    private static final Duration HURRY = Duration.ofMillis(600);
    private static final Duration LONGEST_RUSH = Duration.ofSeconds(5);
    private static final int RUN_UP_MILLIS = 400;

    /**
     * The seed fixes the faults and their particulars, but not how the processes are scheduled.
     *
     * @param faults the least number of them
     * @param duration the least time
     * @param calm how long nothing goes wrong after each
     */
    record Plan(long seed, Set<Fault> kinds, int faults, Duration duration, Duration calm) {
        static Plan campaign(long seed, int faults) {
            return new Plan(seed, EnumSet.allOf(Fault.class), faults, Duration.ZERO, Duration.ZERO);
        }

        /** One proxy lives through all of it. */
        static Plan soak(long seed, Duration duration) {
            return new Plan(
                    seed, EnumSet.complementOf(EnumSet.of(Fault.KILL_PROXY)), 0, duration, Duration.ofSeconds(10));
        }

        boolean isSoak() {
            return !kinds.contains(Fault.KILL_PROXY);
        }
    }

    private final Plan plan;
    private final Stage stage;
    private final Workload workload;
    private final Saboteur saboteur;
    private final PrintStream progress;
    private final SplittableRandom random;
    private final List<Fault> deck = new ArrayList<>();
    private final Map<Fault, Integer> dealt = new EnumMap<>(Fault.class);
    private final List<Vitals.Sample> samples = new ArrayList<>();
    private final List<Violation> violations = new ArrayList<>();

    private Campaign(Plan plan, Stage stage, Workload workload, SplittableRandom random, PrintStream progress) {
        this.plan = plan;
        this.stage = stage;
        this.workload = workload;
        this.saboteur = new Saboteur(stage, workload);
        this.random = random;
        this.progress = progress;
    }

    static Result run(Plan plan, Path directory, PrintStream progress) throws IOException {
        SplittableRandom random = new SplittableRandom(plan.seed());
        try (Stage stage = new Stage(directory);
                Workload workload = new Workload(stage.address(), random.split())) {
            return new Campaign(plan, stage, workload, random, progress).run();
        }
    }

    private Result run() throws IOException {
        boolean healthy = recovers("the start");
        Instant began = Instant.now();
        Instant end = began.plus(plan.duration());
        for (int count = 1; healthy && (count <= plan.faults() || Instant.now().isBefore(end)); count++) {
            Fault fault = draw();
            progress.println(Instant.now() + " fault " + count + ": " + Text.label(fault));
            strike(fault);
            healthy = recovers(Text.label(fault));
            if (healthy && plan.isSoak()) {
                Wait.millis(plan.calm().toMillis());
                samples.add(stage.vitals().sample());
                progress.println(samples.get(samples.size() - 1));
            }
        }
        Duration took = Duration.between(began, Instant.now());
        List<Operation> operations = workload.finish();
        stopProxy();
        Evidence evidence = new Evidence(
                operations, Database.read(stage.set), stage.log, saboteur.kills, saboteur.fullDisks, saboteur.removals);
        Checker checker = new Checker(evidence);
        violations.addAll(checker.violations);
        if (healthy && plan.isSoak()) {
            violations.addAll(MemoryTrend.check(samples));
        }
        return new Result(
                plan.seed(),
                took,
                dealt,
                stage.front.compressors,
                stage.drained(),
                evidence,
                checker,
                samples,
                violations);
    }

    /** Every kind comes once before any comes again. */
    private Fault draw() {
        if (deck.isEmpty()) {
            deck.addAll(plan.kinds());
        }
        return deck.remove(random.nextInt(deck.size()));
    }

    private void strike(Fault fault) throws IOException {
        if (fault == Fault.KILL_PROXY) {
            // What this process has leaked would die with it.
            workload.between(this::checkLeaks);
            recovers("the check for leaks");
        }
        // From then on, the run-up to each fault goes through the spool.
        Wait.until(LONGEST_RUSH, () -> {
            workload.hurry(HURRY);
            return stage.hasSpool();
        });
        Wait.millis(RUN_UP_MILLIS);
        saboteur.cause(fault, random.split());
        dealt.merge(fault, 1, Integer::sum);
        if (fault == Fault.KILL_PROXY) {
            violations.addAll(stage.vitals().complaints());
            stage.restartProxy();
        }
    }

    private boolean recovers(String from) {
        long since = Period.now();
        Wait.until(
                RECOVERY,
                () -> !stage.proxy().isAlive() || workload.stuckSince(since).isEmpty());
        List<WriterKind> stuck = workload.stuckSince(since);
        if (!stuck.isEmpty()) {
            String cause = stage.proxy().isAlive() ? stuck + " cannot write" : "the proxy has died";
            violations.add(new Violation(Kind.NO_RECOVERY, "after " + from + ", " + cause));
        }
        return stuck.isEmpty();
    }

    private void checkLeaks() {
        stage.front.sever();
        violations.addAll(stage.vitals().leaks());
        stage.front.mend();
    }

    private void stopProxy() {
        if (stage.proxy().isAlive()) {
            checkLeaks();
        }
        // Drivers say goodbye to the server, and would wait for a proxy that had gone.
        workload.close();
        if (!stage.proxy().stop(RECOVERY)) {
            violations.add(new Violation(Kind.NO_RECOVERY, "the proxy does not end on SIGTERM"));
        }
        violations.addAll(stage.vitals().complaints());
    }
}
