package dev.oidproxy.proxy.internal.fence;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the fence's standing in a file, so that the next run goes on from it. Only its own thread waits for the disk. */
public final class FenceFile implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FenceFile.class);
    private static final int SAVE_EVERY_MILLIS = 1000;

    /** A run that was killed is taken to have lived at most this long after it last saved. */
    private static final int OUTLIVES_A_SAVE_MILLIS = 5000;

    private static final int PATIENCE_SECONDS = 2;
    private static final int MAX_BYTES = 4 << 20;
    private static final String RUNNING = "running\n";
    private static final String STOPPED = "stopped\n";

    private final Path wanted;
    private final Fence fence;
    private final BooleanSupplier transactions;
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread saver = new Thread(task, "oidproxy-fence");
        saver.setDaemon(true);
        return saver;
    });
    private @Nullable FileClaim claim;
    private boolean failing;

    /** @param transactions false once the deployment is known to have none */
    public FenceFile(Path wanted, Fence fence, BooleanSupplier transactions) {
        this.wanted = wanted;
        this.fence = fence;
        this.transactions = transactions;
    }

    /** Call it before any write is taken. A proxy without a fence touches no file. */
    public void start() {
        if (fence.isUsed()) {
            resume(claimed());
            save(RUNNING);
        }
        fence.whenUsed(() -> thread.scheduleWithFixedDelay(
                () -> save(RUNNING), SAVE_EVERY_MILLIS, SAVE_EVERY_MILLIS, TimeUnit.MILLISECONDS));
    }

    /**
     * For a proxy that has joined a fleet, where the store keeps its standing. It takes over what it left while it was
     * alone, and writes no file.
     */
    public void takeOver() {
        if (fence.isUsed() && Files.exists(wanted)) {
            try (FileClaim left = FileClaim.firstFree(wanted)) {
                resume(left.file());
                Files.deleteIfExists(left.file());
            } catch (IOException e) {
                LOG.warn("cannot remove {}, which is not needed in a fleet: {}", wanted, e.toString());
            }
        }
    }

    private Path claimed() {
        if (claim == null) {
            claim = FileClaim.firstFree(wanted);
        }
        return claim.file();
    }

    private void resume(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            String text = new String(in.readNBytes(MAX_BYTES), StandardCharsets.UTF_8);
            boolean clean = text.startsWith(STOPPED);
            fence.resume(Standing.parse(text.substring(text.indexOf('\n') + 1)), clean ? 0 : OUTLIVES_A_SAVE_MILLIS);
            if (!clean) {
                LOG.warn("the last run did not stop cleanly, so the fence stays behind until what it had in flight"
                        + " must be over");
            }
        } catch (NoSuchFileException e) {
            LOG.debug("no earlier run has left {}", file);
        } catch (IOException | IllegalArgumentException e) {
            LOG.warn("cannot read {}, so the fence stays behind as after a crash: {}", file, e.getMessage());
            long now = fence.standing(true).time();
            fence.resume(Standing.unknown(now, fence.settings()), OUTLIVES_A_SAVE_MILLIS);
        }
    }

    private void save(String state) {
        Path file = claimed();
        Path draft = file.resolveSibling(file.getFileName() + ".new");
        try {
            Files.writeString(
                    draft, state + fence.standing(transactions.getAsBoolean()).toJson() + "\n");
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            failing = false;
        } catch (IOException | RuntimeException e) {
            if (!failing) {
                LOG.warn("cannot write {}, so the next run will stay behind as after a crash: {}", file, e.toString());
                empty(file);
            }
            failing = true;
        }
    }

    /** That works on a full disk too. Left as it is, the file would tell the next run that all is long over. */
    private static void empty(Path file) {
        try {
            Files.write(file, new byte[0]);
        } catch (IOException e) {
            LOG.warn("cannot empty {} either, so the fence may forget its holds at a restart", file);
        }
    }

    /** Call it when no more writes can come. */
    @Override
    public void close() {
        thread.execute(() -> {
            if (claim != null) {
                save(STOPPED);
                claim.close();
            }
        });
        thread.shutdown();
        try {
            thread.awaitTermination(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
