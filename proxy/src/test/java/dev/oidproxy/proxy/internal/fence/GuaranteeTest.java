package dev.oidproxy.proxy.internal.fence;

import static dev.oidproxy.proxy.internal.fence.Writes.NS;
import static dev.oidproxy.proxy.internal.fence.Writes.OK;
import static dev.oidproxy.proxy.internal.fence.Writes.command;
import static dev.oidproxy.proxy.internal.fence.Writes.error;
import static dev.oidproxy.proxy.internal.fence.Writes.news;
import static dev.oidproxy.proxy.internal.fence.Writes.record;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Session;
import dev.oidproxy.codec.Span;
import dev.oidproxy.codec.internal.IdInterval;
import dev.oidproxy.codec.internal.IdRead;
import dev.oidproxy.codec.internal.IdRead.Order;
import dev.oidproxy.codec.internal.ReadEdits;
import dev.oidproxy.config.Settings;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.proxy.internal.fence.ReadPlan.Step;
import dev.oidproxy.proxy.internal.fence.SimulatedProxies.Proxy;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The guarantee, in simulated time: random writers, clocks, transactions, failures and readers, on one proxy
 * or a fleet. The reference is a
 * plain sorted set of the visible ids, which each read is also run against as it arrives.
 */
class GuaranteeTest {
    private enum Rule {
        WAIT_THEN_CUT,
        CUT_AT_ONCE,
        NO_FENCE
    }

    private static Set<String> violations(Rule rule, int seeds) {
        return violations(rule, 1, null, seeds);
    }

    private static Set<String> violations(Rule rule, int proxies, UnaryOperator<FleetMember> reading, int seeds) {
        Set<String> all = new TreeSet<>();
        LongStream.range(0, seeds).forEach(seed -> all.addAll(new World(rule, proxies, reading, seed).run()));
        return all;
    }

    @Test
    void waitingAndThenCuttingLosesNothingAndHidesNothing() {
        assertThat(violations(Rule.WAIT_THEN_CUT, 100)).isEmpty();
    }

    @Test
    void cuttingAtOnceHidesDocumentsAndLosesThoseOfReadersThatSaveAnUpperEnd() {
        assertThat(violations(Rule.CUT_AT_ONCE, 10))
                .contains("poller: hidden", "top: lost", "window: lost")
                .doesNotContain("poller: lost", "skip: lost");
    }

    @Test
    void withoutAFenceEveryReaderLoses() {
        assertThat(violations(Rule.NO_FENCE, 10))
                .containsOnly(
                        "poller: lost",
                        "filtered: lost",
                        "descending: lost",
                        "top: lost",
                        "window: lost",
                        "skip: lost");
    }

    @Test
    void aFleetKeepsTheGuaranteeThroughStaleLateAndLostUpdates() {
        assertThat(violations(Rule.WAIT_THEN_CUT, 3, member -> member, Integer.getInteger("seeds", 40)))
                .isEmpty();
    }

    @Test
    void severalProxiesThatFormNoFleetLose() {
        assertThat(violations(Rule.WAIT_THEN_CUT, 3, null, 10)).anyMatch(each -> each.endsWith(": lost"));
    }

    @Test
    void aFleetThatDoesNotWaitForSilentMembersLoses() {
        UnaryOperator<FleetMember> impatient = member ->
                new FleetMember(member.name(), member.seen(), 1000 - 10_000, member.stopped(), member.standing());

        assertThat(violations(Rule.WAIT_THEN_CUT, 3, impatient, 10)).anyMatch(each -> each.endsWith(": lost"));
    }

    private static final class World {
        private static final long START = 1_000_000_000;
        private static final long WRITING_ENDS = START + 20_000;
        private static final long ALL_IS_BELOW_THE_BOUND = WRITING_ENDS + 45_000;

        private final Timeline time = new Timeline(START);
        private final NavigableSet<Oid> visible = new TreeSet<>();
        private final Set<String> violations = new HashSet<>();
        private final Rule rule;
        private final Random random;
        private final SimulatedProxies proxies;
        private final long serverOffset;
        private int reading;
        private int serials;

        World(Rule rule, int count, UnaryOperator<FleetMember> fleet, long seed) {
            this.rule = rule;
            this.random = new Random(seed * 7919);
            this.serverOffset = random.nextInt(4000) - 2000;
            Settings.Fence settings = new Settings.Fence(
                    List.of(NS),
                    List.of(),
                    Duration.ofSeconds(1),
                    Duration.ofSeconds(10),
                    Duration.ofMinutes(2),
                    Duration.ofSeconds(60),
                    false);
            this.proxies = new SimulatedProxies(count, fleet, settings, serverOffset, time, random);
        }

