package dev.oidproxy.sources.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.analysis.Summary;
import dev.oidproxy.audit.internal.lists.BadFile;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Coverage;
import dev.oidproxy.audit.internal.pipeline.EventSink;
import dev.oidproxy.audit.internal.pipeline.OtherIds;
import dev.oidproxy.audit.internal.pipeline.Pipeline;
import dev.oidproxy.audit.report.Review;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.objectid.Oid;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In a template, @1 and @2 stand for two ids, and ` for a double quote. */
class IdFilesTest {
    private static final String FIRST = "6acc348d25e7f1e741141771";
    private static final String SECOND = "65a1b2c3d4e5f60718293a4b";

    @TempDir
    private Path folder;

    private final List<String> notes = new ArrayList<>();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {_id: ObjectId('@1')}§{_id: 7}                                   | @1 int
            {_id: Long('7')}§{_id: NumberLong(7)}§{_id: {$numberLong: '7'}}  | long long long
            {_id: {day: 1, of: ObjectId('@1')}}§{_id: null}§{_id: 'a,}'}     | object null string
            {_id: UUID('123e4567-e89b-12d3-a456-426614174000')}              | binData
            {_id: ISODate('2026-01-01T00:00:00.000Z')}§{_id: 1.5}            | date double
            {`_id`:`@1`}§{`_id`:`@2`}                                        | @1 @2
            {`_id`:`@1`}§{`_id`:{`$oid`:`@1`}}§{`_id`:`@2`}                  | @1 hexString hexString
            {`_id`:`@1`}§{`_id`:`word`}                                      | hexString string
            {a: /[/}]'/i, b: 'it\\'s' +§ '}', c: [Object], _id: ObjectId('@1')} | @1
            {id: 4, url: `http://a/*`, _id: ObjectId('@1'), id: 5}           | @1
            _id,n§ObjectId(@1),1§@2,2§7,3§word,4                             | @1 hexString int string
            customer,total§ObjectId(@1),§ObjectId(@2),1                      | @2 @1
            total,customer§1,§2,@1§3,@2                                      | @2 @1
            total,customer§1,@1§2,§3,@2§4,@1                                 | @2 @1
            """)
    void aTextGivesEachDocumentsIdOrItsType(String lines, String ids) throws IOException {
        assertThat(read("ids", text(lines))).containsExactly(ids.split(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            total,customer§1,@1                                    | no _id column, so the column 'customer' was read
            {`_id`:`@1`}                                           | taken for an ObjectId
            test> db.a.find()§[{_id: ObjectId('@1')}]§Type `it` for more§test> | printed only the first documents
            """)
    void itSaysHowATextWasUnderstood(String lines, String note) throws IOException {
        assertThat(read("ids", text(lines))).containsExactly("@1");
        assertThat(notes).anyMatch(sentence -> sentence.contains(note));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {_id: 1}§{§_id: ObjectId('6acc')§}       | line 2: the _id 'ObjectId('6acc')' is not an ObjectId
            {_id: 1}§{_id: }                         | line 2: the _id
            {id: 1}                                  | line 1: the document has no _id
            {_id: 1}§§{_id: 2, a: [1}                | line 3: not valid JSON: this } closes nothing
            {_id: 1}§/* 2 §{_id: 2}                  | line 2: the comment that begins here does not end
            _id,n§ObjectId(@1),1§Total,1             | line 3: 'Total' is no id; delete the row of totals
            _id,n§ObjectId(@1),1§ObjectId(6acc),2    | line 3: 'ObjectId(6acc)' is not an ObjectId
            """)
    void aDamagedTextIsRefusedAtItsLine(String lines, String message) {
        assertThatThrownBy(() -> read("ids", text(lines)))
                .isInstanceOf(BadFile.class)
                .hasMessageContaining("ids, " + message);
    }

    @Test
    void endlessNestingIsRefused() {
        assertThatThrownBy(() -> read("ids", text("{a: " + "[".repeat(1000)))).hasMessageContaining("500 levels");
    }

    @Test
    void theContentsTellTheKindWhateverTheName() throws IOException {
        assertThat(read("ids.json", dump())).containsExactly("@1", "hexString", "@2");
        assertThat(read("ids.txt", gzip(dump()))).containsExactly("@1", "hexString", "@2");
        assertThat(read("ids.bson", gzip(dump()))).containsExactly("@1", "hexString", "@2");
        assertThat(read("ids", gzip(text("@1§@2")))).containsExactly("@1", "@2");
        assertThat(read("empty.bson", new byte[0])).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0x8b1f, 0x08_8b1f, 0xfeff, 0xfffe})
    void aFirstDocumentMayHaveALengthThatLooksLikePacking(int length) throws IOException {
        int padding = length - bson("{_id: ObjectId('@1'), s: ''}").length;

        assertThat(read("a.bson", bson("{_id: ObjectId('@1'), s: '" + "x".repeat(padding) + "'}")))
                .containsExactly("@1");
    }

    @Test
    void aDamagedDumpIsRefusedAtItsByte() throws IOException {
        byte[] dump = dump();
        int second = bson("{_id: ObjectId('@1')}").length;
        byte[] zipped = gzip(dump);

        assertThatThrownBy(() -> read("a.bson", Arrays.copyOf(dump, second + 9)))
                .hasMessageContaining("a.bson, byte " + second + ": the file is cut short");
        assertThatThrownBy(() -> read("a.bson.gz", Arrays.copyOf(zipped, zipped.length - 9)))
                .hasMessageContaining("a.bson.gz, byte ")
                .hasMessageContaining("damaged or cut short");
        dump[second + 4] = 0x55;
        assertThatThrownBy(() -> read("a.bson", dump))
                .hasMessageContaining("a.bson, byte " + second + ": the document that begins here is damaged");
    }

    @Test
    void aChangedByteInADumpGivesIdsOrASentence() throws IOException {
        Random random = new Random(5);
        int refused = 0;
        for (int round = 0; round < 600; round++) {
            byte[] dump = dump();
            dump[random.nextInt(dump.length)] = (byte) random.nextInt();
            try {
                assertThat(read("a.bson", dump)).hasSize(3);
            } catch (BadFile e) {
                assertThat(e).hasMessageContaining("a.bson, byte ");
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(60);
    }

    @Test
    void aFolderMustHoldOneDump() throws IOException {
        assertThatThrownBy(() -> read(folder)).hasMessageContaining("holds no .bson file");

        Path shop = Files.createDirectory(folder.resolve("shop"));
        Files.write(shop.resolve("a%2Fb.bson"), bson("{_id: ObjectId('@1')}"));
        Files.write(shop.resolve("._a%2Fb.bson"), text("a Mac's attributes"));
        assertThat(read(folder)).containsExactly("shop.a/b:@1");

        Files.write(shop.resolve("a%2Fb.bson.gz"), gzip(dump()));
        assertThatThrownBy(() -> read(folder)).hasMessageContaining("are both dumps of shop.a/b");
    }

    @Test
    void collectionsThatShareAGeneratorDoNotShowItGoingBackInTime() throws IOException {
        Random random = new Random(6);
        List<List<String>> collections = List.of(new ArrayList<>(), new ArrayList<>());
        for (int i = 0; i < 20_000; i++) {
            // The counter wraps between two seconds, so that no id is out of order.
            Oid id = Oid.of(1_700_000_000 + i / 10, 0x0a_1b2c_3d4eL, Math.floorMod((i - 16_000) * 1000, Oid.LAP));
            collections.get(random.nextInt(2)).add("{_id: ObjectId('" + id + "')}");
        }
        Path shop = Files.createDirectory(folder.resolve("shop"));
        Files.write(shop.resolve("a.bson"), bson(collections.get(0).toArray(String[]::new)));
        Files.write(shop.resolve("b.bson"), bson(collections.get(1).toArray(String[]::new)));

        Summary summary = Review.of(IdFiles.source(folder), Selection.ALL).summary();

        assertThat(summary.findings())
                .extracting(Finding::kind, Finding::count)
                .containsExactly(tuple(Finding.Kind.COUNTER_WRAP, 1L));
    }

    private static byte[] text(String template) {
        return template.replace("@1", FIRST)
                .replace("@2", SECOND)
                .replace('`', '"')
                .replace('§', '\n')
                .getBytes(UTF_8);
    }

    private static byte[] dump() {
        return bson(
                "{_id: ObjectId('@1')}",
                "{_id: '@1'}",
                "{of: {_id: ObjectId('@1')}, s: 'text', _id: ObjectId('@2'), by: ObjectId('@1')}");
    }

    private static byte[] bson(String... documents) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (String document : documents) {
            ByteBuffer bytes = RawBsonDocument.parse(new String(text(document), UTF_8))
                    .getByteBuffer()
                    .asNIO();
            out.write(bytes.array(), 0, bytes.limit());
        }
        return out.toByteArray();
    }

    private static byte[] gzip(byte[] contents) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (GZIPOutputStream zip = new GZIPOutputStream(out)) {
            zip.write(contents);
        }
        return out.toByteArray();
    }

    private List<String> read(String name, byte[] contents) throws IOException {
        return read(Files.write(folder.resolve(name), contents));
    }

    private List<String> read(Path path) throws IOException {
        List<String> found = new ArrayList<>();
        Pipeline.read(IdFiles.source(path), new EventSink() {
            @Override
            public void ids(Arrival ids) {
                String id = ids.first().toString().replace(FIRST, "@1").replace(SECOND, "@2");
                found.add(ids.ns().equals(Arrival.NO_NAMESPACE) ? id : ids.ns() + ":" + id);
            }

            @Override
            public void otherIds(OtherIds ids) {
                found.add(ids.type().label());
            }

            @Override
            public void covered(Coverage coverage) {
                notes.addAll(coverage.blindSpots());
            }
        });
        return found;
    }
}
