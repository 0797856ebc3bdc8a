package dev.oidproxy.audit.log;

import static dev.oidproxy.audit.Outcome.STORED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Layout;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Reason;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpoolEntryTest {
    private static final Path SAMPLE = Path.of("src/test/resources/format-1-spool");
    private static final String LINK = "audit-20261012T011453Z-a1b2c3d4.spool";

    private final Random random = new Random(1);

    /** The first is in the sample's file and its spool, and the second in its spool alone. */
    static List<Event.Write> sampleWrites() {
        return List.of(
                Events.insert(1),
                new Event.Write(
                        Events.timing(2),
                        new Client(8, "[::1]:40000", "caf\u00e9", "mongo-java-driver", "5.6.0", "ada@admin"),
                        "bulkWrite",
                        "shop.items",
                        new Session(0xfedcba9876543210L, 3, false),
                        "majority",
                        true,
                        0,
                        0,
                        null,
                        1,
                        1,
                        List.of(
                                Run.of(Events.id(10), 3, Origin.PROXY, STORED),
                                Run.of(Events.id(20), 1, Origin.SERVER, STORED)),
                        new Layout(true, Layout.Position.LAST)));
    }

    @Test
    void theSampleOpensWhole() throws IOException {
        assertThat(Logs.read(SAMPLE).writes()).isEqualTo(sampleWrites());
    }

    @Test
    void aWriteIsEitherRefusedOrComesBackAsItWas() {
        ByteBuffer bytes = ByteBuffer.allocate(SpoolEntry.MAX_BYTES);
        int taken = 0;
        for (int i = 0; i < 20_000; i++) {
            Event.Write write = anyWrite();
            if (SpoolEntry.encode(write, bytes.clear())) {
                taken++;
                assertThat(SpoolEntry.decode(bytes.flip())).isEqualTo(write);
                assertThat(bytes.hasRemaining()).isFalse();
            }
        }
        assertThat(taken).isBetween(2000, 18_000);
    }

    @Test
    void theLargestEntryFits() {
        String text = "\u20ac".repeat(JsonBuffer.MAX_TEXT);
        Event.Write write = new Event.Write(
                Events.timing(1),
                new Client(1, text, text, text, text, text),
                text,
                text,
                new Session(1, 1, false),
                text,
                true,
                0,
                0,
                null,
                1,
                1,
                Collections.nCopies(Event.Write.MAX_RUNS, Events.run(1, 1, STORED)),
                new Layout(false, null));
        assertThat(SpoolEntry.encode(write, ByteBuffer.allocate(SpoolEntry.MAX_BYTES)))
                .isTrue();
    }

    @Test
    void noDamageToASpoolCostsWhatTheFilesHave(@TempDir Path copy) throws IOException {
        Path file = Logs.files(SAMPLE).get(0);
        Files.copy(file, copy.resolve(file.getFileName()));
        byte[] sound = Files.readAllBytes(SAMPLE.resolve(LINK));
        for (int at = 0; at < sound.length; at++) {
            byte[] damaged = sound.clone();
            damaged[at] ^= (byte) (1 + random.nextInt(255));
            Files.deleteIfExists(copy.resolve(LINK));
            Files.write(copy.resolve(LINK), damaged);
            assertThat(Logs.read(copy).writes()).as("byte %d", at).contains(Events.insert(1));
        }
    }

    private Event.Write anyWrite() {
        List<Run> runs = Stream.generate(this::anyRun)
                .limit(rarely(0, 1 + random.nextInt(3)))
                .toList();
        return new Event.Write(
                new Timing(random.nextLong(), random.nextLong(), random.nextLong(), random.nextLong()),
                new Client(random.nextLong(), anyText(), orNull(), orNull(), orNull(), orNull()),
                anyText(),
                anyText(),
                random.nextBoolean() ? null : new Session(random.nextLong(), random.nextLong(), rarely(true, false)),
                orNull(),
                rarely(false, true),
                rarely(6, 0),
                rarely(64, 0),
                rarely(Reason.TIME_SERIES, null),
                1,
                rarely(2, 1),
                runs,
                new Layout(random.nextBoolean(), random.nextBoolean() ? null : oneOf(Layout.Position.values())));
    }

    private Run anyRun() {
        Oid first = new Oid(random.nextLong(Oid.MAX_SECONDS + 1), random.nextLong());
        return new Run(
                rarely(null, first),
                1 + random.nextInt(Oid.LAP - first.counter()),
                rarely(oneOf(IdType.values()), IdType.OBJECT_ID),
                random.nextBoolean() ? Origin.CLIENT : oneOf(Origin.values()),
                rarely(oneOf(Outcome.values()), STORED),
                rarely(11000, 0),
                rarely(true, false),
                rarely(true, false));
    }

    private String anyText() {
        return rarely("x".repeat(JsonBuffer.MAX_TEXT + 1), oneOf("", "shop", "caf\u00e9 \"\\\u001b", "\ud83d\ude00"));
    }

    private String orNull() {
        return random.nextBoolean() ? null : anyText();
    }

    @SafeVarargs
    private <T> T oneOf(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private <T> T rarely(T rare, T usual) {
        return random.nextInt(30) == 0 ? rare : usual;
    }
}
