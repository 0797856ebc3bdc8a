package dev.oidproxy.audit.log;

import static dev.oidproxy.audit.Outcome.STORED;
import static dev.oidproxy.audit.log.Events.T0;
import static dev.oidproxy.audit.log.Events.everyKind;
import static dev.oidproxy.audit.log.Events.insert;
import static dev.oidproxy.audit.log.Events.run;
import static dev.oidproxy.audit.log.Events.start;
import static dev.oidproxy.audit.log.Events.timing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class FormatTest {
    private static final Path SAMPLE =
            Path.of("src/test/resources/format-1/audit-20261012T011453Z-a1b2c3d4-000001.jsonl");
    private static final Path FLEET_SAMPLE =
            Path.of("src/test/resources/format-1-fleet").resolve(SAMPLE.getFileName());

    @TempDir
    Path directory;

    @Test
    void aLogInFormatOneStaysReadable() throws IOException {
        List<Event> expected = new ArrayList<>(everyKind());
        expected.add(0, start("a1b2c3d4"));
        expected.add(new Event.End(T0 + 9_000_000));

        Logs logs = Logs.read(SAMPLE);

        assertThat(logs.events()).isEqualTo(expected);
        assertThat(logs.damage()).isEmpty();
    }

    @Test
    void theWriterStillWritesThatFormat() throws IOException {
        try (AuditLog log = Logs.open(directory, "a1b2c3d4", Logs.LARGE)) {
            everyKind().forEach(log::append);
        }
        Path written = directory.resolve(SAMPLE.getFileName());
        assertThat(withoutSeals(written)).isEqualTo(Files.readAllLines(SAMPLE));
    }

    @Test
    void theRecordsOfAFleetAreWrittenAndReadAsInTheirSample() throws IOException {
        List<Event> events = List.of(
                new Event.Uncovered(T0 + 2_000_000, T0 + 1_000_000),
                new Event.Late(T0 + 3_000_000, "shop.orders", Events.id(1), 3, Events.id(9), "east", "checkout"),
                new Event.Late(T0 + 4_000_000, "shop.orders", Events.id(5), 1, Events.id(9), "west", null),
                new Event.Unfenced(timing(1), Events.SHOP, "shop.orders", Event.Unfenced.Cause.MEMBER_UNFENCED));
        try (AuditLog log = Logs.open(directory, "a1b2c3d4", Logs.LARGE)) {
            events.forEach(log::append);
        }

        assertThat(withoutSeals(directory.resolve(SAMPLE.getFileName()))).isEqualTo(Files.readAllLines(FLEET_SAMPLE));
        assertThat(Logs.read(FLEET_SAMPLE).events()).containsSequence(events);
        assertThat(Logs.read(FLEET_SAMPLE).damage()).isEmpty();
    }

    private static List<String> withoutSeals(Path file) throws IOException {
        List<String> lines = new ArrayList<>();
        for (String line : Files.readAllLines(file)) {
            if (!line.contains("\"type\":\"seal\"")) {
                lines.add(line.replaceFirst("\"n\":\\d+", "\"n\":" + (lines.size() + 1)));
            }
        }
        return lines;
    }

    @Test
    void whatAReadAskedForAndWhyItWasNotFencedComeBack() throws IOException {
        Event.Poll.Query range = new Event.Poll.Query(
                Events.id(9), true, 5, 100, true, Events.id(7), Event.Poll.Sees.SNAPSHOT, T0, true);
        Event.Poll.Query plain = new Event.Poll.Query(null, false, 0, 0, false, null, Event.Poll.Sees.LATEST, 0, false);
        Event.Poll.Previous previous = new Event.Poll.Previous(T0, T0 + 1, 1, plain);
        List<Event> events = new ArrayList<>();
        events.add(new Event.Poll(timing(1), Events.SHOP, "shop.orders", Events.id(1), false, true, previous, range));
        for (Event.Unfenced.Cause cause : Event.Unfenced.Cause.values()) {
            events.add(new Event.Unfenced(timing(events.size() + 1), Events.SHOP, "shop.orders", cause));
        }
        try (AuditLog log = Logs.open(directory, "a", Logs.LARGE)) {
            events.forEach(log::append);
        }

        assertThat(Logs.read(directory).events()).containsSequence(events);
    }

    @Test
    void aNewerFormatIsNamedEvenIfItsFieldsHaveOtherTypes() throws IOException {
        Path file = Files.writeString(directory.resolve("new.jsonl"), "{\"v\":2,\"time\":{\"seconds\":1}}\n");

        assertThatThrownBy(() -> Logs.read(file)).hasMessageContaining("it is in format 2");
    }

    @Test
    void aFieldNameAlwaysHasOneJsonType() throws IOException {
        Map<String, Object> types = new HashMap<>();
        List<String> lines = new ArrayList<>(Files.readAllLines(SAMPLE));
        lines.addAll(Files.readAllLines(FLEET_SAMPLE));
        for (String line : lines) {
            JsonNode record = JsonMapper.shared().readTree(line);
            Stream.concat(Stream.of(record), record.path("ids").valueStream())
                    .flatMap(JsonNode::propertyStream)
                    .forEach(field -> assertThat(types.computeIfAbsent(
                                    field.getKey(), key -> field.getValue().getNodeType()))
                            .as(field.getKey())
                            .isEqualTo(field.getValue().getNodeType()));
        }
        assertThat(types).containsKeys("time", "first", "code");
    }

    @Test
    void anyTextComesBackAsItWasAndNeverBreaksALine() throws IOException {
        Random random = new Random(1);
        List<String> names = new ArrayList<>();
        try (AuditLog log = Logs.open(directory, "a", Logs.LARGE)) {
            for (int i = 0; i < 500; i++) {
                int[] points = random.ints(20, 0, i % 2 == 0 ? 0x100 : 0x1ffff)
                        .filter(point -> point < 0xd800 || point > 0xdfff)
                        .toArray();
                names.add(new String(points, 0, points.length));
                log.append(insert(timing(i), new Client(i, "h:1", names.get(i), null, null), null, run(i, 1, STORED)));
            }
        }
        assertThat(Logs.read(directory).writes())
                .extracting(write -> write.client().app())
                .isEqualTo(names);
        assertThat(Files.readString(Logs.files(directory).get(0))).doesNotContain("\u001b", "\r", "\u0085");
    }

    @Test
    void longTextIsCutWithoutLeavingHalfACharacter() throws IOException {
        String kept = "x".repeat(JsonBuffer.MAX_TEXT - 1);
        try (AuditLog log = Logs.open(directory, "a", Logs.LARGE)) {
            log.append(insert(timing(1), new Client(1, "h:1", kept + "\ud83d\ude00 more", null, null), null));
        }
        assertThat(Logs.read(directory).writes().get(0).client().app()).isEqualTo(kept + "?");
    }

    @Test
    void timesSurviveToTheMicrosecond() {
        Timestamps writer = new Timestamps();
        Timestamps reader = new Timestamps();
        for (long micros : new long[] {0, -1, T0, T0 + 1, T0 + 999_999, T0 + 1_000_000, T0 - 1}) {
            assertThat(Instant.parse(writer.format(micros))).isEqualTo(Micros.instant(micros));
            assertThat(reader.parse(writer.format(micros))).isEqualTo(micros);
        }
    }

    @Test
    void aChangedByteNeverStopsTheReader() throws IOException {
        byte[] sample = Files.readAllBytes(SAMPLE);
        Random random = new Random(2);
        int noticed = 0;
        for (int round = 0; round < 400; round++) {
            byte[] changed = sample.clone();
            changed[random.nextInt(10, changed.length)] = (byte) random.nextInt(256);
            Logs logs = Logs.read(Files.write(directory.resolve("changed.jsonl"), changed));
            assertThat(logs.entries()).hasSizeGreaterThanOrEqualTo(everyKind().size());
            noticed += Math.min(1, logs.damage().size());
        }
        assertThat(noticed).isGreaterThan(200);
    }
}
