package dev.oidproxy.codec;

import static dev.oidproxy.codec.Wire.FIRST;
import static dev.oidproxy.codec.Wire.INSERT;
import static dev.oidproxy.codec.Wire.body;
import static dev.oidproxy.codec.Wire.bson;
import static dev.oidproxy.codec.Wire.document;
import static dev.oidproxy.codec.Wire.field;
import static dev.oidproxy.codec.Wire.message;
import static dev.oidproxy.codec.Wire.sequence;
import static dev.oidproxy.codec.Wire.withId;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.oidproxy.codec.Span.Kind;
import dev.oidproxy.objectid.Oid;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WriteCommandTest {
    private static WriteCommand insert(List<byte[]> documents) {
        return Wire.read(message(false, INSERT, sequence("documents", documents)));
    }

    @Test
    void consecutiveIdsFoldIntoSpansThatEndAtAWrap() {
        Oid start = Oid.of(5, 9, 0xfffffe);
        WriteCommand command = insert(IntStream.of(0, 1, 2, 3, 5)
                .mapToObj(i -> withId(start.plus(i), bson("{}")))
                .toList());

        assertThat(command.spans())
                .extracting(Span::index, Span::count, Span::first)
                .containsExactly(tuple(0, 2, start), tuple(2, 2, start.plus(2)), tuple(4, 1, start.plus(5)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "\u0001", "\u0100", "_id"})
    void anIdIsFoundBehindNamesOfEveryLength(String letters) {
        for (int length = 0; length <= 20; length++) {
            byte[] lookalike = field(Bson.NULL, letters.repeat(length) + "x", new byte[0]);
            byte[] id = field(Bson.NULL, "_id", new byte[0]);

            assertThat(insert(List.of(document(lookalike), document(lookalike, id)))
                            .spans())
                    .extracting(Span::kind)
                    .containsExactly(Kind.MISSING, Kind.SUPPLIED);
        }
    }

    @Test
    void aHexStringIsToldFromOtherStrings() {
        WriteCommand command = insert(List.of(bson("{_id: '" + FIRST + "'}"), bson("{_id: '" + "z".repeat(24) + "'}")));
        assertThat(command.spans()).extracting(Span::kind).containsExactly(Kind.SUPPLIED_AS_HEX, Kind.SUPPLIED);
    }

    @Test
    void aDocumentIsFullOnceAnIdWouldTakeItPastSixteenMebibytes() {
        int limit = 16 * 1024 * 1024;
        assertThat(insert(List.of(sized(limit - 17), sized(limit - 16))).spans())
                .extracting(Span::kind)
                .containsExactly(Kind.MISSING, Kind.MISSING_AND_FULL);
    }

    private static byte[] sized(int size) {
        int padding = size - 13;
        return document(field(5, "p", Wire.concat(Wire.int32(padding), new byte[padding + 1])));
    }

    @Test
    void brokenOrEndlessNestingIsNotWellFormed() {
        byte[] deep = bson("{}");
        for (int level = 1; level < 180; level++) {
            deep = document(field(3, "a", deep));
        }
        assertThat(insert(List.of(deep)).wellFormed()).isTrue();
        for (int level = 0; level < 5000; level++) {
            deep = document(field(3, "a", deep));
        }
        assertThat(insert(List.of(deep)).wellFormed()).isFalse();

        byte[] brokenAfterANeighbour =
                document(field(3, "a", document(field(3, "fine", bson("{b: 1}")), field(0x55, "bad", new byte[4]))));
        assertThat(insert(List.of(brokenAfterANeighbour)).wellFormed()).isFalse();
    }

    @Test
    void moreStatementsThanAServerTakesAreNotWalked() {
        assertThat(insert(Collections.nCopies(100_000, bson("{}"))).spans()).hasSize(1);
        assertThatThrownBy(() -> insert(Collections.nCopies(100_001, bson("{}"))))
                .hasMessageContaining("100000");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{insert: 'c'}",
                "{insert: 'c', documents: {'0': {}}}",
                "{insert: 'c', documents: [1]}",
                "{bulkWrite: 1, ops: [{insert: 1, document: {}}], nsInfo: [{ns: 'd.c'}]}",
                "{bulkWrite: 1, ops: [{document: {}, insert: 0}], nsInfo: [{ns: 'd.c'}]}",
                "{bulkWrite: 1, ops: [{insert: 0}], nsInfo: [{ns: 'd.c'}]}",
                "{bulkWrite: 1, ops: [], nsInfo: []}"
            })
    void aMisshapenCommandIsUnreadable(String command) {
        assertThatThrownBy(() -> Wire.read(message(false, body(bson(command)))))
                .isInstanceOf(UnreadableException.class);
    }

    @Test
    void anUpsertMentionsOnlyItsOwnIds() {
        WriteCommand command = Wire.read(message(
                false,
                body(bson("{update: 'c', updates: [{q: {}, u: {}}, {q: {a: {$in: [{$oid: '" + FIRST
                        + "'}]}}, u: {}, upsert: true}, {q: {}, u: {}, upsert: true}], $db: 'd'}"))));

        assertThat(command.spans()).containsExactly(new Span(1, 2, "d.c", Kind.UPSERT, Bson.ABSENT, null));
        assertThat(command.mentions().contains(1, FIRST)).isTrue();
        assertThat(command.mentions().contains(2, FIRST)).isFalse();
        assertThat(command.mentions().contains(1, FIRST.plus(1))).isFalse();
    }
}
