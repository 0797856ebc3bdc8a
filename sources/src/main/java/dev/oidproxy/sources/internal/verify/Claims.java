package dev.oidproxy.sources.internal.verify;

import dev.oidproxy.audit.Event;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.Spool;
import java.io.Closeable;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Any number of claims. Add them all, then take them by namespace and id. */
final class Claims implements Closeable {
    private static final int OPEN = 1024;
    private static final Claim.Standing[] STANDINGS = Claim.Standing.values();

    /** The latest claim of each writer. Single inserts mostly continue it, which leaves far fewer to sort. */
    private final @Nullable Claim[] open = new Claim[OPEN];

    private final Spool<Claim> sorted = new Spool<>(Claims::compare, new Codec());
    private final List<String> names = new ArrayList<>();
    private final Map<String, Extent> extents = new HashMap<>();
    private boolean taking;

    /** How many documents a namespace has, and the seconds in which their ids lie. */
    static final class Extent {
        long count;
        long first = Long.MAX_VALUE;
        long last = Long.MIN_VALUE;

        private final int number;

        private Extent(int number) {
            this.number = number;
        }
    }

    void add(Claim claim) {
        Extent extent = extents.get(claim.ns());
        if (extent == null) {
            extent = new Extent(names.size());
            extents.put(claim.ns(), extent);
            names.add(claim.ns());
        }
        extent.count += claim.standing() == Claim.Standing.HIDDEN ? 0 : claim.count();
        extent.first = Math.min(extent.first, claim.low().seconds());
        extent.last = Math.max(extent.last, claim.high().seconds());

        int slot = (Long.hashCode(claim.low().generator()) + 31 * claim.ns().hashCode()) & (OPEN - 1);
        Claim before = open[slot];
        Claim joined = before == null ? null : before.joinedWith(claim);
        open[slot] = joined == null ? claim : joined;
        if (joined == null && before != null) {
            sorted.add(before);
        }
    }

    Extent extent(String ns) {
        Extent extent = extents.get(ns);
        return extent != null ? extent : new Extent(-1);
    }

    Set<String> namespaces() {
        return Set.copyOf(names);
    }

    /** The lowest claim that is left in this namespace. It passes over what is left of earlier ones. */
    @Nullable
    Claim peek(String ns) {
        Claim next = peek();
        for (; next != null && next.ns().compareTo(ns) < 0; next = sorted.peek()) {
            sorted.poll();
        }
        return next != null && next.ns().equals(ns) ? next : null;
    }

    /** Removes the claim that was just seen. */
    void advance() {
        sorted.poll();
    }

    /** Gives up its claims, each under the name that its collection had after all these drops and renames. */
    Claims after(List<Event.Drop> changes) throws IOException {
        Claims moved = new Claims();
        Map<Integer, String> byEra = new HashMap<>();
        String ns = "";
        try (this) {
            for (Claim claim = peek(); claim != null; advance(), claim = peek()) {
                if (!claim.ns().equals(ns)) {
                    ns = claim.ns();
                    byEra.clear();
                }
                String name = ns;
                moved.add(claim.in(byEra.computeIfAbsent(
                        claim.era(), era -> follow(name, changes.subList(era, changes.size())))));
            }
        }
        return moved;
    }

    @Override
    public void close() throws IOException {
        sorted.close();
    }

    private static String follow(String ns, List<Event.Drop> changes) {
        String name = ns;
        for (Event.Drop change : changes) {
            if (change.renamedTo() != null && change.ns().equals(name)) {
                name = change.renamedTo();
            } else if (change.covers(name)) {
                break;
            }
        }
        return name;
    }

    private @Nullable Claim peek() {
        if (!taking) {
            taking = true;
            for (Claim claim : open) {
                if (claim != null) {
                    sorted.add(claim);
                }
            }
        }
        return sorted.peek();
    }

    private static int compare(Claim one, Claim other) {
        return one.ns().equals(other.ns())
                ? one.low().compareTo(other.low())
                : one.ns().compareTo(other.ns());
    }

    private final class Codec implements Spool.Codec<Claim> {
        @Override
        @SuppressWarnings("EnumOrdinal") // The file does not outlive the process.
        public void write(Claim claim, DataOutput out) throws IOException {
            out.writeInt(extent(claim.ns()).number);
            out.writeInt(claim.era());
            out.writeInt(claim.count());
            out.writeByte(claim.standing().ordinal());
            out.writeBoolean(claim.exact());
            out.writeInt((int) claim.low().seconds());
            out.writeLong(claim.exact() ? claim.low().tail() : claim.high().seconds());
        }

        @Override
        public Claim read(DataInput in) throws IOException {
            String ns = names.get(in.readInt());
            int era = in.readInt();
            int count = in.readInt();
            Claim.Standing standing = STANDINGS[in.readByte()];
            boolean exact = in.readBoolean();
            long second = Integer.toUnsignedLong(in.readInt());
            return exact
                    ? Claim.run(ns, era, new Oid(second, in.readLong()), count, standing)
                    : Claim.somewhereIn(ns, era, second, in.readLong(), count, standing);
        }
    }
}
