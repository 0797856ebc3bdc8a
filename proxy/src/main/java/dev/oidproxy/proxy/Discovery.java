package dev.oidproxy.proxy;

import dev.oidproxy.config.SettingsException;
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
final class Discovery implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Discovery.class);
    private static final Duration PATIENCE = Duration.ofSeconds(2);
    private static final int RETRY_SECONDS = 1;
    private static final int SRV_SECONDS = 60;

    private final Upstream upstream;
    private final Transport transport;
    private final Services services;
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("oidproxy-discovery", true));

    Discovery(Upstream upstream, Transport transport, Services services) {
        this.upstream = upstream;
        this.transport = transport;
        this.services = services;
    }

    void start() throws IOException {
        Map<Member, CompletableFuture<Hello>> greetings = greet(seeds());
        await(greetings);
        // A client that is given only the first address must find a server there.
        List<Member> seeds = new ArrayList<>(greetings.keySet());
        Map<Member, Hello> answers = answers(greetings);
        seeds.sort(Comparator.comparing(seed -> !answers.containsKey(seed)));
        services.topology().start(seeds);
        if (!learn(answers)) {
            thread.schedule(this::retry, RETRY_SECONDS, TimeUnit.SECONDS);
        }
        if (upstream.isSrv()) {
            thread.scheduleWithFixedDelay(this::lookUpSeeds, SRV_SECONDS, SRV_SECONDS, TimeUnit.SECONDS);
        }
    }

    private List<Member> seeds() throws IOException {
        return upstream.seeds().stream().map(Member::new).toList();
    }

    private void retry() {
        if (!anyMemberAnswers()) {
            thread.schedule(this::retry, RETRY_SECONDS, TimeUnit.SECONDS);
        }
    }

    private void lookUpSeeds() {
        try {
            services.topology().addSeeds(seeds());
        } catch (IOException e) {
            LOG.warn("keeping the known servers: {}", Complaints.describe(e));
        }
    }

    /** Greets every member. It blocks, for two seconds at most. */
    boolean anyMemberAnswers() {
        try {
            Map<Member, CompletableFuture<Hello>> greetings =
                    greet(services.topology().members());
            await(greetings);
            return learn(answers(greetings));
        } catch (IOException | SettingsException e) {
            services.complaints().about("cannot follow the deployment", e);
            return false;
        }
    }

    private Map<Member, CompletableFuture<Hello>> greet(List<Member> members) {
        Map<Member, CompletableFuture<Hello>> greetings = new LinkedHashMap<>();
        for (Member member : members) {
            greetings.put(
                    member,
                    services.dialer()
                            .dial(member, transport.loops().next())
                            .thenCompose(Greeter::greet)
                            .thenApply(hello -> {
                                member.heard(hello, services.journal());
                                return hello;
                            }));
        }
        return greetings;
    }

    private static void await(Map<Member, CompletableFuture<Hello>> greetings) {
        CompletableFuture.allOf(greetings.values().toArray(CompletableFuture[]::new))
                .handle((done, failure) -> true)
                .completeOnTimeout(false, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    /** A member that is down is left out; one that must not be dialled is an error. */
    private static Map<Member, Hello> answers(Map<Member, CompletableFuture<Hello>> greetings) {
        Map<Member, Hello> answers = new LinkedHashMap<>();
        greetings.forEach((member, greeting) -> {
            Throwable failure = greeting.handle((hello, thrown) -> thrown).getNow(null);
            if (failure != null && failure.getCause() instanceof SettingsException refused) {
                throw refused;
            }
            if (failure == null && greeting.isDone() && !greeting.isCompletedExceptionally()) {
                answers.put(member, greeting.join());
            }
        });
        return answers;
    }

    private boolean learn(Map<Member, Hello> answers) throws IOException {
        services.topology().adopt(answers);
        return !answers.isEmpty();
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
