package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.audit.internal.pipeline.Pipeline;
import dev.oidproxy.audit.log.ArrivalOrder;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the analysis inside the proxy, off the event loops. Its thread wakes a few times a second, and logs new
 * findings, counter wraps and a line of totals each minute in which they changed.
 */
public final class LiveAnalysis implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LiveAnalysis.class);

    /** Runs of ids that may wait for the thread; events beyond that are dropped from the analysis, not from the log. */
    private static final int BACKLOG = 65_536;

    private static final long PAUSE_MILLIS = 200;
    private static final int TURNS_PER_DIGEST = 5;
    private static final long TOTALS_EVERY = 60 * Micros.SECOND;

    private final InstantSource clock;
    private final Function<Finding, List<Finding.Command>> commands;
    private final Queue<Event> backlog = new ConcurrentLinkedQueue<>();
    private final Queue<Runnable> questions = new ConcurrentLinkedQueue<>();
    private final AtomicInteger waiting = new AtomicInteger();
    private final AtomicLong dropped = new AtomicLong();
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Thread thread = new Thread(this::run, "oidproxy-analysis");
    private volatile Map<Finding.Kind, Long> counts = Map.of();
    private final AtomicReference<@Nullable Map<String, byte[]>> othersDigests = new AtomicReference<>();
    private volatile boolean inFleet;
    private volatile byte[] digest = {};

    private final Analysis analysis;
    private final Pipeline pipeline;
    private final ArrivalOrder order;
    private final long ownGenerator;
    private @Nullable FleetClones fleet;
    private long turns;
    private int announced;
    private long totalsDue;
    private String lastTotals;

    /** Its thread is not started, so that a test can take the {@link #turn}s in simulated time. */
    LiveAnalysis(
            Event.Start start,
            InstantSource clock,
            Function<Finding, List<Finding.Command>> commands,
            Observer observer) {
        this.commands = commands;
        this.clock = clock;
        this.analysis = new Analysis(Limits.LIVE, new WrapLogger(observer));
        this.pipeline = new Pipeline(Limits.LIVE, analysis);
        this.order = new ArrivalOrder(Limits.LIVE.held(), event -> pipeline.entry(new Entry(start.proxy(), event)));
        this.ownGenerator = start.generator();
        this.totalsDue = start.time() + TOTALS_EVERY;
        this.lastTotals = analysis.totals();
        analysis.other(new Entry(start.proxy(), start));
    }

    public static LiveAnalysis start(Event.Start start, InstantSource clock) {
        return start(start, clock, finding -> List.of());
    }

    /** @param commands gives those that are printed with a finding */
    public static LiveAnalysis start(
            Event.Start start, InstantSource clock, Function<Finding, List<Finding.Command>> commands) {
        return start(start, clock, commands, Observer.NONE);
    }

    /** @param observer is called on the analysis's thread */
    public static LiveAnalysis start(
            Event.Start start,
            InstantSource clock,
            Function<Finding, List<Finding.Command>> commands,
            Observer observer) {
        LiveAnalysis live = new LiveAnalysis(start, clock, commands, observer);
        live.thread.setDaemon(true);
        live.thread.start();
        return live;
    }

    /** Takes events in the order of the log, from any thread. It never blocks and wakes no thread. */
    public void offer(Event event) {
        int weight = event.weight();
        if (waiting.addAndGet(weight) > BACKLOG) {
            waiting.addAndGet(-weight);
            dropped.incrementAndGet();
        } else {
            backlog.add(event);
        }
    }

    /**
     * This proxy's summary of the clients' generators that it saw in the last 90 seconds, for {@link #compare} in the
     * other members of a fleet. It is renewed about once a second, has at most 4,096 bytes, and is empty if there is
     * nothing to tell. Ids count from the first call on. From any thread; it never blocks.
     */
    public byte[] digest() {
        inFleet = true;
        return digest.clone();
    }

    /**
     * Raises {@code cloned_generator}, within about a second, if a generator seen here has a clone behind another member.
     * Digests that cannot be read are ignored. From any thread; it never blocks.
     *
     * @param digestsByMember the latest {@link #digest} of every other member, at least once a minute. All belong in one
     *     call, since what a third member saw can explain what two others did.
     */
    public void compare(Map<String, byte[]> digestsByMember) {
        inFleet = true;
        othersDigests.set(new TreeMap<>(digestsByMember));
    }

    /** How many events came while the backlog was full. */
    public long dropped() {
        return dropped.get();
    }

    /** The sum of the counts of all findings of a kind. */
    public long findings(Finding.Kind kind) {
        return counts.getOrDefault(kind, 0L);
    }

    /**
     * Runs a question on the analysis's thread, which takes no events meanwhile. After the analysis has stopped, no
     * answer comes.
     *
     * @param question is given the analysis, and a sentence for each kind of event that did not reach it
     */
    public <T> Future<T> ask(BiFunction<Analysis, List<String>, T> question) {
        FutureTask<T> answer = new FutureTask<>(() -> question.apply(analysis, gaps()));
        questions.add(answer);
        return answer;
    }

    private List<String> gaps() {
        List<String> gaps = new ArrayList<>();
        long lost = dropped.get();
        if (lost > 0) {
            gaps.add("The live analysis fell behind and skipped " + Words.count(lost, "event") + ". The log has them.");
        }
        pipeline.limitReached().ifPresent(gaps::add);
        return gaps;
    }

    /** Analyses what is left and logs the last totals. */
    @Override
    public void close() {
        closing.countDown();
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        try {
            while (!closing.await(PAUSE_MILLIS, TimeUnit.MILLISECONDS)) {
                turn();
            }
            catchUp();
            order.drain();
            pipeline.drain();
            analysis.finish();
            publish();
            logTotals();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException e) {
            LOG.error("the live analysis has stopped; the audit log is still written, and `report` can review it", e);
        }
    }

    void turn() {
        if (inFleet && fleet == null) {
            fleet = analysis.joinFleet(ownGenerator);
        }
        catchUp();
        if (fleet != null && ++turns % TURNS_PER_DIGEST == 0) {
            exchange(fleet);
        }
        for (int due = questions.size(); due > 0; due--) {
            questions.remove().run();
        }
    }

    private void exchange(FleetClones clones) {
        long now = Micros.of(clock.instant());
        Map<String, byte[]> others = othersDigests.getAndSet(null);
        if (others != null) {
            clones.compare(others, now);
            publish();
        }
        digest = clones.digest(now);
    }

    private void catchUp() {
        // Only what is waiting now, so that findings are published under any load.
        int due = waiting.get();
        int taken = 0;
        while (taken < due && !backlog.isEmpty()) {
            Event event = backlog.remove();
            taken += event.weight();
            order.accept(event);
        }
        waiting.addAndGet(-taken);
        long now = Micros.of(clock.instant());
        pipeline.advance(now);
        analysis.advance(now - Micros.SECOND);
        publish();
        if (now >= totalsDue) {
            totalsDue = now + TOTALS_EVERY;
            logTotals();
        }
    }

    private void publish() {
        List<FindingBuilder> raised = analysis.findings.raised;
        for (; announced < raised.size(); announced++) {
            announce(raised.get(announced).build());
        }
        Map<Finding.Kind, Long> sums = new EnumMap<>(Finding.Kind.class);
        raised.forEach(finding -> sums.merge(finding.kind, finding.count(), Long::sum));
        counts = sums;
    }

    private void announce(Finding finding) {
        if (finding.kind() == Finding.Kind.COUNTER_WRAP) {
            // Each wrap has had a line of its own.
            return;
        }
        String line = Text.printable(Text.label(finding.kind()) + " " + finding.subject() + ": " + finding.evidence()
                + " " + finding.advice()
                + commands.apply(finding).stream()
                        .findFirst()
                        .map(command -> " " + command.purpose() + ": " + command.line())
                        .orElse(""));
        switch (finding.severity()) {
            case INFO -> LOG.info("{}", line);
            case WARNING -> LOG.warn("{}", line);
            case ERROR -> LOG.error("{}", line);
        }
    }

    private void logTotals() {
        long lost = dropped.get();
        String totals = analysis.totals()
                + (lost == 0 ? "" : ", " + Words.count(lost, "event") + " logged but not analysed")
                + pipeline.limitReached().map(sentence -> ". " + sentence).orElse("");
        if (!totals.equals(lastTotals)) {
            lastTotals = totals;
            LOG.info("totals: {}", totals);
        }
    }
}