        Set<String> run() {
            for (int i = 2 + random.nextInt(4); i > 0; i--) {
                new Writer(i).next();
            }
            // The guarantee begins once the fence has seen each slow clock for a second.
            List<Reader> readers = Stream.of("poller", "filtered", "descending", "top", "window", "skip")
                    .map(Reader::new)
                    .toList();
            readers.forEach(reader -> after(2500 + random.nextInt(500), reader::poll));
            reading = readers.size();
            proxies.troubleBetween(3000, WRITING_ENDS - START);
            time.runUntil(() -> reading == 0);
            readers.stream()
                    .filter(reader -> !visible.stream().filter(reader::wants).allMatch(reader.got::contains))
                    .forEach(reader -> violations.add(reader.name + ": lost"));
            return violations;
        }

        private void after(long millis, Runnable action) {
            time.after(millis, action);
        }

        private long now() {
            return time.millis();
        }

        private final class Writer {
            private final long generator = random.nextLong(1, Oid.MAX_GENERATOR);
            private final long offset = random.nextInt(3) == 0 ? random.nextInt(8000) - 5000 : 0;
            private final boolean leavesIdsToServer = random.nextInt(4) == 0;
            private final Span.Kind kind = leavesIdsToServer
                    ? Span.Kind.MISSING
                    : random.nextBoolean() ? Span.Kind.SUPPLIED : Span.Kind.UPSERT;
            private final int session;
            private long number;

            Writer(int session) {
                this.session = session;
            }

            void next() {
                if (now() > WRITING_ENDS) {
                    return;
                }
                Oid id = leavesIdsToServer ? null : Oid.of((now() + offset) / 1000, generator, serials++);
                int choice = now() < START + 2000 ? 99 : random.nextInt(100);
                if (choice < 6) {
                    transaction(id, true);
                } else if (choice < 8) {
                    lost(id);
                } else if (choice < 10) {
                    refused(id);
                } else {
                    plain(id, new Session(session, ++number, false), choice < 13);
                }
            }

            private Oid stored(Oid id) {
                return id != null ? id : Oid.of((now() + serverOffset) / 1000, 7, serials++);
            }

            private void plain(Oid id, Session retryable, boolean meetsElection) {
                Proxy proxy = proxies.any();
                Fence fence = proxy.fence;
                Fence.Claim claim = fence.arrived(command(NS, kind, id), retryable, null);
                if (meetsElection) {
                    fence.ended(claim, error(10107), record(id, Outcome.FAILED));
                    after(random.nextInt(5000), () -> plain(id, retryable, false));
                    return;
                }
                after(random.nextInt(now() > START + 2000 && random.nextInt(30) == 0 ? 3000 : 20), () -> {
                    if (proxy.dead && random.nextBoolean()) {
                        after(random.nextInt(2000), () -> plain(id, retryable, false));
                        return;
                    }
                    visible.add(stored(id));
                    after(random.nextInt(10), () -> {
                        fence.ended(claim, OK, record(id, Outcome.STORED));
                        after(random.nextInt(100), this::next);
                    });
                });
            }

            /** Its connection is cut, and the server stores it later or never. */
            private void lost(Oid id) {
                Fence fence = proxies.any().fence;
                fence.ended(fence.arrived(command(NS, kind, id), null, null), null, record(id, Outcome.UNCONFIRMED));
                if (random.nextBoolean()) {
                    after(random.nextInt(8000), () -> visible.add(stored(id)));
                }
                after(random.nextInt(100), this::next);
            }

            private void refused(Oid id) {
                Fence fence = proxies.any().fence;
                Oid old = id == null ? null : new Oid(id.seconds() - 100, id.tail());
                fence.ended(fence.arrived(command(NS, kind, old), null, null), OK, record(old, Outcome.FAILED));
                after(random.nextInt(100), this::next);
            }

            private void transaction(Oid id, boolean mayConflict) {
                Fence fence = proxies.any().fence;
                Session transaction = new Session(session, ++number, true);
                Fence.Claim claim = fence.arrived(command(NS, kind, id), transaction, null);
                Oid inserted = stored(id);
                fence.ended(claim, OK, record(id, Outcome.UNCONFIRMED));
                int end = random.nextInt(mayConflict ? 5 : 4);
                after(random.nextInt(4000), () -> {
                    if (end == 4) {
                        proxies.any().fence.heard(news(transaction, Outcome.ABORTED, 251));
                        after(random.nextInt(500), () -> transaction(id, false));
                        return;
                    }
                    if (end > 0) {
                        visible.add(inserted);
                    }
                    proxies.any().fence.heard(news(transaction, end > 0 ? Outcome.STORED : Outcome.ABORTED, 0));
                    after(random.nextInt(100), this::next);
                });
            }
        }

