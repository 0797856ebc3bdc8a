package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The driver matrix still says what the manual says. */
@Tag("drivers")
class MatrixIT {
    @Test
    void everyDriverAddsItsOwnIdsAndCanLeaveThemToTheProxy() throws Exception {
        Process matrix =
                new ProcessBuilder("../matrix/run").redirectErrorStream(true).start();
        String out = new String(matrix.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

        assertThat(matrix.waitFor()).as(out).isZero();
        assertThat(out.replaceAll(" +", " "))
                .contains(
                        "java insertOne client first sequence",
                        "java insertOne(RawBsonDocument) proxy - sequence",
                        "java thread same continues",
                        "node insertOne client last inline",
                        "node insertMany client last sequence",
                        "node forceServerObjectId proxy - inline",
                        "node thread new new",
                        "python insert_one client first sequence",
                        "python insert_one(RawBSONDocument) proxy - sequence",
                        "python fork new continues",
                        "go InsertOne(bson.Raw) client first sequence",
                        "go RunCommand proxy - inline",
                        "go process new new");
    }
}
