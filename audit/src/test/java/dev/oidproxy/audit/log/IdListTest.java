package dev.oidproxy.audit.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oidproxy.audit.internal.lists.TextFile;
import dev.oidproxy.objectid.Oid;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class IdListTest {
    private static final Oid FIRST = Oid.parse("6acc348d25e7f1e741141771");
    private static final Oid SECOND = Oid.parse("65a1b2c3d4e5f60718293a4b");

    /** In a template, @1 and @2 stand for the two ids, @3 for one that is to be ignored, and ` for a double quote. */
    private static String fill(String template) {
        return template.replace("@1", FIRST.toString())
                .replace("@2", SECOND.toString())
                .replace("@3", "0".repeat(24))
                .replace('`', '"');
    }

    private static List<Oid> read(byte[] bytes) throws IOException {
        List<Oid> ids = new ArrayList<>();
        IdList.read(new ByteArrayInputStream(bytes), "ids", ids::add);
        return ids;
    }

    private static List<Oid> read(String template) throws IOException {
        return read(fill(template).getBytes(StandardCharsets.UTF_8));
    }

    static Stream<String> forms() {
        return Stream.of(
                "@1\n@2\n",
                "6ACC348D25E7F1E741141771\n\n  @2\t",
                "# from Monday\n`@1`,\n'@2'\n",
                "ObjectId(`@1`)\nnew ObjectId('@2')\n",
                "[\n  ObjectId('@1'),\n  ObjectId('@2')\n]\n",
                "[\n  { _id: ObjectId('@1') },\n  { `_id` : ObjectId(`@2`) }\n]\n",
                "{`$oid`:`@1`}\n@2\n",
                "{`owner`:{`$oid`:`@3`},`_id`:{`$oid`:`@1`}}\n{`_id`:{`$oid`:`@2`},`a`:[{`_id`:{`$oid`:`@3`}}],`id`:4}\n",
                "[{`_id`:{`$oid`:`@1`}},{`_id`:{`$oid`:`@2`}}]",
                "[`@1`, `@2`]",
                "Orders, May\n`@1`,\n`@2`\n",
                "{`_id`:`ObjectId(\\`@1\\`)`}\n{`_id`:`@2`}\n",
                "/* 1 */\n{\n  `_id` : ObjectId(`@1`), // first\n  `n` : NumberLong(1)\n}\n\n/* 2 */\n{ _id: ObjectId('@2') }\n",
                "{`_id`:{`$oid`:`@1`},`x`:NaN}\n{`_id`:{`$oid`:`@2`},}\n",
                "_id,note\n@1,a\0b\n@2,\n",
                "{\n\t`_id`: {\n\t\t`$oid`: `@1`\n\t}\n}\n{\n\t`_id`: {\n\t\t`$oid`: `@2`\n\t}\n}\n",
                "{`id`:`@1`,`ns`:`a.b`}\n{`id`:`@2`,`ns`:`a.b`}\n",
                "_id\nObjectId(@1)\n_id\nObjectId(@2)\n",
                "owner,note,_id\nObjectId(@3),`two\nlines, here`,ObjectId(@1)\n,,\nObjectId(@3),,ObjectId(@2)\n",
                "Orders of May\n\nName; _ID \nx;@1\ny;@2\n",
                "ObjectId(@1)\tx\nObjectId(@2)\ty\n");
    }

    @ParameterizedTest
    @MethodSource("forms")
    void everyFormGivesTheSameIdsHoweverItWasSaved(String form) throws IOException {
        assertThat(read(form)).containsExactly(FIRST, SECOND);
        assertThat(read("\ufeff" + form.replace("\n", "\r\n"))).containsExactly(FIRST, SECOND);
        assertThat(read(form.replace("\n", "\r"))).containsExactly(FIRST, SECOND);
        assertThat(read(fill("\ufeff" + form).getBytes(StandardCharsets.UTF_16LE)))
                .containsExactly(FIRST, SECOND);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            6acc348d25e7f1e74114177/@2          | line 1: '6acc348d25e7f1e74114177' is not an ObjectId: it has 23
            42/@1                               | line 1: '42' is not an ObjectId
            @1//oops                            | line 3: 'oops' is not an ObjectId
            @1/@1 @2                            | line 2
            @1,@2                               | 2 columns hold ObjectIds
            {`_id`:{`$oid`:`@1`}}/{`_id`:7}     | line 2: the document's id is not an ObjectId
            {`owner`:{`$oid`:`@1`}}             | line 1: the document has no _id
            @1/{`_id`:{`$oid`:`@2`              | line 2: not valid JSON
            [{`_id`:{`$oid`:`@1`}},/            | not valid JSON
            _id,n/@1,1/,2                       | line 3: the row has no id in column 1
            _id,n/@1,`open                      | not valid CSV
            name,age/ann,3                      | line 1: no column is called _id
            """)
    void whatIsNoIdIsNamedAndNeverSkipped(String lines, String message) {
        assertThatThrownBy(() -> read(lines.replace('/', '\n')))
                .isInstanceOf(IdList.BadInput.class)
                .hasMessageContaining(message);
    }

    @Test
    void anEmptyListHasNoIds() throws IOException {
        assertThat(read("")).isEmpty();
        assertThat(read("[]\n")).isEmpty();
        assertThat(read("_id\n")).isEmpty();
    }

    @Test
    void binaryDataAndAnEndlessLineAreRefused() {
        assertThatThrownBy(() -> read(new byte[] {0x1f, (byte) 0x8b, 8, 0})).hasMessageContaining("is not text");
        assertThatThrownBy(() -> read("@1\n" + "a".repeat(TextFile.MAX_LINE + 1)))
                .hasMessageContaining("line 2: longer than 24 MB");
    }

    @Test
    void aChangedByteGivesIdsOrAComplaintButNoCrash() throws IOException {
        Random random = new Random(4);
        List<String> forms = forms().toList();
        int refused = 0;
        for (int round = 0; round < 2000; round++) {
            byte[] bytes = fill(forms.get(round % forms.size())).getBytes(StandardCharsets.UTF_8);
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt(128);
            try {
                assertThat(read(bytes)).hasSizeLessThanOrEqualTo(2);
            } catch (IdList.BadInput e) {
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(1000);
    }
}
