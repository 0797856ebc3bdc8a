package dev.oidproxy.proxy.internal.fleet;

import dev.oidproxy.audit.PrintableJson;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.Table;
import dev.oidproxy.audit.internal.Times;
import dev.oidproxy.audit.internal.live.Panel;
import dev.oidproxy.config.Settings;
import dev.oidproxy.config.SettingsLoader;
import dev.oidproxy.proxy.internal.fence.FleetMember.State;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * The members of a fleet, and what holds each namespace back. The components' names are those of its JSON.
 *
 * @param time by the store's clock
 */
public record FleetStatus(Instant time, List<MemberRow> members, List<NamespaceRow> namespaces, List<String> notes) {
    /**
     * @param trouble as the member last told it
     * @param delaySeconds that it alone would cause; null if it causes none any more
     */
    public record MemberRow(
            String member,
            String address,
            String version,
            String health,
            @Nullable String trouble,
            double silentSeconds,
            @Nullable Double delaySeconds,
            double clockOffsetSeconds) {}

    /**
     * @param app of the write that holds it
     * @param session and {@code txnNumber} are as in the audit log
     */
    public record NamespaceRow(
            String ns,
            double delaySeconds,
            String member,
            String cause,
            @Nullable String app,
            @Nullable String session,
            @Nullable Long txnNumber,
            String text) {}

    /**
     * @param uri a connection string, or {@code env:NAME}
     * @throws IllegalArgumentException if that or the password file cannot be used
     */
    public static FleetStatus read(String uri, @Nullable Path passwordFile) throws IOException {
        Settings.Fence defaults = SettingsLoader.load(Map.of(), Map.of()).fence();
        try (Store store = new Store(StoreAddress.of(uri, passwordFile))) {
            long time = store.time();
            List<RunDocument> runs = store.read(defaults);
            List<String> notes = runs.isEmpty()
                    ? List.of("No proxy has joined at " + store + " lately. The database in the connection string"
                            + " must be that of their --fleet.")
                    : List.of();
            return StatusRows.of(new Roll(runs, time), notes);
        }
    }

    public List<Panel> panels() {
        String live = Text.label(State.LIVE);
        long count = members.stream().filter(row -> row.health().equals(live)).count();
        List<String> head =
                new ArrayList<>(List.of(Words.count(count, "live member") + " at " + Times.time(time) + " UTC."));
        head.addAll(notes);
        return List.of(
                new Panel(
                        "Fleet",
                        head,
                        List.of("Member", "Address", "Version", "Health", "Last heard", "Delay", "Clock"),
                        members.stream().map(FleetStatus::cells).toList()),
                new Panel(
                        "What holds the fence back",
                        List.of(),
                        List.of("Namespace", "Delay", "Member", "Held by"),
                        namespaces.stream()
                                .map(row -> List.of(row.ns(), Words.span(row.delaySeconds()), row.member(), row.text()))
                                .toList()));
    }

    private static List<String> cells(MemberRow row) {
        double offset = row.clockOffsetSeconds();
        return List.of(
                row.member(),
                row.address(),
                row.version(),
                row.health() + (row.trouble() == null ? "" : ", " + row.trouble()),
                Words.span(row.silentSeconds()) + " ago",
                row.delaySeconds() == null ? "none" : Words.span(row.delaySeconds()),
                offset == 0 ? "right" : Words.span(offset) + (offset < 0 ? " slow" : " fast"));
    }

    public String toText() {
        List<String> lines = new ArrayList<>();
        for (Panel panel : panels()) {
            panel.notes().forEach(note -> lines.add(Text.printable(note)));
            if (!panel.rows().isEmpty()) {
                Table table = new Table(2);
                for (int i = 0; i < panel.columns().size(); i++) {
                    int column = i;
                    table.column(
                            panel.columns().get(i),
                            Table.Align.LEFT,
                            0,
                            panel.rows().stream().map(row -> row.get(column)));
                }
                lines.add("");
                lines.addAll(table.lines());
            }
        }
        return String.join("\n", lines) + "\n";
    }

    public String toJson() {
        return JsonMapper.builder(PrintableJson.factory().build()).build().writeValueAsString(this) + "\n";
    }
}
