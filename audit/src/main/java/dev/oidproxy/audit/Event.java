package dev.oidproxy.audit;

import dev.oidproxy.objectid.Oid;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One line of the audit log. Every time is in microseconds since 1970, by the proxy's clock. */
public sealed interface Event {
    long time();

    /** What it counts for in a bounded queue: its runs of ids, or one if it has none. */
    default int weight() {
        return 1;
    }

    /** An event about one request. These are logged in reply order; {@link Timing} restores arrival order. */
    sealed interface Request extends Event {
        Timing timing();

        Client client();

        @Override
        default long time() {
            return timing().arrived();
        }
    }

    /**
     * A proxy process began. Every file of its log starts with this.
     *
     * @param proxy names this proxy process; sequence and connection numbers are its own
     * @param namespaces the patterns to which its log is limited; empty if it has every namespace
     */
    record Start(
            long time,
            String proxy,
            String version,
            String mode,
            String idScheme,
            long generator,
            List<String> namespaces)
            implements Event {
        public Start(long time, String proxy, String version, String mode, String idScheme, long generator) {
            this(time, proxy, version, mode, idScheme, generator, List.of());
        }

        /** A sentence, if the log is limited. */
        public Optional<String> scope() {
            return namespaces.isEmpty()
                    ? Optional.empty()
                    : Optional.of("A proxy logged only " + String.join(", ", namespaces)
                            + " (--audit-ns), so nothing is known of its other namespaces.");
        }
    }

    /** The proxy stopped cleanly. */
    record End(long time) implements Event {}

    /**
     * What a server said of itself in {@code hello}; logged when it is first seen and when it changes.
     *
     * @param generator the generator of the ids that it makes; MongoDB 4.2 does not tell
     * @param clockOffset its clock minus the proxy's, in microseconds
     */
    record Server(
            long time,
            String address,
            boolean mongos,
            @Nullable Long generator,
            long clockOffset) implements Event {}

    /**
     * One attempt at a command that inserts, or one part of it: a part has one namespace and at most
     * {@link #MAX_RUNS} runs. The parts of an attempt are logged together.
     *
     * @param command {@code insert}, {@code update}, {@code findAndModify} or {@code bulkWrite}
     * @param writeConcern the request's {@code w}, such as {@code majority} or {@code 0}; null if it named none
     * @param answered false if no reply came; a commit then does not prove that this statement was part of it
     * @param code the code of a command error, else 0
     * @param concernCode the code of a write concern error, else 0
     * @param untouched why missing ids were not added; null if they were, or none was missing
     * @param part counts from 1 to {@code parts}
     */
    record Write(
            Timing timing,
            Client client,
            String command,
            String ns,
            @Nullable Session session,
            @Nullable String writeConcern,
            boolean answered,
            int code,
            int concernCode,
            @Nullable Reason untouched,
            int part,
            int parts,
            List<Run> runs,
            Layout layout)
            implements Request {
        public static final int MAX_RUNS = 256;

        @Override
        public int weight() {
            return Math.max(1, runs.size());
        }
    }

    /**
     * News of a transaction, from a commit, an abort or a failed statement. Until it comes, the transaction's writes
     * stand as {@code unconfirmed}.
     *
     * @param outcome {@code STORED} for a commit that succeeded, {@code ABORTED}, or {@code UNCONFIRMED} for a commit
     *     with no clear answer, which a later event may still settle
     */
    record Transaction(Timing timing, Client client, Session session, Outcome outcome, int code) implements Request {}

