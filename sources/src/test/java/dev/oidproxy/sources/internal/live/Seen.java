package dev.oidproxy.sources.internal.live;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Coverage;
import dev.oidproxy.audit.internal.pipeline.EventSink;
import dev.oidproxy.audit.internal.pipeline.OtherIds;
import dev.oidproxy.audit.internal.pipeline.Pipeline;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.sources.internal.DatabaseUri;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.bson.Document;
import org.bson.types.ObjectId;

/** All that a source gave. */
final class Seen implements EventSink {
    final List<Arrival> arrivals = new ArrayList<>();
    final List<OtherIds> others = new ArrayList<>();
    final List<Damage> damage = new ArrayList<>();
    final List<Double> progress = new ArrayList<>();

    /** Inserts and drops, in their order. */
    final List<String> story = new ArrayList<>();

    final CountDownLatch begun = new CountDownLatch(1);
    Coverage coverage;

    static Seen of(String uri, Coverage.Kind kind, String... namespaces) throws IOException {
        return of(uri, kind, new Selection(List.of(namespaces), List.of(), null, null));
    }

    static Seen of(String uri, Coverage.Kind kind, Selection selection) throws IOException {
        return new Seen().read(uri, kind, selection);
    }

    static List<Document> documents(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> new Document("_id", new ObjectId()))
                .toList();
    }

    static List<ObjectId> idsOf(List<Document> documents) {
        return documents.stream().map(document -> document.getObjectId("_id")).toList();
    }

    Seen read(String uri, Coverage.Kind kind, Selection selection) throws IOException {
        Pipeline.read(new LiveSource(DatabaseUri.parse(uri), selection, this::progressed, kind), this);
        return this;
    }

    List<ObjectId> ids() {
        return ids(arrival -> true);
    }

    List<ObjectId> ids(Predicate<Arrival> which) {
        return arrivals.stream()
                .filter(which)
                .flatMap(run -> IntStream.range(0, run.count()).mapToObj(run.first()::plus))
                .map(id -> new ObjectId(id.toString()))
                .toList();
    }

    String notes() {
        return String.join("\n", coverage.blindSpots());
    }

    private void progressed(double fraction) {
        progress.add(fraction);
        begun.countDown();
    }

    @Override
    public void ids(Arrival ids) {
        arrivals.add(ids);
        story.add("insert " + ids.ns());
    }

    @Override
    public void otherIds(OtherIds ids) {
        others.add(ids);
    }

    @Override
    public void other(Entry entry) {
        if (entry.event() instanceof Event.Drop drop) {
            story.add(drop.renamedTo() == null ? "drop " + drop.ns() : "rename " + drop.ns() + " " + drop.renamedTo());
        }
    }

    @Override
    public void damaged(Damage found) {
        damage.add(found);
    }

    @Override
    public void covered(Coverage told) {
        coverage = told;
    }
}
