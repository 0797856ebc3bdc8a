package dev.oidproxy.lab.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UserCommandsTest {
    @TempDir
    Path directory;

    @Test
    void readsAFileAsAnEditorSavesIt() throws IOException {
        String text = "\uFEFF{\"Insert\": \"a\", \"documents\": [{}]}\r\n\r\n  \r\n{findandmodify: 'b', remove: true}";

        assertThat(read(text))
                .extracting(Scenario::name)
                .containsExactly("line 1: insert a", "line 4: findAndModify b");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {dropDatabase: 1}                                     | 'dropDatabase' is not accepted
            {aggregate: 'a', pipeline: [{$out: 'b'}]}             | 'aggregate' is not accepted
            {documents: [], insert: 'a'}                          | 'documents' is not accepted
            {}                                                    | the first field must be one of
            {find: 'a', $db: 'admin'}                             | remove '$db'
            {create: 'v', viewOn: 'a'}                            | remove 'viewOn'
            {insert: 'system.views', documents: [{viewOn: 'a'}]}  | system collections
            {find: 'a', lsid: {}}                                 | remove 'lsid'
            {find: 'a', tailable: true}                           | remove 'tailable'
            {find: UUID('00000000-0000-0000-0000-000000000000')}  | a collection's name
            {find: ''}                                            | a collection's name
            {find: 'a'} {dropDatabase: 1}                         | text follows the command
            {find: 'a',                                           | not a JSON document
            [{find: 'a'}]                                         | not a JSON document
            db.a.find()                                           | not a JSON document
            """)
    void refusesALineAndSaysWhy(String line, String why) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> read("{count: 'a'}\n" + line))
                .withMessageContainingAll("line 2", why);
    }

    @Test
    void refusesAFileThatIsEmptyTooLongTooDeepOrNotUtf8() throws IOException {
        Path utf16 = Files.writeString(directory.resolve("utf16"), "{count: 'a'}", StandardCharsets.UTF_16);

        assertThatIllegalArgumentException().isThrownBy(() -> read("\n")).withMessageContaining("no command");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> read("{count: 'a'}\n".repeat(1001)))
                .withMessageContaining("more than 1000");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> read("{a: ".repeat(100_000)))
                .withMessageContaining("nested too deeply");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> UserCommands.read(utf16))
                .withMessageContaining("UTF-8");
    }

    private List<Scenario> read(String text) throws IOException {
        return UserCommands.read(Files.writeString(directory.resolve("commands.json"), text));
    }
}