    /**
     * A read by {@code _id} came with a new bound, upper end or skip. It is logged as it goes to the server; reads that
     * repeat all three are not logged. A reader is an application on one host, in one namespace.
     *
     * @param bound the lower end; all zeros if it has none
     * @param inclusive whether the condition was {@code $gte}
     * @param filtered whether this read or the one before had any other condition, be it an upper end or a skip
     * @param previous the reader's last read before this one, which is the read that took it to this bound
     */
    record Poll(
            Timing timing,
            Client client,
            String ns,
            Oid bound,
            boolean inclusive,
            boolean filtered,
            @Nullable Previous previous,
            Query query)
            implements Request {
        public Poll(
                Timing timing,
                Client client,
                String ns,
                Oid bound,
                boolean inclusive,
                boolean filtered,
                @Nullable Previous previous) {
            this(timing, client, ns, bound, inclusive, filtered, previous, Query.UNKNOWN);
        }

        /**
         * @param answered when its last reply passed, the replies to its {@code getMore}s included
         * @param reads how many reads the reader made since it last moved
         */
        public record Previous(long asked, long answered, int reads, Query query) {
            public Previous(long asked, long answered, int reads) {
                this(asked, answered, reads, Query.UNKNOWN);
            }
        }

        /**
         * What a read asked for, apart from its lower end.
         *
         * @param skip counted upward from the lower end
         * @param limit 0 if it has none
         * @param filtered whether anything but the range, the skip and the limit may keep documents from the reader
         * @param cut the id from which the fence hid documents
         * @param snapshot the start of the second at which it asked to read, else 0
         * @param watching whether the reader had opened a change stream that covers the namespace
         */
        public record Query(
                @Nullable Oid upper,
                boolean upperInclusive,
                long skip,
                long limit,
                boolean filtered,
                @Nullable Oid cut,
                Sees sees,
                long snapshot,
                boolean watching) {
            /** Stands in where a log does not say, and claims nothing. */
            public static final Query UNKNOWN =
                    new Query(null, false, 0, Long.MAX_VALUE, true, null, Sees.LATEST, 0, false);
        }

        /** Which writes a read is shown. */
        public enum Sees {
            LATEST,
            MAJORITY,
            SNAPSHOT,
            TRANSACTION,
            SECONDARY,
            /** Also later ones, in the order of insertion, while its cursor is open. */
            TAIL
        }
    }

    /** One read that the fence was asked to protect, and did not. */
    record Unfenced(Timing timing, Client client, String ns, Cause cause) implements Request {
        public enum Cause {
            /** Still held at {@code fence-max-wait}. */
            MAX_WAIT,
            /** Near its own {@code maxTimeMS}. */
            MAX_TIME,
            /** Near the time after which this reader last hung up. */
            HANG_UP,
            /** The proxy was stopping. */
            DRAIN,
            /** It reads at a fixed earlier time. */
            SNAPSHOT,
            SECONDARY,
            /** A majority read of writes that were acknowledged with less. */
            WEAK_WRITES,
            TRANSACTION,
            /** A tailable cursor of a reader that is not known to resume by {@code _id}. */
            TAILABLE,
            /** {@code $out} or {@code $merge}. */
            PIPELINE_WRITES,
            /** Ids dated more than {@code fence-max-hold} ahead were not hidden. */
            FUTURE_IDS,
            /** An application named in {@code fence-app} read with no {@code _id} range or order. */
            NOT_BY_ID,
            /** A bad checksum, or too large to edit. */
            NOT_EDITABLE,
            /** Another member of the fleet does not fence this namespace, so its writes are not waited for. */
            MEMBER_UNFENCED;

            /**
             * Whether the fence held the read and stopped waiting, as opposed to not applying at all. An open-ended read
             * was then cut at the bound, and one with an upper end went uncut.
             */
            public boolean gaveUp() {
                return this == MAX_WAIT || this == MAX_TIME || this == HANG_UP || this == DRAIN;
            }
        }
    }

    /**
     * A collection or a whole database was dropped, or a collection was renamed. What is written under the names that
     * it {@linkplain #covers covers} from now on has nothing to do with what was written before.
     *
     * @param ns a namespace, or the name of a database alone
     * @param renamedTo the namespace that its documents now have, in place of any that were there
     */
    record Drop(
            Timing timing,
            Client client,
            String ns,
            @Nullable String renamedTo) implements Request {
        /** For a source that knows no client. */
        public static Drop at(long time, String ns, @Nullable String renamedTo) {
            return new Drop(new Timing(0, 0, time, time), new Client(0, "unknown:0", null, null, null), ns, renamedTo);
        }

        public boolean wholeDatabase() {
            return ns.indexOf('.') < 0;
        }

        public boolean covers(String namespace) {
            return wholeDatabase()
                    ? namespace.startsWith(ns + ".")
                    : namespace.equals(ns) || namespace.equals(renamedTo);
        }
    }

    /** A message that may have inserted documents was forwarded without being understood. */
    record Unread(Timing timing, Client client, Reason reason) implements Request {}

    /** The log could not be written from {@code from} until {@code time}, and so many records are missing. */
    record Gap(long time, long from, long records, long documents) implements Event {}

    /**
     * From {@code from} until {@code time} this proxy had no lease in its fleet, so the other members' fences did not
     * cover its writes. A period is logged when it is noticed, every few seconds and at its end, with one {@code from}.
     */
    record Uncovered(long time, long from) implements Event {}

    /**
     * A run of documents that {@code app} wrote through this proxy became visible below {@code bound}, which
     * {@code member} of the fleet had already given to a reader.
     */
    record Late(
            long time,
            String ns,
            Oid first,
            int count,
            Oid bound,
            String member,
            @Nullable String app) implements Event {}
}
