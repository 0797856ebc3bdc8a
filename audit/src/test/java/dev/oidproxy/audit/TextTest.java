package dev.oidproxy.audit;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TextTest {
    @Test
    void whatWouldActOnATerminalIsEscapedAndTheRestKept() {
        assertThat(Text.printable("a\u001b[2J\n\u202e\u009b")).isEqualTo("a\\u001b[2J\\u000a\\u202e\\u009b");
        assertThat(Text.printable("caf\u00e9 <b> \ud83d\ude00")).isEqualTo("caf\u00e9 <b> \ud83d\ude00");
    }
}