        private final class Reader {
            private final String name;
            private final Client client;
            private final Set<Oid> got = new HashSet<>();
            private final int limit = 1 + random.nextInt(40);
            private Oid last = Oid.firstOf(0);
            private int skipped;

            Reader(String name) {
                this.name = name;
                this.client = new Client(1, "10.0.0.2:5000", name, null, null);
            }

            boolean wants(Oid id) {
                return !name.equals("filtered") || id.counter() % 3 != 0;
            }

            void poll() {
                IdInterval rest = IdInterval.above(last, false);
                switch (name) {
                    case "poller", "filtered" -> read(rest, Order.ASCENDING, 0, limit, this::saveHighest);
                    case "descending" -> read(rest, Order.DESCENDING, 0, 0, this::saveHighest);
                    case "skip" ->
                        read(IdInterval.ALL, Order.ASCENDING, skipped, limit, page -> skipped += page.size());
                    default -> {
                        Oid end = name.equals("top") ? visible.last() : Oid.firstOf(now() / 1000);
                        read(rest.and(IdInterval.below(end, true)), Order.UNSORTED, 0, 0, page -> last = end);
                    }
                }
            }

            private void saveHighest(List<Oid> page) {
                last = page.stream().max(Comparator.naturalOrder()).orElse(last);
            }

            private void read(IdInterval range, Order order, int skip, int most, Consumer<List<Oid>> save) {
                IdRead read = new IdRead(
                        NS, range, order, skip, most, name.equals("filtered"), false, false, IdRead.Isolation.LOCAL, 0);
                List<Oid> direct = page(read, null);
                Consumer<IdInterval> send = hidden -> {
                    List<Oid> page = page(read, hidden);
                    if (!page.containsAll(direct) && (most == 0 || page.size() < most)) {
                        violations.add(name + ": hidden");
                    }
                    got.addAll(page);
                    save.accept(page);
                    if (!page.isEmpty() || now() < ALL_IS_BELOW_THE_BOUND) {
                        after(page.size() == most && most > 0 ? 1 : 50 + random.nextInt(500), this::poll);
                    } else {
                        reading--;
                    }
                };
                Proxy proxy = proxies.any();
                switch (rule) {
                    case NO_FENCE -> send.accept(null);
                    case CUT_AT_ONCE -> send.accept(IdInterval.above(Oid.firstOf(proxy.fence.bound(NS, false)), true));
                    case WAIT_THEN_CUT -> {
                        assertThat(proxy.reads.admit(read, client)).isNull();
                        proceed(proxy, proxy.reads.begin(read, client, ReadPlan.Role.PRIMARY, false), now(), send);
                    }
                }
            }

            private void proceed(Proxy proxy, ReadPlan read, long arrived, Consumer<IdInterval> send) {
                if (proxy.dead) {
                    poll();
                    return;
                }
                Step step = read.next(now() - arrived);
                if (step instanceof Step.Ask ask) {
                    ReadEdits.Probe probe = ask.probe();
                    after(random.nextInt(3), () -> {
                        if (probe.selective() && random.nextInt(20) == 0) {
                            read.probeFailed();
                        } else {
                            read.found(select(probe.within(), probe.fromHighest())
                                    .filter(id -> !probe.selective() || wants(id))
                                    .skip(probe.place())
                                    .findFirst()
                                    .orElse(null));
                        }
                        proceed(proxy, read, arrived, send);
                    });
                } else if (step instanceof Step.Send sent) {
                    if (sent.cause() != null) {
                        violations.add(name + ": " + sent.cause());
                    }
                    send.accept(sent.hidden());
                } else {
                    after(25, () -> proceed(proxy, read, arrived, send));
                }
            }

            private List<Oid> page(IdRead read, IdInterval hidden) {
                return select(read.range(), read.order() == Order.DESCENDING)
                        .filter(id -> wants(id) && (hidden == null || !holds(hidden, id)))
                        .skip(read.skip())
                        .limit(read.limit() == 0 ? Long.MAX_VALUE : read.limit())
                        .toList();
            }

            private Stream<Oid> select(IdInterval range, boolean fromHighest) {
                NavigableSet<Oid> ids = range.lower() == null ? visible : visible.tailSet(range.lower(), true);
                return (fromHighest ? ids.descendingSet() : ids).stream().filter(id -> holds(range, id));
            }

            private static boolean holds(IdInterval range, Oid id) {
                return (range.lower() == null || id.compareTo(range.lower()) >= (range.lowerInclusive() ? 0 : 1))
                        && (range.upper() == null || id.compareTo(range.upper()) <= (range.upperInclusive() ? 0 : -1));
            }
        }
    }
}
