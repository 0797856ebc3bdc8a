package dev.oidproxy.lab.compare;

import dev.oidproxy.audit.Origin;
import java.util.List;
import java.util.Set;

/**
 * How one scenario came out.
 *
 * @param notes why it was skipped, or which of the proxy's stated exceptions it met
 */
public record Result(
        String scenario, Verdict verdict, List<String> notes, Way direct, Way proxy, List<Difference> differences) {

    public enum Verdict {
        SAME,
        /** The same but for one of the proxy's stated exceptions. */
        EXPECTED,
        DIFFERENT,
        SKIPPED
    }

    /**
     * @param origins who made the ids of the stored documents
     * @param codes the error codes in the replies
     */
    public record Way(Set<Origin> origins, Set<Integer> codes) {}

    public record Difference(String field, String direct, String proxy) {}

    static Result skipped(Scenario scenario, String reason) {
        Way nothing = new Way(Set.of(), Set.of());
        return new Result(scenario.name(), Verdict.SKIPPED, List.of(reason), nothing, nothing, List.of());
    }
}
