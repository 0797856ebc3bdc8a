package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Looks for generators made of a host and a process id. One id cannot show that; a handshake or a family can. */
final class LegacyLayout {
    /** The first version of each driver whose generator bytes are random. */
    private static final Map<String, List<Integer>> RANDOM_SINCE = Map.of(
            "mongo-java-driver", List.of(3, 10),
            "mongo-csharp-driver", List.of(2, 11),
            "mongo-ruby-driver", List.of(2, 20),
            "nodejs", List.of(4, 0),
            "PyMongo", List.of(3, 8),
            "mgo", List.of(Integer.MAX_VALUE, 0));

    private static final Pattern VERSION = Pattern.compile("v?(\\d{1,4})\\.(\\d{1,4})");
    private static final int PID_BITS = 16;

    /** Among more generators than this, two share three bytes by chance too often. */
    private static final int FEW = 200;

    private static final int BEYOND_CHANCE = 5;
    private static final int REDRAWN_IN_A_ROW = 8;
    private static final int NEXT_COUNTER = 64;
    private static final int NEXT_PID = 256;

    /** The generators that share bytes 4 to 6. */
    private static final class Family {
        final List<Long> redrawn = new ArrayList<>(1);
        Oid latest;
        int members = 1;

        Family(Oid first) {
            latest = first;
            redrawn.add(first.generator());
        }
    }

    private final Findings findings;
    private final RecentMap<Long, Family> families;

    LegacyLayout(Findings findings, int capacity) {
        this.findings = findings;
        this.families = new RecentMap<>(capacity);
    }

    static long host(long generator) {
        return generator >>> PID_BITS;
    }

    /**
     * Takes the first ids of a new generator.
     *
     * @return if its last two bytes are drawn anew for every id, as Node's bson 1.x does in process 1, the generators
     *     that were taken for separate ones; else nothing
     */
    List<Long> meet(Arrival ids) {
        Client client = ids.client();
        if (client != null && ids.origin() == Origin.CLIENT && isOld(client)) {
            String driver = client.driver() + " " + Objects.requireNonNullElse(client.driverVersion(), "");
            raise(
                    driver.strip(),
                    "The handshake names a driver that makes generator bytes from a host and a process id.",
                    ids);
        }
        Oid id = ids.first();
        Family family = families.get(host(id.generator()));
        if (family == null) {
            families.put(host(id.generator()), new Family(id));
            return List.of();
        }
        if (family.latest.generator() == id.generator() || id.generator() == 0) {
            return List.of();
        }
        int step = Math.abs(Arrival.distance(family.latest.counter(), id.counter()));
        if (step == 0 || step > NEXT_COUNTER || Math.abs(id.generator() - family.latest.generator()) <= NEXT_PID) {
            family.redrawn.clear();
        }
        family.redrawn.add(id.generator());
        family.latest = id;
        if (++family.members >= BEYOND_CHANCE || families.values().size() <= FEW) {
            raise(
                    familyName(id.generator()),
                    "Several generators share their first three bytes, as the processes of one host do in the older layout.",
                    ids);
        }
        return family.redrawn.size() >= REDRAWN_IN_A_ROW ? List.copyOf(family.redrawn) : List.of();
    }

    static String familyName(long generator) {
        return Oid.generatorHex(generator).substring(0, 6) + "xxxx";
    }

    private void raise(String subject, String evidence, Arrival ids) {
        findings.of(Finding.Kind.LEGACY_LAYOUT, subject, evidence).add(1, ids);
    }

    private static boolean isOld(Client client) {
        String driver = Objects.requireNonNullElse(client.driver(), "");
        int wrapper = driver.indexOf('|');
        List<Integer> since = RANDOM_SINCE.get(wrapper < 0 ? driver : driver.substring(0, wrapper));
        if (since == null) {
            return false;
        }
        Matcher version = VERSION.matcher(Objects.requireNonNullElse(client.driverVersion(), ""));
        if (!version.lookingAt()) {
            return since.get(0) == Integer.MAX_VALUE;
        }
        int major = Integer.parseInt(version.group(1));
        return major < since.get(0) || (major == since.get(0) && Integer.parseInt(version.group(2)) < since.get(1));
    }
}
