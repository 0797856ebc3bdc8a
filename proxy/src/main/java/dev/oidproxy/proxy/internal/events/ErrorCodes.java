package dev.oidproxy.proxy.internal.events;

import dev.oidproxy.codec.Status;
import dev.oidproxy.codec.WriteCommand;
import dev.oidproxy.codec.WriteType;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The errors that prove that a document was not written. A code that is not listed here proves nothing.
 *
 * <p>A write error does not always speak of its own statement: when a shard's command fails half way, mongos gives that
 * error to the statements that it sent there, stored or not. So a code is proof only where no server raises it late.
 */
final class ErrorCodes {
    static final int UNKNOWN_ERROR = 8;
    static final int NO_SUCH_TRANSACTION = 251;

    /** When a server can raise an error. */
    private enum When {
        /** Before any statement runs. */
        UP_FRONT,
        /** Up front or for one statement. Also in the projection of {@code findAndModify}, which follows its write. */
        PARSING,
        /** As {@link #PARSING}, and between two statements of an {@code update}: {@code sort} with {@code multi}. */
        PARSING_OR_BETWEEN_UPDATES,
        /** For one statement, in place of its write. */
        WRITING,
        /** For a request or a document, and for the reply to a batch or a projection, when all is written. */
        MEASURING,
        /** Before a single write, but also between two of a batch. */
        NOT_PRIMARY
    }

    /** Named as in the server's {@code error_codes.yml}. Those that start with Location have no name there. */
    private enum Code {
        Unauthorized(13, When.UP_FRONT),
        InvalidLength(16, When.UP_FRONT),
        InvalidBSON(22, When.UP_FRONT),
        CommandNotFound(59, When.UP_FRONT),
        InvalidNamespace(73, When.UP_FRONT),
        TransactionTooOld(225, When.UP_FRONT),
        APIVersionError(322, When.UP_FRONT),
        APIStrictError(323, When.UP_FRONT),
        APIDeprecationError(324, When.UP_FRONT),
        UnsupportedOpQueryCommand(352, When.UP_FRONT),
        ReauthenticationRequired(391, When.UP_FRONT),
        IDLDuplicateField(40413, When.UP_FRONT),
        IDLFailedToParse(40414, When.UP_FRONT),
        IDLUnknownField(40415, When.UP_FRONT),
        LocationArrayKeyNotANumber(40422, When.UP_FRONT),
        LocationArrayKeyOutOfOrder(40423, When.UP_FRONT),
        LocationTwoBodies(40430, When.UP_FRONT),
        LocationTwoSequences(40431, When.UP_FRONT),
        LocationSequenceAlsoInBody(40433, When.UP_FRONT),
        LocationNoDatabase(40571, When.UP_FRONT),
        LocationNoBody(40587, When.UP_FRONT),
        LocationNoApiVersion(498870, When.UP_FRONT),

        BadValue(2, When.PARSING),
        TypeMismatch(14, When.PARSING),
        Overflow(15, When.PARSING),
        IllegalOperation(20, When.PARSING),
        InvalidOptions(72, When.PARSING),
        FailedToParse(9, When.PARSING_OR_BETWEEN_UPDATES),

        PathNotViable(28, When.WRITING),
        ConflictingUpdateOperators(40, When.WRITING),
        DollarPrefixedFieldName(52, When.WRITING),
        InvalidIdField(53, When.WRITING),
        NotSingleValueField(54, When.WRITING),
        InvalidDBRef(55, When.WRITING),
        EmptyFieldName(56, When.WRITING),
        DottedFieldName(57, When.WRITING),
        ShardKeyNotFound(61, When.WRITING),
        ImmutableField(66, When.WRITING),
        DocumentValidationFailure(121, When.WRITING),
        CommandNotSupportedOnView(166, When.WRITING),
        CannotIndexParallelArrays(171, When.WRITING),
        DuplicateKey(11000, When.WRITING),

        BSONObjectTooLarge(10334, When.MEASURING),

        NotWritablePrimary(10107, When.NOT_PRIMARY),
        NotPrimaryNoSecondaryOk(13435, When.NOT_PRIMARY),
        NotPrimaryOrSecondary(13436, When.NOT_PRIMARY);

        private final int number;
        private final When when;

        Code(int number, When when) {
            this.number = number;
            this.when = when;
        }
    }

    private static final Map<Integer, When> RAISED =
            Arrays.stream(Code.values()).collect(Collectors.toMap(code -> code.number, code -> code.when));

    private ErrorCodes() {}

    /** Whether a command error proves that none of the statements wrote. */
    static boolean wroteNothing(Status status, WriteCommand command) {
        // The label compares the connection's last write before and after, and encrypted writes are made elsewhere.
        if (status.labels().contains("NoWritesPerformed") && !command.renumbered()) {
            return true;
        }
        When when = RAISED.get(status.code());
        boolean single = command.statements() == 1;
        boolean endsWithItsWrite = single && command.type() != WriteType.FIND_AND_MODIFY;
        return when != null
                && switch (when) {
                    case UP_FRONT -> true;
                    case PARSING, PARSING_OR_BETWEEN_UPDATES -> endsWithItsWrite || command.type() == WriteType.INSERT;
                    case WRITING, NOT_PRIMARY -> single;
                    case MEASURING -> endsWithItsWrite;
                };
    }

    /** Whether a command error proves that its transaction will never be committed. */
    static boolean endedTransaction(Status status) {
        return status.code() == NO_SUCH_TRANSACTION || status.labels().contains("TransientTransactionError");
    }

    /**
     * The same for a write error. Any that a mongod raises ends the transaction, but mongos keeps it open after one
     * that it raises itself while it routes a statement. These two need the collection, so they are never its own.
     */
    static boolean endedTransaction(int code) {
        return code == Code.DuplicateKey.number || code == Code.DocumentValidationFailure.number;
    }

    /** Whether a write error proves that its statement did not write. */
    static boolean refused(int code, WriteCommand command) {
        When when = RAISED.get(code);
        boolean single = command.statements() == 1;
        return when != null
                && switch (when) {
                    case UP_FRONT, PARSING, WRITING -> true;
                    case PARSING_OR_BETWEEN_UPDATES -> single || command.type() != WriteType.UPDATE;
                    case MEASURING -> single;
                    // mongos may have got this for its own second try.
                    case NOT_PRIMARY -> false;
                };
    }
}
