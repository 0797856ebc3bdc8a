package dev.oidproxy.example;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class JavaApiPageTest {
    @Test
    void thePageShowsTheExampleThatIsRunAndNothingInternal() throws IOException {
        String example = Files.readString(Path.of("src/test/java/dev/oidproxy/example/OrdersIT.java"));

        assertThat(example).doesNotContain(".internal.");
        assertThat(Path.of("../docs/java-api.md"))
                .content()
                .contains("```java\n" + example.substring(example.indexOf("import ")) + "```\n");
    }
}
