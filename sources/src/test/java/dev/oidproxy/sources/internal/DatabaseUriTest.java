package dev.oidproxy.sources.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabaseUriTest {
    @Test
    void comesFromAVariableAndShowsNoLogin() {
        DatabaseUri uri = DatabaseUri.parse(
                "env:SHOP", Map.of("SHOP", " MongoDB://ann:secret@a:1,b:2/shop?authSource=admin\r\n")::get);

        assertThat(uri).hasToString("mongodb://a:1,b:2/shop");
        assertThat(uri.asArgument()).isEqualTo("env:SHOP");
        assertThat(DatabaseUri.parse("mongodb://ann:secret@a").asArgument()).isEqualTo("env:MONGODB_URI");
        assertThat(DatabaseUri.parse("mongodb://a/?w=1").asArgument()).isEqualTo("mongodb://a/?w=1");
    }

    @ParameterizedTest
    @CsvSource({
        "env:UNSET, the variable UNSET is not set",
        "env:OTHER, what OTHER holds is not a connection string",
        "mongodb://ann:sec@secret@a, needs escaping",
        "mongodb://ann:sec/secret@a, needs escaping",
        "mongodb://ann:secret%@a, needs escaping",
        "mongodb://ann:secret@a:port, the hosts or the database",
        "mongodb://ann:secret, the hosts or the database",
        "mongodb://ann:secret@a/?readPreference=secret, the option readPreference",
        "'mongodb://ann:secret@a,b/?directConnection=true', do not go together"
    })
    void aFaultIsNamedWithoutThePassword(String argument, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> DatabaseUri.parse(argument, Map.of("OTHER", "ann:secret@a")::get))
                .withMessageContaining(cause)
                .withMessageNotContaining("secret");
    }
}
