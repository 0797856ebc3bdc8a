package dev.oidproxy.sources.internal.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.verify.Claim.Standing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClaimedIdsTest {
    /** The larger number does not fit in memory. Half of the seconds and generators have their top bit set. */
    @ParameterizedTest
    @ValueSource(ints = {3000, 130_000})
    void overlappingRunsGiveEachIdOnceWithItsBestStanding(int runs) throws IOException {
        Random random = new Random(runs);
        Map<Oid, Standing> expected = new TreeMap<>();
        List<Map.Entry<Oid, Standing>> walked = new ArrayList<>();
        try (Claims claims = new Claims()) {
            for (int run = 0; run < runs; run++) {
                String ns = "shop." + random.nextInt(3);
                Oid first = Oid.of(
                        random.nextInt(2) * 0xf000_0000L,
                        random.nextInt(2) * 0xf0_0000_0000L,
                        random.nextInt(runs / 4));
                int count = 1 + random.nextInt(6);
                Standing standing = Standing.values()[random.nextInt(3)];
                claims.add(Claim.run(ns, 0, first, count, standing));
                for (int i = 0; i < count && ns.equals("shop.1"); i++) {
                    expected.merge(first.plus(i), standing, (one, other) -> one.compareTo(other) < 0 ? one : other);
                }
            }
            for (ClaimedIds ids = new ClaimedIds(claims, "shop.1"); ids.id() != null; ids.advance()) {
                walked.add(Map.entry(ids.id(), ids.standing()));
            }
        }

        assertThat(walked).isEqualTo(List.copyOf(expected.entrySet()));
    }
}
