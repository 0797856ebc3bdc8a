package dev.oidproxy.lab.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.bson.Document;
import org.junit.jupiter.api.Test;

class ReportTest {
    @Test
    void jsonKeepsAServersTextFromActingOnATerminal() {
        String hostile = "\u001b[2J\u007f\u009b\u202e";
        ServerInfo server = new ServerInfo("8.3.7", 28, ServerInfo.Topology.STANDALONE, List.of());
        StringWriter out = new StringWriter();

        new Report(server, List.of(hostile), List.of(), null).printJson(new PrintWriter(out));

        assertThat(out.toString()).matches("[ -~\\r\\n]+");
        assertThat(Document.parse(out.toString()).getList("warnings", String.class))
                .containsExactly(hostile);
    }
}
