package dev.oidproxy.proxy.internal.admin;

import dev.oidproxy.audit.analysis.LiveAnalysis;
import dev.oidproxy.audit.internal.live.LivePage;
import dev.oidproxy.audit.internal.live.Panel;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Shares one rendering of the live report among all who ask, since the analysis stands still while it renders. */
public final class ReportPage {
    private static final Duration FRESH = Duration.ofSeconds(2);

    private final Supplier<Future<byte[]>> render;
    private final InstantSource clock;
    private @Nullable Future<byte[]> latest;
    private volatile Instant finished = Instant.EPOCH;

    ReportPage(LiveAnalysis live, LivePage page, InstantSource clock, Supplier<List<Panel>> panels) {
        this.clock = clock;
        this.render = () -> live.ask((analysis, gaps) -> {
            try {
                return page.render(analysis, gaps, panels.get());
            } finally {
                finished = clock.instant();
            }
        });
    }

    synchronized Future<byte[]> get() {
        // Without abs, a clock that was set back would freeze the page.
        if (latest == null
                || (latest.isDone()
                        && Duration.between(finished, clock.instant()).abs().compareTo(FRESH) >= 0)) {
            latest = render.get();
        }
        return latest;
    }
}
