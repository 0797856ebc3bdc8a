package dev.oidproxy.proxy;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Reason;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.audit.analysis.LiveAnalysis;
import dev.oidproxy.audit.log.AuditLog;
import dev.oidproxy.config.Settings;
import dev.oidproxy.proxy.Exchange.Verdict;
import java.time.InstantSource;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Numbers requests as they arrive, and gives each event to the log, the analysis and the counts in one order. */
final class Journal implements AutoCloseable {
    /** A request's place in arrival order. It ends by {@link #record} or {@link #discard}. */
    record Ticket(long seq, long arrived) {}

    interface Lines {
        Event line(Timing timing, int index);
    }

    private final AuditLog log;
    private final LiveAnalysis analysis;
    private final Settings.Audit settings;
    private final InstantSource clock;
    private final WriteCounts counts = new WriteCounts();
    private final Set<Ticket> inFlight = new LinkedHashSet<>();
    private long nextSeq = 1;

    Journal(AuditLog log, LiveAnalysis analysis, Settings.Audit settings, InstantSource clock) {
        this.log = log;
        this.analysis = analysis;
        this.settings = settings;
        this.clock = clock;
    }

    long now() {
        return Micros.of(clock.instant());
    }

    synchronized Ticket open() {
        Ticket ticket = new Ticket(nextSeq++, now());
        inFlight.add(ticket);
        return ticket;
    }

    synchronized void discard(Ticket ticket) {
        inFlight.remove(ticket);
    }

    /** The lines stay in memory until {@link #flush}. */
    synchronized void record(Ticket ticket, int count, Lines lines) {
        inFlight.remove(ticket);
        long low = inFlight.isEmpty() ? nextSeq : inFlight.iterator().next().seq();
        long replied = now();
        for (int i = 0; i < count; i++) {
            // Until its last line, the request itself is still to come.
            long lowest = i == count - 1 ? low : Math.min(low, ticket.seq());
            append(lines.line(new Timing(ticket.seq(), lowest, ticket.arrived(), replied), i));
        }
    }

    /** For an event that awaits no reply. */
    void recordNow(Lines line) {
        record(open(), 1, line);
        flush();
    }

    void unread(Client client, Reason reason) {
        recordNow((timing, index) -> new Event.Unread(timing, client, reason));
    }

    void server(Event.Server server) {
        append(server);
        flush();
    }

    private synchronized void append(Event event) {
        log.append(event);
        analysis.offer(event);
        counts.add(event);
    }

    void flush() {
        log.flush();
    }

    /** When the reply to a write that was just recorded may go to the client. */
    Verdict whenRecorded() {
        if (settings.sync() == Settings.Sync.PERIODIC) {
            return Verdict.FORWARD;
        }
        CompletableFuture<Verdict> synced = new CompletableFuture<>();
        log.flush();
        log.afterSync(() -> synced.complete(Verdict.FORWARD));
        return new Verdict.Later(synced);
    }

    boolean refusesWrites() {
        return settings.onFailure() == Settings.OnFailure.REFUSE && !log.healthy();
    }

    AuditLog log() {
        return log;
    }

    LiveAnalysis analysis() {
        return analysis;
    }

    WriteCounts counts() {
        return counts;
    }

    @Override
    public void close() {
        analysis.close();
        log.close();
    }
}
