package dev.oidproxy.sources.internal.live;

import dev.oidproxy.audit.internal.pipeline.Coverage;
import dev.oidproxy.audit.internal.pipeline.Pipeline;
import dev.oidproxy.audit.internal.pipeline.Source;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.sources.internal.DatabaseUri;
import java.io.IOException;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The inserts that a running deployment remembers: from its oplog, else a change stream, else a scan. It only reads,
 * and gives only the selected namespaces and period.
 *
 * @param wanted null for the best that the deployment and the user's rights allow
 */
public record LiveSource(DatabaseUri uri, Selection selection, DoubleConsumer progress, Coverage.@Nullable Kind wanted)
        implements Source {
    public LiveSource(DatabaseUri uri, Selection selection, DoubleConsumer progress) {
        this(uri, selection, progress, null);
    }

    @Override
    public void read(Pipeline pipeline) throws IOException {
        Coverage coverage = uri.use(client -> new Reading(this, client, pipeline).best());
        progress.accept(1);
        pipeline.covered(coverage);
    }
}
