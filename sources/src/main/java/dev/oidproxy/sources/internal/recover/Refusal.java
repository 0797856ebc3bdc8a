package dev.oidproxy.sources.internal.recover;

import java.util.Collection;
import java.util.stream.Collectors;

/** What was asked does not fit the data, in a way that another option would mend. Its message is for the user. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int NAMED = 5;

    Refusal(String message) {
        super(message);
    }

    /** The first few. */
    static String names(Collection<String> all) {
        return all.stream().limit(NAMED).collect(Collectors.joining(", "))
                + (all.size() > NAMED ? " and " + (all.size() - NAMED) + " more" : "");
    }
}
