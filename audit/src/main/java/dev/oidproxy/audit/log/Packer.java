package dev.oidproxy.audit.log;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/**
 * Packs finished files with zstd: those of its own process, and those that stopped ones left. A file is deleted only
 * when its packed form is on the disk under its final name, so a crash at any point leaves at least one whole copy.
 */
record Packer(ProcessFiles own) {
    /** @param openFile the number of the first file of its own that is not finished */
    void packBefore(int openFile) throws IOException {
        List<Path> paths;
        try (Stream<Path> listed = Files.list(own.directory())) {
            paths = listed.sorted().toList();
        } catch (NoSuchFileException removed) {
            return;
        }
        IOException failure = null;
        for (Path path : paths) {
            try {
                visit(path, openFile);
            } catch (NoSuchFileException e) {
                // Another proxy has packed or pruned it meanwhile.
            } catch (IOException e) {
                // One file that cannot be read must not keep the others from being packed.
                failure = e;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    private void visit(Path path, int openFile) throws IOException {
        Optional<ProcessFiles> packer = ProcessFiles.ownerOfDraft(path);
        if (packer.isPresent() && !packer.get().isRunning()) {
            Files.delete(path);
        }
        ProcessFiles.Member file = ProcessFiles.member(path).orElse(null);
        if (file != null && path.toString().endsWith(".jsonl") && Files.size(path) > 0) {
            boolean mine = file.process().stem().equals(own.stem());
            if (mine ? file.number() < openFile : isFinal(file.process())) {
                pack(path);
            }
        }
    }

    /** Until a killed proxy's spool is drained, another proxy may add to its last file. */
    private static boolean isFinal(ProcessFiles process) throws IOException {
        return !process.isRunning() && !Files.exists(process.spoolLink());
    }

    private void pack(Path plain) throws IOException {
        Path packed = plain.resolveSibling(plain.getFileName() + ".zst");
        if (!Files.exists(packed)) {
            write(plain, packed);
        }
        // This also spares a file whose packed name someone else has given to other contents.
        if (holdsTheSame(packed, plain)) {
            own.syncDirectory();
            Files.delete(plain);
        }
    }

    private void write(Path plain, Path packed) throws IOException {
        Path draft = own.createDraft();
        try {
            try (FileOutputStream file = new FileOutputStream(draft.toFile());
                    ZstdOutputStreamNoFinalizer zstd = new ZstdOutputStreamNoFinalizer(file)) {
                zstd.setChecksum(true).setCloseFrameOnFlush(true);
                Files.copy(plain, zstd);
                zstd.flush();
                // Retention goes by the time of the last record.
                Files.setLastModifiedTime(draft, Files.getLastModifiedTime(plain));
                file.getFD().sync();
            }
            Files.move(draft, packed, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private static boolean holdsTheSame(Path packed, Path plain) throws IOException {
        try (InputStream expected = Files.newInputStream(plain);
                InputStream bytes = Files.newInputStream(packed);
                InputStream unpacked = new ZstdInputStreamNoFinalizer(bytes)) {
            return IOUtils.contentEquals(expected, unpacked);
        }
    }
}
