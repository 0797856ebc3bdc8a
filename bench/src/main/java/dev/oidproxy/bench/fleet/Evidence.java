package dev.oidproxy.bench.fleet;

import dev.oidproxy.bench.faults.Period;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.bson.types.ObjectId;

/**
 * All that the checker goes by. Times are true microseconds.
 *
 * @param calls by their numbers
 * @param received for each reader, when it first got each document
 * @param uncovered for each proxy, the periods of its log's {@code uncovered} records
 * @param reportedPeriods how many {@code report} over the three logs counts in its {@code fence_gap} findings
 * @param named the rows of {@code export --missed} over the three logs
 */
record Evidence(
        List<Strike> strikes,
        Map<Long, Call> calls,
        List<Stored> documents,
        Map<String, Map<ObjectId, Long>> received,
        Map<String, List<Period>> uncovered,
        long reportedPeriods,
        Set<Miss> named) {
    /**
     * An insert or a transaction, with all its driver's retries.
     *
     * @param acknowledged how many documents; 0 if the application got an error
     */
    record Call(String writer, Period period, int acknowledged) {}

    record Stored(ObjectId id, long call, long sent) {}

    record Miss(String reader, ObjectId id) {}
}
