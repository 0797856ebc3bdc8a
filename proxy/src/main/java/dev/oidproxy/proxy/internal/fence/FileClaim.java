package dev.oidproxy.proxy.internal.fence;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file name that no other running proxy uses. Proxies on several machines may share a directory and a port. */
record FileClaim(Path file, @Nullable FileChannel lock) implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FileClaim.class);
    private static final int MOST = 1000;

    /** The wanted name, or else the first of its numbered forms that is free. */
    static FileClaim firstFree(Path wanted) {
        try {
            for (int number = 1; number <= MOST; number++) {
                Path file = number == 1 ? wanted : wanted.resolveSibling(wanted.getFileName() + "-" + number);
                FileChannel lock = FileChannel.open(
                        file.resolveSibling(file.getFileName() + ".lock"),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.WRITE);
                FileClaim claim = new FileClaim(file, lock);
                if (tryLock(lock)) {
                    return claim;
                }
                claim.close();
            }
        } catch (IOException e) {
            LOG.warn(
                    "cannot lock {}, so no other proxy on this port may share its directory: {}", wanted, e.toString());
        }
        return new FileClaim(wanted, null);
    }

    private static boolean tryLock(FileChannel channel) throws IOException {
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException e) {
            return false;
        }
    }

    @Override
    public void close() {
        try {
            if (lock != null) {
                lock.close();
            }
        } catch (IOException e) {
            LOG.debug("the lock ends with the process", e);
        }
    }
}
