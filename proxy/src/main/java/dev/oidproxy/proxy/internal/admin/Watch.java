package dev.oidproxy.proxy.internal.admin;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.analysis.LiveAnalysis;
import dev.oidproxy.audit.internal.advice.Commands;
import dev.oidproxy.audit.internal.live.LivePage;
import dev.oidproxy.audit.internal.live.Panel;
import dev.oidproxy.audit.report.Review;
import dev.oidproxy.config.Settings;
import dev.oidproxy.proxy.internal.fleet.Fleet;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The live analysis and its page.
 *
 * @param page null unless it was asked for, and then no points are collected for its charts
 */
public record Watch(LiveAnalysis analysis, @Nullable ReportPage page) {
    public static Watch start(
            Event.Start start, Settings settings, InstantSource clock, Supplier<@Nullable Fleet> fleet) {
        Path log = settings.audit().directory().toAbsolutePath();
        Commands advice = Commands.ofLogs(List.of(log));
        if (!settings.network().adminReport()) {
            return new Watch(LiveAnalysis.start(start, clock, advice::of), null);
        }
        LivePage page = Review.live(start, log, clock);
        LiveAnalysis analysis = LiveAnalysis.start(start, clock, advice::of, page.observer());
        return new Watch(analysis, new ReportPage(analysis, page, clock, () -> panelsOf(fleet.get())));
    }

    private static List<Panel> panelsOf(@Nullable Fleet fleet) {
        return fleet == null ? List.of() : fleet.status().panels();
    }
}
