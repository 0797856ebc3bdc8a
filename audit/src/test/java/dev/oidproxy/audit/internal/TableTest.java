package dev.oidproxy.audit.internal;

import static dev.oidproxy.audit.internal.Table.Align.LEFT;
import static dev.oidproxy.audit.internal.Table.Align.RIGHT;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TableTest {
    @Test
    void columnsFitTheirCellsAndLinesEndWithoutSpaces() {
        Table table = new Table(2)
                .column("app", LEFT, 0, Stream.of("orders", "%s"))
                .column("ids", RIGHT, 6, Stream.of("1,200", "7"))
                .column("note", LEFT, 0, Stream.of("", "slow clock"));

        assertThat(table.lines())
                .containsExactly("app        ids  note", "orders   1,200", "%s           7  slow clock");
    }

    @Test
    void aClientsTextIsEscapedBeforeItIsMeasured() {
        Table table = new Table(1).column("app", LEFT, 0, Stream.of("a\nb")).column("ids", LEFT, 0, Stream.of("1"));

        assertThat(table.lines()).containsExactly("app      ids", "a\\u000ab 1");
    }

    @Test
    void aVeryLongCellIsKeptWholeAndDoesNotStretchTheOthers() {
        String name = "x".repeat(200);
        Table table = new Table(1).column("app", LEFT, 0, Stream.of(name)).column("ids", LEFT, 0, Stream.of("1"));

        assertThat(table.lines()).containsExactly("app" + " ".repeat(58) + "ids", name + " 1");
    }
}
