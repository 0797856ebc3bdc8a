package dev.oidproxy.bench.speed;

import static dev.oidproxy.lab.wire.Documents.json;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.analysis.LiveAnalysis;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.Message;
import dev.oidproxy.codec.WriteCommand;
import dev.oidproxy.codec.WriteType;
import dev.oidproxy.codec.internal.IdInterval;
import dev.oidproxy.codec.internal.IdRead;
import dev.oidproxy.config.Settings;
import dev.oidproxy.config.SettingsLoader;
import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.objectid.IdGenerator;
import dev.oidproxy.objectid.IdScheme;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.proxy.internal.events.EventStream;
import dev.oidproxy.proxy.internal.events.PendingWrite;
import dev.oidproxy.proxy.internal.fence.Fence;
import dev.oidproxy.proxy.internal.fence.FenceListener;
import dev.oidproxy.proxy.internal.fence.FencedReaders;
import dev.oidproxy.proxy.internal.fence.ReadPlan;
import dev.oidproxy.proxy.internal.fleet.Fleet;
import dev.oidproxy.proxy.internal.fleet.Identity;
import dev.oidproxy.proxy.internal.fleet.Store;
import dev.oidproxy.proxy.internal.fleet.StoreClock;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** A proxy without its sockets and its log. Its fence, analysis and membership are real; its one client is made up. */
final class SimulatedMember implements Fleet.Proxy, AutoCloseable {
    private static final List<String> COLLECTIONS = List.of("orders", "payments", "shipments", "events");
    private static final String DATABASE = "shop";
    private static final long GENERATORS = 1L << 40;
    private static final Document STORED = Document.of(Documents.bytes(json("{n: 1, ok: 1}")));
    private static final Client WRITER = new Client(1, "192.0.2.1:50000", "checkout", null, null);
    private static final Client READER = new Client(2, "192.0.2.1:50001", "export", null, null);
    private static final IdRead POLL = new IdRead(
            DATABASE + "." + COLLECTIONS.get(0),
            IdInterval.above(Oid.firstOf(0), false),
            IdRead.Order.ASCENDING,
            0,
            0,
            false,
            false,
            false,
            IdRead.Isolation.LOCAL,
            0);

    private final IdGenerator ids = new IdGenerator(IdScheme.STANDARD, generator(), 0, InstantSource.system());
    private final LiveAnalysis analysis;
    private final EventStream events;
    private final FencedReaders readers;
    private final @Nullable Store store;
    private final @Nullable Fleet fleet;
    private @Nullable PendingWrite inFlight;
    private int writes;

    /** @param uri the store's; null for a proxy that works alone */
    SimulatedMember(@Nullable String uri) {
        Map<String, String> flags = new HashMap<>(Map.of("fence", DATABASE + ".*"));
        if (uri != null) {
            flags.put("fleet", uri);
        }
        Settings settings = SettingsLoader.load(flags, Map.of());
        Settings.Fleet membership = settings.fleet();
        InstantSource own = InstantSource.system();
        StoreClock storeClock = new StoreClock(own.millis(), System::nanoTime);
        InstantSource clock = membership == null ? own : storeClock;
        Fence fence = new Fence(settings.fence(), clock, () -> 0, membership != null);
        Identity who = new Identity(HexFormat.of().toHexDigits(generator(), 12), "192.0.2.1:27117", "development");
        analysis = LiveAnalysis.start(
                new Event.Start(Micros.of(own.instant()), who.run(), who.version(), "assign", "standard", generator()),
                own);
        events = new EventStream(List.of(analysis::offer, new FenceListener(fence)), own);
        readers = new FencedReaders(fence, clock);
        if (membership == null) {
            store = null;
            fleet = null;
        } else {
            store = Store.of(membership);
            store.set(storeClock);
            fleet = new Fleet(store, membership.lease(), who, fence, storeClock, own, this);
        }
    }

    private static long generator() {
        return ThreadLocalRandom.current().nextLong(GENERATORS);
    }

    void join() throws IOException {
        Objects.requireNonNull(fleet).join();
    }

    /** How often it has failed to reach the store, or lost its lease. */
    long mishaps() {
        return fleet == null ? 0 : fleet.failures() + fleet.lapses();
    }

    /** Answers the insert in flight, or begins one in the next collection. */
    void stepWriter() {
        if (inFlight != null) {
            inFlight.answered(STORED);
            inFlight = null;
            return;
        }
        String collection = COLLECTIONS.get(writes++ % COLLECTIONS.size());
        byte[] bytes = OpMsg.insert(DATABASE, collection, List.of(json("{_id: {$oid: '%s'}}", ids.next())))
                .encode(1)
                .bytes();
        Message message = Message.parse(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN));
        inFlight = PendingWrite.arrived(events, WRITER, WriteCommand.read(WriteType.INSERT, message), message.body());
    }

    /** Makes a fenced read that need not wait, and returns how far behind the present it is cut, in seconds. */
    double read() {
        ReadPlan plan = readers.begin(POLL, READER, ReadPlan.Role.PRIMARY, false);
        ReadPlan.Step step = plan.next(plan.patience());
        for (; step instanceof ReadPlan.Step.Ask; step = plan.next(plan.patience())) {
            plan.found(null);
        }
        IdInterval hidden = Objects.requireNonNull(((ReadPlan.Step.Send) step).hidden());
        return System.currentTimeMillis() / 1000.0
                - Objects.requireNonNull(hidden.lower()).seconds();
    }

    @Override
    public boolean hasTransactions() {
        return true;
    }

    @Override
    public boolean hasHadClients() {
        return true;
    }

    @Override
    public Optional<String> trouble() {
        return Optional.empty();
    }

    @Override
    public void log(Event event) {
        events.publishNow(event);
    }

    @Override
    public byte[] digest() {
        return analysis.digest();
    }

    @Override
    public void compare(Map<String, byte[]> digestsByMember) {
        analysis.compare(digestsByMember);
    }

    @Override
    public void close() {
        if (fleet != null && store != null) {
            fleet.close();
            store.close();
        }
        analysis.close();
    }
}
