package dev.oidproxy.audit.report;

import static dev.oidproxy.audit.Micros.SECOND;
import static dev.oidproxy.audit.Outcome.ABORTED;
import static dev.oidproxy.audit.Outcome.FAILED;
import static dev.oidproxy.audit.Outcome.STORED;
import static dev.oidproxy.audit.Outcome.UNCONFIRMED;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Layout;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.audit.log.AuditLog;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;

/**
 * A day of made-up traffic in bursts, through several proxies: overlapping writes, retries, transactions, a slow clock,
 * a drop, a poller, and a person who turns pages.
 */
final class BusyDay {
    static final long START = 1_800_000_000 * SECOND;
    static final long SERVER = 0x5e5e5e5e5eL;

    private static final int WRITES = 12_000;
    private static final int WRITERS = 12;
    private static final List<String> NAMESPACES = List.of("shop.orders", "shop.events");

    /** Ids of every kind of write, and the moments between two tries or within a transaction. */
    final List<Oid> oddIds = new ArrayList<>();

    final List<Long> oddMoments = new ArrayList<>();
    final List<Oid> ids = new ArrayList<>();
    final List<Oid> lateIds = new ArrayList<>();
    long now = START;

    private final SplittableRandom random;
    private final int proxies;
    private final List<Request> requests = new ArrayList<>();
    private final List<Visible> orders = new ArrayList<>();

    private record Request(int proxy, long arrived, long replied, Function<Timing, Event> event) {}

    private record Visible(long time, Oid id) {}

    private final class Writer {
        final int number;
        final long generator = random.nextLong(1, Oid.MAX_GENERATOR);
        int counter = random.nextInt(Oid.LAP / 2);
        long txnNumber;
        long busyUntil;

        Writer(int number) {
            this.number = number;
        }

        String ns() {
            return NAMESPACES.get(number % 2);
        }

        Client client() {
            return new Client(number, "10.0.0." + number + ":4000", "app-" + number, "nodejs", "7.0.0");
        }
    }

    BusyDay(long seed, int proxies) {
        this.random = new SplittableRandom(seed);
        this.proxies = proxies;
        List<Writer> writers = new ArrayList<>();
        while (writers.size() < WRITERS) {
            writers.add(new Writer(writers.size()));
        }
        for (int i = 0; i < WRITES; i++) {
            now += random.nextInt(100) == 0 ? random.nextLong(1500 * SECOND) : random.nextLong(1, 20_000);
            Writer writer = writers.get(random.nextInt(WRITERS));
            if (writer.busyUntil < now) {
                act(writer);
            }
            if (i == WRITES / 3) {
                Client admin = new Client(90, "10.0.0.90:4000", "admin", null, null);
                requests.add(new Request(0, now, now + 9, at -> new Event.Drop(at, admin, "shop.events", null)));
                write(new Writer(91), 0, "shop.rare", null, now, List.of(run(writers.get(3), STORED)));
            }
        }
        orders.sort(Comparator.comparingLong(Visible::time));
        read("sync", 0, orders.size());
        read("person", random.nextInt(orders.size() - 200), 200);
    }

    private void act(Writer writer) {
        int proxy = writer.number % proxies;
        int other = random.nextInt(proxies);
        Session session = new Session(writer.number, ++writer.txnNumber, false);
        Run run = run(writer, STORED);
        Oid id = run.first();
        int dice = random.nextInt(4000);
        if (dice < 40) {
            // The client never got the first reply.
            write(writer, proxy, writer.ns(), session, now, List.of(run));
            retry(writer, other, session, with(run, STORED, dice == 0));
        } else if (dice < 42) {
            write(writer, proxy, writer.ns(), session, now, List.of(with(run, UNCONFIRMED, false)));
            retry(writer, other, session, run);
        } else if (dice < 80) {
            transact(writer, proxy, other, with(run, UNCONFIRMED, false));
        } else if (dice < 100 && !oddIds.isEmpty()) {
            id = oddIds.get(random.nextInt(oddIds.size()));
            Run refused = new Run(id, 1, IdType.OBJECT_ID, Origin.CLIENT, FAILED, 11_000, true, false);
            write(writer, proxy, writer.ns(), session, now, List.of(refused));
        } else if (dice < 120) {
            id = Oid.of(now / SECOND, SERVER, dice);
            write(writer, proxy, writer.ns(), session, now, List.of(Run.of(null, 2, Origin.SERVER, STORED)));
        } else {
            List<Run> runs = dice < 300 ? List.of(run, run(writer, STORED)) : List.of(run);
            write(writer, proxy, writer.ns(), writer.number % 3 == 1 ? null : session, now, runs);
            (writer.number == 0 ? lateIds : ids).add(id);
            return;
        }
        oddIds.add(id);
    }

