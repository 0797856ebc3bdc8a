package dev.oidproxy.cli;

import dev.oidproxy.audit.internal.Table;
import dev.oidproxy.audit.internal.Table.Align;
import dev.oidproxy.config.Values;
import dev.oidproxy.objectid.Odds;
import dev.oidproxy.objectid.Odds.Layout;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import tools.jackson.core.JsonGenerator;

@Command(
        name = "odds",
        description = "The chance that a fleet shares generator bytes, and that it makes an id twice.",
        showDefaultValues = true)
@SuppressWarnings("NullAway.Init")
final class OddsCommand implements Callable<Integer> {
    private static final int OLD_PID_MAX = 32_768;
    private static final int WINDOWS_PID_MAX = 65_536;
    private static final int WINDOWS_PID_STEP = 4;
    private static final String MODEL = """
            The model: generator bytes, host name hashes, PIDs and first counter values are uniformly
            random, and no process is a clone of another. Two processes make the same id when they
            share generator bytes and their counters meet within one second. Pairs count as
            independent. A duplicate does harm only if both documents go to one collection.""";

    @Spec
    private CommandSpec spec;

    @Option(names = "--hosts", paramLabel = "N", description = "Hosts.")
    private String hosts = "100";

    @Option(names = "--processes", paramLabel = "N", description = "Processes on each host.")
    private String processes = "8";

    @Option(names = "--rate", paramLabel = "N", description = "Ids a second from each process.")
    private String rate = "100";

    @Option(names = "--period", paramLabel = "DURATION", description = "How long they run, such as 12h, 30d or 1y.")
    private String period = "1y";

    @Option(names = "--lifetime", paramLabel = "DURATION", description = "How often all are restarted; else never.")
    private @Nullable String lifetime;

    @Option(names = "--drift", paramLabel = "PERCENT", description = "How much the rates of two processes differ.")
    private String drift = "1";

    @Option(names = "--pid-max", paramLabel = "N", description = "The hosts' kernel.pid_max, for the legacy layout.")
    private String pidMax = "4194304";

    @Mixin
    private ToolOutput output;

    private record Row(String name, String title, Odds odds) {}

    @Override
    public Integer call() {
        long seconds = seconds("--period", period);
        Odds.Fleet fleet = new Odds.Fleet(
                count("--hosts", hosts, 1, 1_000_000_000),
                count("--processes", processes, 1, WINDOWS_PID_MAX / WINDOWS_PID_STEP),
                count("--rate", rate, 1, 1_000_000_000),
                seconds,
                lifetime == null ? seconds : seconds("--lifetime", lifetime),
                count("--drift", drift.replace("%", ""), 0, 100) / 100.0);
        long pids = count("--pid-max", pidMax, Math.max(2, fleet.processes()), 1L << 32);
        List<Row> rows = List.of(
                row("current", "current: 5 random bytes", fleet, Layout.random(Odds.GENERATOR_BITS)),
                row("legacy", "legacy, pid_max " + pids, fleet, legacy(pids, 1)),
                row("legacy_small_pids", "legacy, pid_max " + OLD_PID_MAX, fleet, legacy(OLD_PID_MAX, 1)),
                row(
                        "legacy_windows",
                        "legacy, Windows PIDs in steps of 4",
                        fleet,
                        legacy(WINDOWS_PID_MAX, WINDOWS_PID_STEP)),
                row("legacy_pid1", "legacy, all PID 1, own host names", fleet, Layout.containers(Odds.HOST_BITS)),
                row(
                        "legacy_pid1_host_name",
                        "legacy, all PID 1, the host's name",
                        fleet,
                        Layout.containersNamedAsHost(Odds.HOST_BITS)));
        double hostHashes = Odds.ofHostHashes(fleet.hosts(), Odds.HOST_BITS);
        return output.print(out -> text(fleet, rows, hostHashes, out), json -> json(rows, hostHashes, json));
    }

    private void text(Odds.Fleet fleet, List<Row> rows, double hostHashes, PrintWriter out) {
        out.printf(
                "Hosts: %s. Processes on each: %s, %s. Ids a second from each: %s, differing by %s%%. Period: %s.%n%n",
                fleet.hosts(),
                fleet.processes(),
                lifetime == null ? "never restarted" : "restarted every " + lifetime,
                fleet.rate(),
                Math.round(fleet.drift() * 100),
                period);
        new Table(1)
                .column("Layout", Align.LEFT, 37, rows.stream().map(Row::title))
                .column(
                        "Shared generator bytes",
                        Align.LEFT,
                        24,
                        rows.stream().map(row -> chance(row.odds().sharedGenerator())))
                .column(
                        "A duplicate id",
                        Align.LEFT,
                        0,
                        rows.stream().map(row -> chance(row.odds().duplicate())))
                .lines()
                .forEach(out::println);
        out.printf("%nTwo host names with the same 3-byte hash: %s.%n%n%s%n", chance(hostHashes), MODEL);
    }

    private static void json(List<Row> rows, double hostHashes, JsonGenerator json) {
        json.writeArrayPropertyStart("layouts");
        for (Row row : rows) {
            json.writeStartObject()
                    .writeStringProperty("layout", row.name())
                    .writeNumberProperty("sharedGenerator", row.odds().sharedGenerator())
                    .writeNumberProperty("duplicate", row.odds().duplicate())
                    .writeEndObject();
        }
        json.writeEndArray()
                .writeNumberProperty("sharedHostHash", hostHashes)
                .writeStringProperty("model", MODEL.replace('\n', ' '));
    }

    private static String chance(double chance) {
        if (chance == 0) {
            return "none";
        } else if (chance > 0.999) {
            return "over 99.9%";
        } else if (chance >= 0.01) {
            return String.format(Locale.ROOT, "%.1f%%", 100 * chance);
        }
        return String.format(Locale.ROOT, chance > 1e-10 ? "1 in %,.0f" : "1 in %.1e", 1 / chance);
    }

    private static Row row(String name, String title, Odds.Fleet fleet, Layout layout) {
        return new Row(name, title, Odds.of(fleet, layout, Odds.COUNTER_BITS));
    }

    private static Layout legacy(long pidMax, int step) {
        return Layout.legacy(Odds.HOST_BITS, Odds.PID_BITS, pidMax, step);
    }

    private long count(String option, String text, long least, long most) {
        return Converters.read(spec, option + ": ", () -> Values.count(text, least, most));
    }

    private long seconds(String option, String text) {
        long seconds =
                Converters.read(spec, option + ": ", () -> Values.duration(text).toSeconds());
        if (seconds < 1) {
            throw new ParameterException(spec.commandLine(), option + ": expected at least 1s");
        }
        return seconds;
    }
}
