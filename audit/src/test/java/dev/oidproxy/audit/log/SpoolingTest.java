package dev.oidproxy.audit.log;

import static dev.oidproxy.audit.Outcome.STORED;
import static dev.oidproxy.audit.log.Events.SHOP;
import static dev.oidproxy.audit.log.Events.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Timing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When the spool is used, with the looks taken by hand. */
class SpoolingTest {
    private static final Event.Write WRITE = Events.insert(new Timing(1, 2, 0, 0), SHOP, null, run(1, 1, STORED));

    @TempDir
    Path directory;

    @TempDir
    Path memory;

    private final Backlog backlog = new Backlog();
    private Path link;
    private Spooling spooling;

    @BeforeEach
    void getBusy() {
        link = directory.resolve("a.spool");
        spooling = new Spooling(memory, link, backlog, () -> {});
        IntStream.range(0, Spooling.BUSY_LOOKS_TO_BEGIN).forEach(unused -> burst());
        assertThat(link).exists();
    }

    private void look() {
        spooling.look(0, new Spool.Place(1, 0), true);
    }

    private void burst() {
        IntStream.range(0, Spooling.BUSY).forEach(unused -> spooling.offer(WRITE));
        look();
    }

    @Test
    void itStaysInUseBetweenBurstsAndRestsOnceTheLogIsQuiet() {
        for (int quiet = 0; quiet < Spooling.QUIET_LOOKS_TO_PAUSE; quiet++) {
            assertThat(spooling.offer(WRITE)).isTrue();
            look();
        }
        assertThat(spooling.offer(WRITE)).isFalse();

        burst();
        assertThat(spooling.offer(WRITE)).isTrue();
    }

    @Test
    void itKeepsItsRecordsWhileTheLogsDirectoryIsOutOfReach() throws IOException {
        assertThat(spooling.offer(WRITE)).isTrue();
        Files.delete(link);
        look();
        assertThat(memory).isNotEmptyDirectory();
        assertThat(spooling.offer(WRITE)).isFalse();
    }

    @Test
    void noNewOneIsMadeAfterTheEnd() {
        spooling.end();
        burst();
        assertThat(memory).isEmptyDirectory();
    }

    @Test
    void noWriteOvertakesAnotherKindOfRecordThatIsStillBeingWritten() {
        backlog.add(new Event.Server(0, "db:27017", false, null, 0), false);
        backlog.take(new Tally());
        assertThat(spooling.offer(WRITE)).isFalse();
        backlog.release();
        assertThat(spooling.offer(WRITE)).isTrue();
    }
}
