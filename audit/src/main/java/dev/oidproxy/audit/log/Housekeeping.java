package dev.oidproxy.audit.log;

import static dev.oidproxy.audit.log.AuditLog.reason;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.InstantSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Drains, packs and prunes what any process has left in the directory. A step that fails does not stop the next. */
record Housekeeping(AuditLog.Options options, ProcessFiles own, InstantSource clock) {
    private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);

    /** @param openFile the number of the first file of its own that is not finished */
    void run(int openFile) {
        try {
            SpoolDrain.besides(own);
        } catch (IOException | UncheckedIOException e) {
            LOG.warn("Cannot look for the spools of killed proxies in {}: {}", options.directory(), reason(e));
        }
        try {
            if (options.compress()) {
                new Packer(own).packBefore(openFile);
            }
        } catch (IOException | UncheckedIOException | LinkageError e) {
            // zstd's native code cannot be loaded from a temporary directory that forbids it.
            LOG.warn("Cannot pack finished audit files in {}: {}", options.directory(), reason(e));
        }
        try {
            Retention.apply(options, clock.instant());
        } catch (IOException | UncheckedIOException e) {
            LOG.warn("Cannot delete old audit files in {}: {}", options.directory(), reason(e));
        }
    }
}
