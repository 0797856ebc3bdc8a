package dev.oidproxy.audit.export;

import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.internal.listing.Caveats;
import dev.oidproxy.audit.internal.listing.Insertions;
import dev.oidproxy.audit.internal.listing.Listing;
import dev.oidproxy.audit.internal.pipeline.LogSource;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Writes one row for each document of a log, with its final outcome. */
public final class Export {
    private Export() {}

    /** The warnings are sentences on what the log, and so the export, may lack. */
    public static void write(
            List<Path> logs,
            Predicate<String> namespaces,
            Set<Outcome> outcomes,
            Rows.Format format,
            Writer out,
            Consumer<String> warnings)
            throws IOException {
        write(logs, namespaces, outcomes, format, out, warnings, fault -> {});
    }

    /** @param faults is told what {@code report} would find wrong with the log itself */
    public static void write(
            List<Path> logs,
            Predicate<String> namespaces,
            Set<Outcome> outcomes,
            Rows.Format format,
            Writer out,
            Consumer<String> warnings,
            Consumer<Finding.Kind> faults)
            throws IOException {
        Listing rows = Rows.listing(out, format, List.of());
        Insertions.read(
                LogSource.of(logs, entry -> {}, fraction -> {}),
                (documents, visibility) -> {
                    if (outcomes.contains(documents.run().outcome()) && namespaces.test(documents.ns())) {
                        rows.add(documents);
                    }
                },
                new Caveats(warnings, warnings, faults));
        rows.finish();
    }
}
