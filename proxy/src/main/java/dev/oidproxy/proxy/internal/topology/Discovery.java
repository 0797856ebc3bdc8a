package dev.oidproxy.proxy.internal.topology;

import dev.oidproxy.config.Address;
import dev.oidproxy.config.SettingsException;
import dev.oidproxy.proxy.internal.diagnostics.Failures;
import dev.oidproxy.proxy.internal.diagnostics.PeerWarnings;
import dev.oidproxy.proxy.internal.net.Dialer;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the members before any client asks, so that their ports are open at once. From then on the clients' own
 * {@code hello}s keep the topology current.
 */
public final class Discovery implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Discovery.class);
    private static final Duration PATIENCE = Duration.ofSeconds(3);
    private static final int RETRY_SECONDS = 1;

    private final Upstream upstream;
    private final EventLoopGroup loops;
    private final Topology topology;
    private final PeerWarnings warnings;
    private final Duration srvInterval;
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("oidproxy-discovery", true));
    private String lastFailure = "";

    public Discovery(
            Upstream upstream, Duration srvInterval, EventLoopGroup loops, Topology topology, PeerWarnings warnings) {
        this.upstream = upstream;
        this.loops = loops;
        this.topology = topology;
        this.warnings = warnings;
        this.srvInterval = srvInterval;
    }

    public void start() throws IOException {
        try {
            upstream.lookUpOptions();
        } catch (IOException e) {
            LOG.warn("the connection string may lack options: {}", Failures.describe(e));
        }
        List<Address> seeds = seedsAtStart();
        boolean found = follow(seeds);
        // With every seed down, the members from before a restart are still worth asking.
        if (!found && topology.members().size() > seeds.size()) {
            retry();
        } else if (!found) {
            thread.schedule(this::retry, RETRY_SECONDS, TimeUnit.SECONDS);
        }
        if (upstream.isSrv()) {
            topology.keepPorts();
            long millis = srvInterval.toMillis();
            thread.scheduleWithFixedDelay(this::lookUpSeeds, millis, millis, TimeUnit.MILLISECONDS);
        }
    }

    /** None if DNS fails and the members from before a restart stand in. */
    private List<Address> seedsAtStart() throws IOException {
        try {
            return upstream.seeds();
        } catch (IOException e) {
            topology.seed(List.of(), false);
            if (topology.members().isEmpty()) {
                throw e;
            }
            LOG.warn("keeping the known servers: {}", Failures.describe(e));
            return List.of();
        }
    }

    /** Asks the servers, and DNS, what the deployment is now. It blocks. */
    void refresh() {
        if (upstream.isSrv()) {
            lookUpSeeds();
        }
        try {
            topology.adopt(answers(topology.members()));
        } catch (IOException | RuntimeException e) {
            warnings.about("cannot follow the deployment", e);
        }
    }

    private void lookUpSeeds() {
        try {
            follow(upstream.seeds());
        } catch (IOException | RuntimeException e) {
            LOG.warn("keeping the known servers: {}", Failures.describe(e));
        }
    }

    /** Returns whether the seeds showed what the deployment is. */
    private synchronized boolean follow(List<Address> addresses) throws IOException {
        List<Member> seeds =
                new ArrayList<>(addresses.stream().map(topology::member).toList());
        Map<Member, Hello> answers = answers(seeds);
        // A client that is given only the first address must find a server there.
        seeds.sort(Comparator.comparing(seed -> !answers.containsKey(seed)));
        topology.seed(seeds, !answers.isEmpty() && answers.values().stream().allMatch(Hello::outsideReplicaSet));
        topology.adopt(answers);
        topology.fillVacancies(answers.keySet());
        return showDeployment(answers);
    }

    /** A member that has just started answers before it knows its set. */
    private static boolean showDeployment(Map<Member, Hello> answers) {
        return answers.values().stream().anyMatch(hello -> hello.primary() || hello.setName() != null);
    }

    /** Whatever goes wrong, it is tried again. */
    private void retry() {
        boolean found = false;
        try {
            Map<Member, Hello> answers = answers(topology.members());
            topology.adopt(answers);
            found = showDeployment(answers);
        } catch (IOException | RuntimeException e) {
            String words = Failures.describe(e);
            if (!words.equals(lastFailure)) {
                lastFailure = words;
                warnings.about("cannot follow the deployment", e);
            }
        }
        if (!found && !thread.isShutdown()) {
            thread.schedule(this::retry, RETRY_SECONDS, TimeUnit.SECONDS);
        }
    }

    /** Blocks until the first answer, so that one hung member does not fail a readiness check. */
    public boolean anyMemberAnswers() {
        CompletableFuture<Boolean> verdict = new CompletableFuture<>();
        CompletableFuture.allOf(topology.members().stream()
                        .map(member -> greet(member).thenAccept(hello -> {
                            if (upstream.misfit(hello) == null) {
                                verdict.complete(true);
                            }
                        }))
                        .toArray(CompletableFuture[]::new))
                .whenComplete((all, failure) -> verdict.complete(false));
        return verdict.completeOnTimeout(false, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private CompletableFuture<Hello> greet(Member member) {
        return member.dial(loops.next(), null)
                .thenCompose(channel -> Greeter.greet(channel, upstream.isLoadBalanced())
                        .whenComplete((hello, failure) -> {
                            if (failure == null) {
                                member.heard(hello);
                            } else {
                                member.ignoredGreeting(failure);
                            }
                        }));
    }

    /** A member that is down or slow is left out; one that must not be dialled is an error. */
    private Map<Member, Hello> answers(List<Member> members) {
        Map<Member, CompletableFuture<Hello>> greetings = new LinkedHashMap<>();
        members.forEach(member -> greetings.put(member, greet(member)));
        CompletableFuture.allOf(greetings.values().toArray(CompletableFuture[]::new))
                .exceptionally(failure -> null)
                .completeOnTimeout(null, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        Map<Member, Hello> answers = new LinkedHashMap<>();
        greetings.forEach((member, greeting) -> {
            SettingsException refusal =
                    greeting.handle((hello, failure) -> Dialer.refusal(failure)).getNow(null);
            if (refusal != null) {
                throw refusal;
            }
            if (greeting.isDone() && !greeting.isCompletedExceptionally()) {
                answers.put(member, greeting.join());
            }
        });
        dropMisfits(answers);
        return answers;
    }

    /** A driver leaves out a server of another replica set, and finds none if all are. */
    private void dropMisfits(Map<Member, Hello> answers) {
        List<String> misfits = new ArrayList<>();
        answers.entrySet().removeIf(answer -> {
            String misfit = upstream.misfit(answer.getValue());
            return misfit != null && misfits.add(answer.getKey() + " " + misfit);
        });
        if (answers.isEmpty() && !misfits.isEmpty()) {
            throw new SettingsException(misfits.get(0));
        }
        misfits.forEach(misfit -> LOG.warn("{}", misfit));
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
