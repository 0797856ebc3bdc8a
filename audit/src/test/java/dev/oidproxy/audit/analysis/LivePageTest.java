package dev.oidproxy.audit.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.internal.live.LivePage;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.audit.report.Review;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class LivePageTest {
    private final LivePage page = Review.live(
            new Event.Start(Traffic.at(0), "p", "test", "assign", "standard", 1, List.of()),
            Path.of("audit"),
            () -> Micros.instant(Traffic.at(1000)));

    /** More processes and namespaces than the live tables hold. Each process writes to 40 namespaces. */
    private Analysis crowd(String padding) {
        Traffic traffic = new Traffic();
        for (int i = 0; i < 1500 * 40; i++) {
            double time = i / 100.0;
            int process = i / 40;
            traffic.add(Traffic.write(
                    Traffic.timing(time, time + 0.001),
                    Traffic.client("shop-7d4b9c8f6-" + process),
                    "tenant" + i % 1100 + ".orders" + padding,
                    null,
                    Traffic.stored(Traffic.id(time, process, i % 40), 1)));
        }
        return traffic.play(Limits.LIVE, page.observer());
    }

    private String render(Analysis analysis, String... gaps) {
        return new String(page.render(analysis, List.of(gaps), List.of()), StandardCharsets.UTF_8);
    }

    @Test
    void fullTablesStillFitAndAreOwnedUpTo() {
        assertThat(render(crowd(""))).contains("Namespaces beyond the first 1,024");
    }

    @Test
    void aPageOverTheLimitIsRefused() {
        Analysis analysis = crowd("\u8868".repeat(200));
        assertThatThrownBy(() -> render(analysis)).isInstanceOf(LivePage.TooLarge.class);
    }

    @Test
    void skippedEventsAreInTheVerdict() {
        Analysis analysis = new Traffic().writer("shop", 1, 0, 0, 5, 10).play(Limits.LIVE, page.observer());
        assertThat(render(analysis, "It skipped some.")).contains("{\"text\":\"It skipped some.\"");
    }
}
