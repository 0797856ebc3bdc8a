package dev.oidproxy.audit.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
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
import dev.oidproxy.audit.log.LineDecoder.BadLine;
import dev.oidproxy.audit.log.LineDecoder.Line;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The quick reader against Jackson: whatever it takes, it must read as Jackson does. */
class UsualWriteTest {
    private final SplittableRandom random = new SplittableRandom(1);
    private final UsualWrite quick = new UsualWrite(new ClientTable());
    private final LineDecoder jackson = new LineDecoder();

    @TempDir
    Path directory;

    @Test
    void takesEveryWriteWithoutAnError() throws IOException, BadLine {
        for (byte[] line : writes(2000)) {
            assertThat(quick.read(line, 0, line.length)).isEqualTo(jackson.parse(line, 0, line.length));
        }
    }

    @Test
    void refusesOrAgreesWhateverIsDoneToALine() throws IOException, BadLine {
        int taken = 0;
        for (byte[] sound : writes(6)) {
            for (int at = 0; at < sound.length; at++) {
                assertThat(agrees(sound, at)).isFalse();
                String text = new String(sound, ISO_8859_1);
                agrees(text.substring(0, at) + text.substring(at + 1));
                for (char odd : "0169/:`afgAF \"\\,}-.\t\u007f\u00b0\u00e1".toCharArray()) {
                    taken += agrees(text.substring(0, at) + odd + text.substring(at + 1)) ? 1 : 0;
                    agrees(text.substring(0, at) + odd + text.substring(at));
                }
            }
        }
        assertThat(taken).as("lines with a changed digit").isGreaterThan(1000);
    }

    private boolean agrees(String text) throws BadLine {
        return agrees(text.getBytes(ISO_8859_1), text.length());
    }

    private boolean agrees(byte[] bytes, int length) throws BadLine {
        Line line = quick.read(bytes, 0, length);
        if (line != null) {
            assertThat(line).isEqualTo(jackson.parse(bytes, 0, length));
        }
        return line != null;
    }

    private List<byte[]> writes(int count) throws IOException {
        try (AuditLog log = Logs.open(directory, "a", Logs.LARGE)) {
            Stream.generate(this::write).limit(count).forEach(log::append);
        }
        List<byte[]> lines = Files.readAllLines(Logs.files(directory).get(0)).stream()
                .filter(line -> line.contains("\"type\":\"write\""))
                .map(line -> line.getBytes(ISO_8859_1))
                .toList();
        assertThat(lines).hasSize(count);
        return lines;
    }

    private Event write() {
        long time = random.nextLong(4_000_000_000_000_000L);
        return new Event.Write(
                new Timing(number(), number(), time, time + random.nextLong(100_000_000)),
                new Client(number(), "10.0.0.1:1", null, null, null),
                any("insert", "update", "findAndModify"),
                "shop.c" + random.nextInt(1000),
                any(null, new Session(random.nextLong(), number(), random.nextBoolean())),
                any(null, "majority", "0"),
                true,
                0,
                0,
                any(null, any(Reason.values())),
                1,
                1,
                Stream.generate(this::run).limit(random.nextInt(1, 3)).toList(),
                new Layout(random.nextBoolean(), any(null, any(Layout.Position.values()))));
    }

    private Run run() {
        Oid id = any(null, new Oid(random.nextLong(Oid.MAX_SECONDS), random.nextLong()));
        IdType type = id == null ? any(IdType.values()) : IdType.OBJECT_ID;
        return new Run(id, random.nextInt(1, 200), type, any(Origin.values()), any(Outcome.values()), 0, false, false);
    }

    private long number() {
        return random.nextLong(1L << random.nextInt(1, 56));
    }

    @SafeVarargs
    private <T> T any(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
