package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.internal.generator.Digest;
import dev.oidproxy.audit.internal.generator.SeenIds;
import dev.oidproxy.audit.internal.generator.Sketch;
import dev.oidproxy.audit.internal.generator.Sketch.Sample;
import dev.oidproxy.audit.internal.generator.Sketch.Sign;
import dev.oidproxy.audit.internal.generator.Trail;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;

/**
 * Finds one generator that is cloned behind several members of a fleet. Each member tells a few real ids of each
 * generator, and looks up those of the others among all that it has seen itself.
 */
final class FleetClones {
    /** They may be clones that made one id each, but most are random bytes. */
    private static final int ONE_OFFS = 8;

    private final GeneratorDetector generators;
    private final Random random;

    private record Told(String member, Sketch sketch) {}

    FleetClones(GeneratorDetector generators, long seed) {
        this.generators = generators;
        this.random = new Random(seed);
        generators.joinFleet();
    }

    /** If not all fit, chance chooses anew each time: a fixed rota could fall in step with a reader's pauses. */
    byte[] digest(long now) {
        List<Trail> regulars = new ArrayList<>();
        List<Trail> oneOffs = new ArrayList<>();
        generators
                .all()
                .map(generator -> generator.trail)
                .filter(Objects::nonNull)
                .filter(trail -> trail.age(now))
                .forEach(trail -> (trail.isOneOff() ? oneOffs : regulars).add(trail));
        Collections.shuffle(regulars, random);
        regulars.addAll(oneOffs.subList(Math.max(0, oneOffs.size() - ONE_OFFS), oneOffs.size()));
        Digest digest = new Digest();
        for (Trail trail : regulars) {
            if (!digest.add(trail.sketch())) {
                break;
            }
        }
        return digest.bytes();
    }

    void compare(Map<String, byte[]> digestsByMember, long now) {
        Map<Long, Generator> known = new HashMap<>();
        generators.all().forEach(generator -> {
            if (generator.trail != null) {
                known.put(generator.trail.generator(), generator);
            }
        });
        Map<Long, List<Told>> told = new TreeMap<>();
        digestsByMember.forEach((member, digest) -> {
            for (Sketch sketch : Digest.read(digest, known::containsKey)) {
                told.computeIfAbsent(sketch.generator(), unused -> new ArrayList<>())
                        .add(new Told(member, sketch));
            }
        });
        told.forEach((bytes, all) -> judge(Objects.requireNonNull(known.get(bytes)), all, now));
    }

    private void judge(Generator generator, List<Told> all, long now) {
        Trail trail = Objects.requireNonNull(generator.trail);
        trail.age(now);
        List<Sketch> sketches = all.stream().map(Told::sketch).toList();
        sketches.forEach(trail::hear);
        List<Sketch> twins = trail.twinsAmong(sketches);
        for (Told told : all) {
            Sketch sketch = told.sketch;
            List<Oid> examples = clash(trail, sketch, generators.seen);
            Sign sign =
                    !examples.isEmpty() ? Sign.SAME_COUNTER : twins.contains(sketch) ? Sign.TWO_COUNTERS : Sign.NONE;
            if (sign != Sign.NONE) {
                trail.found(sign, now);
                generator.clonedBehind(told.member, sign, examples, now);
            } else if (sketch.found() != Sign.NONE) {
                generator.clonedBehind(told.member, sketch.found(), examples, now);
            }
        }
    }

    /** An id from here and one from there, or none. */
    private static List<Oid> clash(Trail trail, Sketch sketch, SeenIds seen) {
        for (Sample sample : sketch.samples()) {
            Oid own = trail.clash(sample.id(), seen);
            if (own != null) {
                return List.of(own, sample.id());
            }
        }
        return List.of();
    }
}
