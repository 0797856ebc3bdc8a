package dev.oidproxy.sources.internal.verify;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.Times;
import dev.oidproxy.sources.internal.verify.Differences.Status;
import java.util.ArrayList;
import java.util.List;

/** Sentences on what explains the differences, and on what a check could not see. */
final class Notes {
    private final List<String> notes = new ArrayList<>();

    private Notes() {}

    /** @param guessed the generators that were taken for servers' */
    static List<String> of(
            LoggedWrites log, Differences differences, Unchecked unchecked, List<String> guessed, boolean mayLag) {
        Notes all = new Notes();
        all.explainAbsence(log, differences, mayLag);
        all.notes.addAll(unchecked.sentences());
        all.count(log.unchecked, "Not checked, since the log has no ObjectId for them: %s.");
        all.count(
                differences.total(namespace -> namespace.counted),
                "Checked only by number and second, since the server made their ids: %s.");
        if (!guessed.isEmpty()) {
            all.notes.add("The server does not name its generator. By the number of ids, it was taken to be "
                    + Unchecked.names(guessed) + ".");
        }
        all.count(
                differences.total(namespace -> namespace.undecided),
                "Not in the log and not counted, being of its first second or of a time that it does not cover: %s.");
        all.count(differences.ofOtherWriters, "Counted as unlogged, but of too many generators to name: %s.");
        all.notes.addAll(log.faults.sentences(differences.total(Status.UNLOGGED) > 0));
        all.notes.add("A write that went round the proxy shows only if its _id is an ObjectId dated in this period.");
        return List.copyOf(all.notes);
    }

    private void explainAbsence(LoggedWrites log, Differences differences, boolean mayLag) {
        List<String> dropped = new ArrayList<>();
        List<String> missing = new ArrayList<>();
        for (Differences.Namespace namespace : differences.namespaces) {
            if (namespace.count(Status.ABSENT) == 0) {
                continue;
            }
            List<Event.Drop> drops = log.drops.stream()
                    .filter(drop -> drop.covers(namespace.ns))
                    .filter(drop -> drop.renamedTo() == null || drop.renamedTo().equals(namespace.ns))
                    .toList();
            if (!drops.isEmpty()) {
                Event.Drop last = drops.get(drops.size() - 1);
                dropped.add(namespace.ns + " (" + Times.time(Micros.instant(last.time())) + " UTC)");
            } else if (!namespace.exists) {
                missing.add(namespace.ns);
            }
        }
        if (!dropped.isEmpty()) {
            notes.add("Dropped, or the target of a rename, according to the log: " + Unchecked.names(dropped) + ".");
        }
        if (!missing.isEmpty()) {
            notes.add("The database has no " + Unchecked.names(missing) + ". Is it the one behind the proxy?");
        }
        if (differences.total(Status.ABSENT) > 0) {
            notes.add("The log records no deletes, so a document that an application or a TTL index removed is absent"
                    + " too." + (mayLag ? " So is one that the secondary that was read does not have yet." : ""));
        }
    }

    private void count(long documents, String sentence) {
        if (documents > 0) {
            notes.add(sentence.replace("%s", Words.count(documents, "document")));
        }
    }
}
