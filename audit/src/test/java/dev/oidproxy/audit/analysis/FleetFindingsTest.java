package dev.oidproxy.audit.analysis;

import static dev.oidproxy.audit.analysis.Lists.only;
import static dev.oidproxy.audit.analysis.Traffic.at;
import static dev.oidproxy.audit.analysis.Traffic.id;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.analysis.Finding.Kind;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the records of a fleet's members turn into. */
class FleetFindingsTest {
    private final Traffic traffic = new Traffic();

    private void uncovered(double from, double... times) {
        for (double time : times) {
            traffic.add(new Event.Uncovered(at(time), at(from)));
        }
    }

    @Test
    void theRecordsOfOnePeriodAreMerged() {
        uncovered(10, 10.5, 15, 22);

        Finding finding = only(traffic.review(), Kind.FENCE_GAP);

        assertThat(finding.count()).isEqualTo(1);
        assertThat(finding.first()).isEqualTo(Micros.instant(at(10)));
        assertThat(finding.last()).isEqualTo(Micros.instant(at(22)));
        assertThat(finding.headline())
                .isEqualTo(
                        "The fleet's fence did not cover proxy p for 12.0 s (2027-01-15 08:00:10 to 08:00:22 UTC), so"
                                + " readers on other members may have missed documents");
    }

    @Test
    void allPeriodsAreCountedAndTheLatestNamed() {
        for (int i = 0; i < 25; i++) {
            uncovered(60 * i, 60 * i + 1, 60 * i + 2);
        }

        Finding finding = only(traffic.review(), Kind.FENCE_GAP);

        assertThat(finding.count()).isEqualTo(25);
        assertThat(finding.headline()).contains("for 50.0 s in 25 periods");
        assertThat(finding.evidence())
                .contains("08:15:00 to 08:15:02", "08:24:00 to 08:24:02")
                .doesNotContain("08:14:00");
        assertThat(finding.details().get("periods")).asInstanceOf(LIST).hasSize(10);
    }

    @Test
    void eachProxyHasItsOwnPeriods() {
        uncovered(10, 11, 13);
        uncovered(11, 12, 14);
        traffic.proxyOf = event -> ((Event.Uncovered) event).from() == at(10) ? "a" : "b";

        assertThat(traffic.review().findings())
                .extracting(finding -> finding.subject() + " " + finding.count())
                .containsExactlyInAnyOrder("proxy a 1", "proxy b 1");
    }

    @Test
    void documentsBehindAFenceAreCountedByNamespace() {
        traffic.add(new Event.Late(at(9), "shop.orders", id(1, 7, 1), 3, id(8, 0, 0), "east", "checkout"))
                .add(new Event.Late(at(10), "shop.orders", id(7, 7, 4), 1, id(9, 0, 0), "west", null))
                .add(new Event.Late(at(11), "shop.carts", id(9, 7, 5), 1, id(9, 9, 0), "east", "checkout"));

        List<Finding> findings = traffic.review().findings();

        assertThat(findings)
                .extracting(Finding::headline)
                .containsExactly(
                        "4 documents that checkout, an unnamed application wrote to shop.orders came behind the fence of east, west",
                        "1 document that checkout wrote to shop.carts came behind the fence of east");
        assertThat(findings.get(0).evidence()).contains("by up to 7.0 s");
        assertThat(findings.get(0).examples()).containsExactly(id(1, 7, 1), id(7, 7, 4));
        assertThat(findings.get(0).apps()).containsExactly("checkout");
        assertThat(findings.get(0).namespaces()).containsExactly("shop.orders");
    }

    @Test
    void aMemberThatDoesNotFenceHasItsAdvice() {
        traffic.add(new Event.Unfenced(
                Traffic.timing(1, 1), Traffic.client("sync"), Traffic.NS, Event.Unfenced.Cause.MEMBER_UNFENCED));

        assertThat(only(traffic.review(), Kind.UNFENCED_READER).advice())
                .isEqualTo("Give all members the same --fence.");
    }
}
