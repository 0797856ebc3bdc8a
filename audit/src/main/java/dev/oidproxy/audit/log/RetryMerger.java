package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Merges a retry into an earlier try, document by document, so that each is left in one of them with its best outcome. */
final class RetryMerger {
    /** The server's own limit for one command. Larger tries are left as they are. */
    private static final int MAX_DOCUMENTS = 100_000;

    private RetryMerger() {}

    /** One document of a try. */
    private static final class Document {
        final QueuedEntry part;
        final int position;
        Run run;
        boolean dropped;

        Document(QueuedEntry part, int position, Run run) {
            this.part = part;
            this.position = position;
            this.run = run;
        }
    }

    private record Key(String ns, Oid id) {}

    /** Each try is the list of its parts. */
    static void mergeAll(List<List<QueuedEntry>> earlierTries, List<QueuedEntry> retry) {
        if (earlierTries.isEmpty() || logged(retry) > MAX_DOCUMENTS) {
            return;
        }
        List<Document> later = documents(retry);
        for (List<QueuedEntry> earlier : earlierTries) {
            if (logged(earlier) <= MAX_DOCUMENTS && isSameCommand(earlier.get(0), retry.get(0))) {
                retry.forEach(part -> part.repeat = true);
                mergeInto(earlier, retry, later);
            }
        }
        store(retry, later);
    }

    private static void mergeInto(List<QueuedEntry> earlier, List<QueuedEntry> retry, List<Document> later) {
        List<Document> known = documents(earlier);
        boolean aligned = known.size() == later.size();
        Map<Key, Document> byId = new HashMap<>();
        for (Document document : known) {
            Oid id = document.run.first();
            if (id != null) {
                byId.putIfAbsent(new Key(document.part.write().ns(), id), document);
            }
        }
        for (Document again : later) {
            Oid id = again.run.first();
            Document before = aligned ? known.get(again.position) : null;
            if (before == null || !isSameDocument(before, again)) {
                before = id == null ? null : byId.get(new Key(again.part.write().ns(), id));
            }
            if (before != null && !again.dropped) {
                merge(before, again);
            }
        }
        if (!aligned && isAnswered(retry.get(0).write())) {
            // An update without a reply could only count the upserts that it might make; the answer names those it did.
            for (Document guess : known) {
                guess.dropped |= guess.part.open && guess.run.first() == null && guess.run.outcome() != Outcome.STORED;
            }
        }
        store(earlier, known);
    }

    /** For two documents at the same position. Two different ids stay two, since both may be in the database. */
    private static boolean isSameDocument(Document before, Document again) {
        Oid first = before.run.first();
        Oid second = again.run.first();
        if (!before.part.write().ns().equals(again.part.write().ns())) {
            return false;
        }
        if (first == null || second == null) {
            // A proxy that missed the first try logs no id where the server says that one had stored the document.
            return first == null || (again.run.retried() && before.run.outcome() != Outcome.FAILED);
        }
        return first.equals(second);
    }

    private static void merge(Document before, Document again) {
        Run was = before.run;
        Run now = again.run;
        boolean better = rank(now.outcome()) > rank(was.outcome());
        if (!before.part.open) {
            // That try has been passed on. Saying an id twice is the lesser evil than hiding that it was stored.
            again.dropped = !better;
            return;
        }
        again.dropped = true;
        if (better || (now.outcome() == Outcome.FAILED && was.outcome() == Outcome.FAILED)) {
            Run id = now.first() != null || was.first() == null ? now : was;
            before.run = new Run(
                    id.first(), 1, id.type(), id.origin(), now.outcome(), now.code(), now.duplicateId(), now.retried());
            before.part.visible = Math.max(before.part.visible, again.part.visible);
        } else if (was.first() == null && now.first() != null) {
            // The earlier try hid its id, so this one is news unless it is the same outcome under its name.
            again.dropped = false;
            before.dropped = was.outcome() == now.outcome();
        }
    }

    private static int rank(Outcome outcome) {
        return switch (outcome) {
            case FAILED, ABORTED -> 0;
            case UNCONFIRMED -> 1;
            case STORED -> 2;
        };
    }

    private static boolean isSameCommand(QueuedEntry one, QueuedEntry other) {
        return one.write().command().equals(other.write().command())
                && one.write().ns().equals(other.write().ns());
    }

    private static boolean isAnswered(Event.Write write) {
        return !write.command().equals("insert") && write.answered() && write.code() == 0;
    }

    private static long logged(List<QueuedEntry> attempt) {
        return attempt.stream()
                .flatMap(part -> part.write().runs().stream())
                .mapToLong(Run::count)
                .sum();
    }

    private static List<Document> documents(List<QueuedEntry> attempt) {
        List<Document> documents = new ArrayList<>();
        for (QueuedEntry part : attempt) {
            for (Run run : part.runs) {
                for (int i = 0; i < run.count(); i++) {
                    documents.add(new Document(part, documents.size(), run.slice(i, 1)));
                }
            }
        }
        return documents;
    }

    /** Puts the documents back into their parts, as runs. */
    private static void store(List<QueuedEntry> attempt, List<Document> documents) {
        attempt.forEach(part -> part.runs = new ArrayList<>());
        for (Document document : documents) {
            if (document.dropped) {
                continue;
            }
            List<Run> runs = document.part.runs;
            Run last = runs.isEmpty() ? null : runs.get(runs.size() - 1);
            if (last != null && last.isContinuedBy(document.run)) {
                runs.set(runs.size() - 1, last.slice(0, last.count() + 1));
            } else {
                runs.add(document.run);
            }
        }
    }
}