    private void retry(Writer writer, int proxy, Session session, Run run) {
        long again = writer.busyUntil + random.nextLong(1, 200 * SECOND);
        oddMoments.add(again);
        write(writer, proxy, writer.ns(), session, again, List.of(run));
    }

    private void transact(Writer writer, int proxy, int endsAt, Run run) {
        Session session = new Session(writer.number, writer.txnNumber, true);
        write(writer, proxy, writer.ns(), session, now, List.of(run));
        long end = writer.busyUntil + random.nextLong(1, 8 * SECOND);
        Outcome outcome = random.nextInt(4) == 0 ? ABORTED : STORED;
        oddMoments.add(end);
        writer.busyUntil = end + 500;
        if (random.nextInt(10) > 0) {
            requests.add(new Request(
                    endsAt, end, end + 500, at -> new Event.Transaction(at, writer.client(), session, outcome, 0)));
        }
    }

    private Run run(Writer writer, Outcome outcome) {
        int count = random.nextInt(10) == 0 ? 5 : 1;
        Oid first = Oid.of(now / SECOND - (writer.number == 0 ? 3 : 0), writer.generator, writer.counter);
        writer.counter += count + random.nextInt(2);
        return Run.of(first, count, Origin.CLIENT, outcome);
    }

    private static Run with(Run run, Outcome outcome, boolean retried) {
        return new Run(run.first(), run.count(), run.type(), run.origin(), outcome, 0, false, retried);
    }

    private void write(Writer writer, int proxy, String ns, Session session, long arrived, List<Run> runs) {
        long replied = arrived + random.nextLong(1, random.nextInt(50) == 0 ? 900_000 : 30_000);
        boolean answered = runs.get(0).outcome() != UNCONFIRMED || session.transaction();
        Layout layout = new Layout(false, null);
        writer.busyUntil = replied;
        requests.add(new Request(
                proxy,
                arrived,
                replied,
                at -> new Event.Write(
                        at, writer.client(), "insert", ns, session, null, answered, 0, 0, null, 1, 1, runs, layout)));
        for (Run run : runs) {
            if (ns.equals("shop.orders") && run.first() != null && run.outcome() == STORED) {
                orders.add(new Visible(replied - 1, run.first().plus(run.count() - 1)));
            }
        }
    }

    /** Now and then, goes on from the highest id that it has been shown. */
    private void read(String app, int from, int count) {
        Client client = new Client(100 + from, "10.0.0.100:4000", app, null, null);
        Oid highest = Oid.firstOf(0);
        Oid bound = highest;
        Event.Poll.Previous previous = null;
        for (Visible visible : orders.subList(from, from + count)) {
            if (random.nextInt(30) == 0 && !highest.equals(bound)) {
                bound = highest;
                Oid asked = bound;
                Event.Poll.Previous before = previous;
                long time = visible.time();
                requests.add(new Request(
                        0, time, time, at -> new Event.Poll(at, client, "shop.orders", asked, false, false, before)));
                previous = new Event.Poll.Previous(time, time + 100, 1);
            }
            highest = highest.isBelow(visible.id()) ? visible.id() : highest;
        }
    }

    void writeTo(Path directory) throws IOException {
        for (int proxy = 0; proxy < proxies; proxy++) {
            Event.Start start = new Event.Start(START, "p" + proxy, "0.1.0", "assign", "standard", 77 + proxy);
            AuditLog.Options options = new AuditLog.Options(directory, 1 << 20, null, null);
            try (AuditLog log = AuditLog.open(options, start, InstantSource.fixed(Micros.instant(START)))) {
                log.append(new Event.Server(START, "db:27017", false, SERVER, 0));
                List<Event> events = eventsOf(proxy);
                for (int i = 0; i < events.size(); i++) {
                    log.append(events.get(i));
                    if (i % 100 == 0) {
                        log.flush();
                    }
                }
            }
        }
    }

    /** Numbered by arrival, and logged by reply. */
    private List<Event> eventsOf(int proxy) {
        List<Request> arrivals = requests.stream()
                .filter(request -> request.proxy() == proxy)
                .sorted(Comparator.comparingLong(Request::arrived))
                .toList();
        List<Integer> logged = new ArrayList<>();
        while (logged.size() < arrivals.size()) {
            logged.add(logged.size());
        }
        logged.sort(Comparator.comparingLong(seq -> arrivals.get(seq).replied()));
        Event[] events = new Event[logged.size()];
        int low = logged.size();
        for (int i = logged.size() - 1; i >= 0; i--) {
            int seq = logged.get(i);
            Request request = arrivals.get(seq);
            events[i] = request.event().apply(new Timing(seq, low, request.arrived(), request.replied()));
            low = Math.min(low, seq);
        }
        return List.of(events);
    }
}
