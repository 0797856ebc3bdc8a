package dev.oidproxy.sources.internal.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.audit.internal.pipeline.Pipeline;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.bson.RawBsonDocument;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.Test;

/** Histories that a server cannot be made to write on demand. */
class OplogDecoderTest {
    private final Seen seen = new Seen();
    private final OplogDecoder decoder = OplogDecoder.into(new Pipeline(Limits.REPORT, seen), "dump");

    @Test
    void preparedTransactionsComeInTheOrderOfTheirCommits() {
        command(1, 0, "applyOps: [%s], prepare: true", inserts(1));
        command(2, 0, "applyOps: [%s], partialTxn: true", inserts(3));
        command(3, 2, "applyOps: [%s], prepare: true, count: 2", inserts(5));
        command(4, 0, "applyOps: [%s], prepare: true", inserts(7));
        command(5, 3, "commitTransaction: 1");
        command(6, 4, "abortTransaction: 1");
        command(7, 1, "commitTransaction: 1");

        assertThat(decoder.finish()).isEmpty();
        assertThat(seen.ids(Arrival::transaction)).containsExactly(id(3), id(5), id(1));
        assertThat(seen.arrivals).map(Arrival::time).containsExactly(5_000_000L, 5_000_000L, 7_000_000L);
        assertThat(List.of(decoder.first(), decoder.last()))
                .containsExactly(Instant.ofEpochSecond(1), Instant.ofEpochSecond(7));
    }

    @Test
    void aTransactionThatEitherEndCutsIsNamed() {
        command(2, 1, "applyOps: [%s], count: 9", inserts(1));
        command(3, 0, "applyOps: [%s], prepare: true", inserts(3));

        assertThat(decoder.finish())
                .containsExactly(
                        "Left out as not committed by the end: 1 transaction.",
                        "The first inserts of 1 transaction lie before the part of the oplog that was read.");
        assertThat(seen.ids()).containsExactly(id(1));
    }

    @Test
    void aTransactionTooLargeForMemoryKeepsItsOrder() {
        int[] counters = IntStream.range(0, 120_000).map(i -> 500_000 - 2 * i).toArray();
        command(1, 0, "applyOps: [%s], partialTxn: true", inserts(counters));
        command(2, 1, "applyOps: [], count: 1");

        assertThat(decoder.finish()).isEmpty();
        assertThat(seen.ids())
                .isEqualTo(IntStream.of(counters).mapToObj(OplogDecoderTest::id).toList());
    }

    @Test
    void aRunEndsAtAWrapAndWithItsGenerator() {
        command(1, 0, "applyOps: [%s]", inserts(0xfffffe, 0xffffff, 0, 1, 0xffffff, 0x1000000));
        decoder.finish();

        assertThat(seen.arrivals).map(Arrival::count).containsExactly(2, 2, 1, 1);
    }

    @Test
    void operationsThatLookAlikeAreEachReadForThemselves() {
        String batch = String.join(
                ",",
                inserts(1, 2),
                inserts(3).replace("orders", "offers"),
                inserts(4, 5).replace("'i'", "'d'"),
                inserts(6, 7).replace("{op", "{fromMigrate: true, op"),
                inserts(8, 9).replace("}}", ", ref: ObjectId('" + id(8) + "')}}"),
                inserts(10, 11).replace("}}", "}, o2: {_id: ObjectId('" + id(10) + "')}}"));
        command(1, 0, "applyOps: [%s]", batch);
        decoder.finish();

        assertThat(seen.ids(run -> run.ns().equals("shop.orders")))
                .containsExactly(id(1), id(2), id(8), id(9), id(10), id(11));
        assertThat(seen.ids(run -> run.ns().equals("shop.offers"))).containsExactly(id(3));
    }

    @Test
    void anEntryWithNoWallTimeIsPutAtTheEndOfItsSecond() {
        accept("{ts: Timestamp(9, 1), op: 'i', ns: 'shop.orders', o: {a: 1, _id: ObjectId('%s')}}".formatted(id(1)));
        decoder.finish();

        assertThat(seen.arrivals).map(Arrival::time).containsExactly(9_999_999L);
    }

    @Test
    void theFieldsMayComeInAnyOrder() {
        accept("{o: {_id: ObjectId('%s'), drop: 1}, ns: 'shop.orders', op: 'i', ts: Timestamp(9, 1)}".formatted(id(1)));
        accept("{o: {applyOps: [{o: {_id: ObjectId('%s')}, ns: 'shop.items', op: 'i'}]}, op: 'c', ts: Timestamp(9, 2)}"
                .formatted(id(2)));
        decoder.finish();

        assertThat(seen.story).containsExactly("insert shop.orders", "insert shop.items");
    }

    private void command(int second, int previous, String body, Object... arguments) {
        accept(("{txnNumber: 1, op: 'c', ns: 'admin.$cmd', o: {%s}, ts: Timestamp(%d, 0), wall: {$date: %d000},"
                        + " prevOpTime: {ts: Timestamp(%d, 0), t: 1}}")
                .formatted(body.formatted(arguments), second, second, previous));
    }

    private void accept(String entry) {
        decoder.accept(RawBsonDocument.parse(entry));
    }

    private static String inserts(int... counters) {
        return IntStream.of(counters)
                .mapToObj(counter -> "{op: 'i', ns: 'shop.orders', o: {_id: ObjectId('" + id(counter) + "')}}")
                .collect(Collectors.joining(","));
    }

    private static ObjectId id(int counter) {
        return new ObjectId("00000001aabbccdd" + HexFormat.of().toHexDigits(counter));
    }
}
