package dev.oidproxy.proxy.internal.events;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.Header;
import dev.oidproxy.codec.Message;
import dev.oidproxy.codec.WriteCommand;
import dev.oidproxy.codec.WriteType;
import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.objectid.IdBlock;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.proxy.internal.assign.Assignment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A request and its reply become events, with no socket. */
class PendingWriteTest {
    private static final Client CLIENT = new Client(1, "10.0.0.1:5000", "shop", null, null);
    private static final String INSERT = "insert: 'c', documents: [{_id: 1}, {_id: 2}, {_id: 3}]";
    private static final String IN_TRANSACTION = "lsid: {id: 1}, txnNumber: 1, autocommit: false";

    private final List<Event> heard = new ArrayList<>();
    private final EventStream events = new EventStream(List.of(heard::add), InstantSource.fixed(Instant.EPOCH));

    private static Document document(String fields) {
        return Document.of(Documents.bytes(json("{%s}", fields)));
    }

    private PendingWrite arrive(String fields) {
        byte[] bytes = Message.encode(Header.OP_MSG, 1, 0, document(fields + ", $db: 'd'"));
        Message message = Message.parse(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN));
        WriteCommand command =
                WriteCommand.read(WriteType.of(message.body().first().name()), message);
        return PendingWrite.arrived(events, CLIENT, command, message.body());
    }

    private static void end(Pending pending, String reply) {
        if (reply == null) {
            pending.lost();
        } else {
            pending.answered(document(reply));
        }
    }

    private String told() {
        return heard.stream()
                .flatMap(event -> event instanceof Event.Write write
                        ? write.runs().stream().map(run -> run.count() + " " + Text.label(run.outcome()))
                        : Stream.of("transaction " + Text.label(((Event.Transaction) event).outcome())))
                .collect(Collectors.joining(", "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ordered: true        | ok: 1, n: 3                                         | 3 stored
            ordered: true        | ok: 1, n: 2                                         | 3 unconfirmed
            ordered: true        | ok: 1, n: 1, writeErrors: [{index: 1, code: 11000}] | 1 stored, 1 failed, 1 failed
            ordered: false       | ok: 1, n: 2, writeErrors: [{index: 1, code: 11000}] | 1 stored, 1 failed, 1 stored
            ordered: true        | ok: 1, n: 1, writeErrors: [{index: 1, code: 89}]    | 1 stored, 1 unconfirmed, 1 unconfirmed
            ordered: true        | ok: 1, n: 3, writeConcernError: {code: 64}          | 3 unconfirmed
            writeConcern: {w: 0} | ok: 1, n: 0                                         | 3 unconfirmed
            ordered: true        | ok: 0, code: 13                                     | 3 failed
            ordered: true        | ok: 0, code: 10107                                  | 3 unconfirmed
            ordered: true        | ok: 0, code: 91, errorLabels: ['NoWritesPerformed'] | 3 failed
            encryptionInformation: {} | ok: 0, code: 91, errorLabels: ['NoWritesPerformed'] | 3 unconfirmed
            ordered: true        |                                                     | 3 unconfirmed
            """)
    void anOutcomeNeedsProof(String option, String reply, String expected) {
        end(arrive(INSERT + ", " + option), reply);

        assertThat(told()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            # command,     statements, code, as a command error, as the write error of the first statement
            insert,        2, 13,      failed,      failed
            insert,        2, 14,      failed,      failed
            insert,        2, 9,       failed,      failed
            insert,        2, 11000,   unconfirmed, failed
            insert,        1, 10334,   failed,      failed
            insert,        2, 10334,   unconfirmed, unconfirmed
            insert,        1, 10107,   failed,      unconfirmed
            insert,        1, 473,     unconfirmed, unconfirmed
            insert,        1, 1234567, unconfirmed, unconfirmed
            update,        1, 9,       failed,      failed
            update,        2, 9,       unconfirmed, unconfirmed
            update,        2, 14,      unconfirmed, failed
            update,        2, 40415,   failed,      failed
            findAndModify, 1, 2,       unconfirmed,
            findAndModify, 1, 10334,   unconfirmed,
            findAndModify, 1, 121,     failed,
            findAndModify, 1, 10107,   failed,
            """)
    void aCodeIsProofOnlyWhereItCannotFollowAWrite(
            String command, int statements, int code, String commandError, String writeError) {
        String request = command + ": 'c', "
                + switch (command) {
                    case "insert" -> "documents: " + Collections.nCopies(statements, "{_id: 1}");
                    case "update" -> "updates: " + Collections.nCopies(statements, "{q: {}, u: {}, upsert: true}");
                    default -> "update: {}, upsert: true";
                };

        assertThat(outcomeOf(request, "ok: 0, code: " + code)).isEqualTo(commandError);
        if (writeError != null) {
            assertThat(outcomeOf(request, "ok: 1, n: 0, writeErrors: [{index: 0, code: " + code + "}]"))
                    .isEqualTo(writeError);
        }
    }

    /** Of the first statement. An upsert that failed leaves no record. */
    private String outcomeOf(String request, String reply) {
        heard.clear();
        end(arrive(request), reply);
        return heard.isEmpty()
                ? "failed"
                : Text.label(((Event.Write) heard.get(0)).runs().get(0).outcome());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ordered: true             | [2]       | false, true
            encryptionInformation: {} | [2]       | false
            encryptionInformation: {} | [2, 5, 8] | true
            stmtId: 1                 | [1, 2, 3] | true
            """)
    void onlyPositionsTellWhichStatementsWereRetried(String option, String numbers, String retried) {
        end(arrive(INSERT + ", " + option), "ok: 1, n: 3, retriedStmtIds: " + numbers);

        assertThat(((Event.Write) heard.get(0)).runs()).map(Run::retried).hasToString("[" + retried + "]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            commitTransaction | ok: 1                                           | stored
            commitTransaction | ok: 1, writeConcernError: {code: 64}            | unconfirmed
            commitTransaction | ok: 0, code: 251                                | aborted
            commitTransaction | ok: 0, code: 251, writeConcernError: {code: 91} | unconfirmed
            commitTransaction |                                                 | unconfirmed
            abortTransaction  | ok: 1                                           | aborted
            """)
    void aTransactionsDocumentsWaitForItsEnd(String command, String reply, String outcome) {
        end(arrive(INSERT + ", " + IN_TRANSACTION), "ok: 1, n: 3");
        end(PendingEnd.arrived(events, CLIENT, document(command + ": 1, " + IN_TRANSACTION)), reply);

        assertThat(told()).isEqualTo("3 unconfirmed, transaction " + outcome);
    }

    @Test
    void aWriteErrorEndsItsTransaction() {
        end(arrive(INSERT + ", " + IN_TRANSACTION), "ok: 1, n: 2, writeErrors: [{index: 2, code: 11000}]");

        assertThat(told()).isEqualTo("2 aborted, 1 failed, transaction aborted");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            true  | ok: 1, n: 0, writeErrors: [{index: 1, code: 61}]             | 1 unconfirmed, 1 failed, 1 failed
            false | ok: 1, n: 0, writeErrors: [{index: 1, code: 61}]             | 1 unconfirmed, 1 failed, 1 unconfirmed
            true  | ok: 0, code: 10334                                           | 3 unconfirmed
            true  | ok: 0, code: 112, errorLabels: ['TransientTransactionError'] | 3 failed
            """)
    void otherErrorsMayLeaveTheTransactionOpen(boolean ordered, String reply, String expected) {
        end(arrive(INSERT + ", ordered: " + ordered + ", " + IN_TRANSACTION), reply);

        assertThat(told()).isEqualTo(expected);
    }

    @Test
    void hiddenUpsertsKeepTheirPlaces() {
        end(
                arrive(
                        "bulkWrite: 1, nsInfo: [{ns: 'd.c'}], ops: [{update: 0, filter: {}, updateMods: {}, upsert: true},"
                                + " {insert: 0, document: {_id: 1}}]"),
                "ok: 1, nInserted: 1, nUpserted: 1, cursor: {id: 0, firstBatch: []}");

        assertThat(((Event.Write) heard.get(0)).runs()).map(Run::origin).containsExactly(Origin.UNKNOWN, Origin.CLIENT);
    }

    @Test
    void theProxysIdsAreSplitAtACounterWrap() {
        Oid first = Oid.of(5, 7, Oid.MAX_COUNTER);
        PendingWrite write = arrive("insert: 'c', documents: [{}, {}, {}]");
        write.assigned(new Assignment(new IdBlock(first, 3, false), Map.of(), null, null));
        end(write, "ok: 1, n: 3");

        assertThat(((Event.Write) heard.get(0)).runs())
                .containsExactly(
                        Run.of(first, 1, Origin.PROXY, Outcome.STORED),
                        Run.of(first.plus(1), 2, Origin.PROXY, Outcome.STORED));
    }

    @Test
    void eventsComeInReplyOrderAndSayWhatIsStillToCome() {
        PendingWrite slow = arrive(INSERT);
        arrive(INSERT).abandon();
        end(arrive("update: 'c', updates: [{q: {}, u: {}, upsert: true}]"), "ok: 1, n: 1, nModified: 1");
        end(arrive(INSERT), "ok: 1, n: 3");
        end(slow, "ok: 1, n: 3");

        assertThat(heard)
                .map(event -> ((Event.Write) event).timing())
                .containsExactly(new Timing(4, 1, 0, 0), new Timing(1, 5, 0, 0));
    }
}
