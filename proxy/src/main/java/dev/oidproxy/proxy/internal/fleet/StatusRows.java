package dev.oidproxy.proxy.internal.fleet;

import dev.oidproxy.audit.Session;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.Words;
import dev.oidproxy.proxy.internal.fence.FleetBound;
import dev.oidproxy.proxy.internal.fence.FleetBound.Brake;
import dev.oidproxy.proxy.internal.fence.FleetMember;
import dev.oidproxy.proxy.internal.fence.Standing;
import dev.oidproxy.proxy.internal.fence.Standing.Held;
import dev.oidproxy.proxy.internal.fence.Standing.Lag;
import dev.oidproxy.proxy.internal.fleet.FleetStatus.MemberRow;
import dev.oidproxy.proxy.internal.fleet.FleetStatus.NamespaceRow;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out a {@link FleetStatus} from a reading of the store. */
final class StatusRows {
    private static final String OTHER_NAMESPACES = "*";

    private StatusRows() {}

    static FleetStatus of(Roll roll, List<String> own) {
        List<String> notes = new ArrayList<>(own);
        roll
                .live()
                .filter(RunDocument::readable)
                .collect(Collectors.groupingBy(
                        run -> Roll.valuesOf(run.member().standing().settings()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .stream()
                .max(Comparator.comparingInt(List::size))
                .map(most -> most.get(0))
                .ifPresent(usual -> notes.addAll(roll.differencesFrom(
                        usual.who().run(), usual.member().standing().settings())));
        List<MemberRow> members = roll.runs().stream()
                .sorted(Comparator.comparing(roll::stateOf)
                        .thenComparing(run -> run.who().address()))
                .map(run -> memberRow(run, roll))
                .toList();
        return new FleetStatus(Instant.ofEpochMilli(roll.time()), members, namespaceRows(roll), notes);
    }

    private static MemberRow memberRow(RunDocument run, Roll roll) {
        FleetMember member = run.member();
        return new MemberRow(
                member.name(),
                run.who().address(),
                run.who().version(),
                Text.label(roll.stateOf(run)),
                run.trouble().isEmpty() || member.stopped() ? null : run.trouble(),
                Math.max(0, roll.time() - member.seen()) / 1000.0,
                roll.bound()
                        .hardestOf(member)
                        .map(brake -> delayOf(brake, roll))
                        .orElse(null),
                run.clockOffset() / 1000.0);
    }

    private static List<NamespaceRow> namespaceRows(Roll roll) {
        Set<String> names = new TreeSet<>(roll.bound().gates());
        for (RunDocument run : roll.runs()) {
            run.member().standing().given().forEach(given -> names.add(given.gate()));
            run.member().standing().settings().namespaces().stream()
                    .filter(pattern -> !pattern.contains("*"))
                    .forEach(names::add);
        }
        return Stream.concat(names.stream().filter(name -> name.contains(".")), Stream.of(Standing.EVERY_GATE))
                .flatMap(name -> roll.bound().brakeOf(name).map(brake -> namespaceRow(name, brake, roll)).stream())
                .sorted(Comparator.comparingDouble(row -> -row.delaySeconds()))
                .toList();
    }

    private static NamespaceRow namespaceRow(String gate, Brake brake, Roll roll) {
        Held hold = brake.hold();
        Lag lag = brake.lag();
        String ns = gate.equals(Standing.EVERY_GATE) ? OTHER_NAMESPACES : gate;
        double delay = delayOf(brake, roll);
        String member = brake.member().name();
        long silence = roll.time() - brake.member().seen();
        if (hold != null) {
            Session session = hold.session();
            String hash = session == null ? null : HexFormat.of().toHexDigits(session.hash());
            Long number = session == null ? null : session.txnNumber();
            String text = words(hold.why())
                    + by(hold.writer())
                    + (session == null ? "" : " (session " + hash + ", txnNumber " + number + ")");
            return new NamespaceRow(ns, delay, member, Text.label(hold.why()), hold.writer(), hash, number, text);
        } else if (lag != null) {
            String text = "ids" + by(lag.writer()) + " arrive up to " + Words.span(lag.millis() / 1000.0) + " old";
            return new NamespaceRow(ns, delay, member, "old_ids", lag.writer(), null, null, text);
        } else if (silence > FleetBound.SILENT_AFTER_MILLIS) {
            String text = "it has been silent for " + Words.span(silence / 1000.0) + ", and may have writes in flight";
            return new NamespaceRow(ns, delay, member, "silence", null, null, null, text);
        }
        return new NamespaceRow(ns, delay, member, "clock", null, null, null, "only fence-lag and the servers' clocks");
    }

    private static String by(@Nullable String app) {
        return app == null ? "" : " of " + app;
    }

    private static String words(Standing.Why why) {
        return switch (why) {
            case WRITE -> "an unanswered write";
            case UNCONFIRMED -> "an unconfirmed write";
            case RETRY -> "the retry of a write";
            case TRANSACTION -> "an open transaction";
            case RERUN -> "the next try of an aborted transaction";
            case WAITING_CLIENTS -> "clients that are catching up after an election, a stop or a pause";
            case UNCLEAN_STOP -> "what its last run had in flight when it crashed";
        };
    }

    /** No member waits for longer than its fence-max-hold. */
    private static double delayOf(Brake brake, Roll roll) {
        long most = brake.member().standing().settings().maxHold().toMillis();
        return Math.min(roll.time() - brake.second() * 1000, most) / 1000.0;
    }
}
