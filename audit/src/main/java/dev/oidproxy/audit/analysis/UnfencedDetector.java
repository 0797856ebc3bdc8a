package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Event.Unfenced.Cause;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.pipeline.Detector;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Counts the reads that the fence did not protect, by reader and namespace. */
record UnfencedDetector(Findings findings, Map<String, Tally<Cause>> bySubject) implements Detector {
    private static final String GAVE_UP =
            " On giving up, the fence cuts an open-ended read, which then lacks the newest documents, and sends one"
                    + " with an upper end uncut.";

    /** @param what follows a number of reads */
    private record Explanation(String what, String advice) {}

    UnfencedDetector(Findings findings) {
        this(findings, new HashMap<>());
    }

    @Override
    public void other(Entry entry) {
        if (!(entry.event() instanceof Event.Unfenced read)) {
            return;
        }
        String reader = Words.reader(read.client());
        String subject = read.ns() + " read by " + reader;
        Tally<Cause> causes = bySubject.getOrDefault(subject, new Tally<>(Cause.class));
        if (bySubject.size() < Findings.SUBJECTS) {
            bySubject.put(subject, causes);
        }
        causes.add(read.cause(), 1);
        findings.of(Finding.Kind.UNFENCED_READER, subject, count -> evidence(read.ns(), reader, causes))
                .add(1, read.time(), null, read.client());
    }

    private static Evidence evidence(String ns, String reader, Tally<Cause> causes) {
        List<Cause> met = Arrays.stream(Cause.values())
                .filter(cause -> causes.get(cause) > 0)
                .toList();
        String reasons = Words.tally(causes.toMap(), cause -> explain(cause).what);
        String text = "The fence did not protect " + Words.count(causes.total(), "read") + " of " + reader + ": "
                + reasons + (met.stream().anyMatch(Cause::gaveUp) ? "." + GAVE_UP : ".");
        String advice = met.stream().map(cause -> explain(cause).advice).collect(Collectors.joining(" "));
        String headline =
                "The fence did not protect " + Words.count(causes.total(), "read") + " of " + ns + " by " + reader;
        return new Evidence(headline, text, Map.of("ns", ns, "reader", reader, "reasons", causes.byLabel()), advice);
    }

    private static Explanation explain(Cause cause) {
        return switch (cause) {
            case MAX_WAIT ->
                new Explanation(
                        "still waited at fence-max-wait",
                        "Raise --fence-max-wait, or fix the slow clock or long transaction that holds the bound back.");
            case MAX_TIME ->
                new Explanation(
                        "came near the reader's maxTimeMS", "Give the reader a maxTimeMS above --fence-max-wait.");
            case HANG_UP ->
                new Explanation(
                        "came near the time after which the reader last hung up",
                        "Give the reader a socket timeout above --fence-max-wait.");
            case DRAIN ->
                new Explanation(
                        "still waited when the proxy was stopping",
                        "Read again what was read while the proxy stopped.");
            case SNAPSHOT ->
                new Explanation("read a snapshot of an earlier time", "Page by _id outside snapshot sessions.");
            case SECONDARY -> new Explanation("went to a secondary, which may be behind", "Read from the primary.");
            case WEAK_WRITES ->
                new Explanation(
                        "asked for majority data while writes were acknowledged with less",
                        "Write with w: majority, or read with read concern local.");
            case TRANSACTION -> new Explanation("ran in a transaction", "Page by _id outside transactions.");
            case TAILABLE ->
                new Explanation(
                        "opened a tailable cursor",
                        "Do not resume a tailable cursor by _id; poll with a sort on _id, or use a change stream.");
            case PIPELINE_WRITES ->
                new Explanation(
                        "ended in $out or $merge and so could not be cut",
                        "End the range of a pipeline that writes well before the present.");
            case FUTURE_IDS ->
                new Explanation(
                        "could see ids dated more than fence-max-hold ahead",
                        "Fix the writer's clock, or hide such ids until their time with --fence-hold-future.");
            case NOT_BY_ID ->
                new Explanation(
                        "had no _id range or order",
                        "The fence protects only reads by _id: page by _id, or take the application out of --fence-app.");
            case NOT_EDITABLE ->
                new Explanation(
                        "could not be edited (a bad checksum, or too large)",
                        "Upgrade the reader's driver, or send a smaller query.");
            case MEMBER_UNFENCED ->
                new Explanation(
                        "did not wait for a member of the fleet that does not fence this namespace",
                        "Give all members the same --fence.");
        };
    }
}
