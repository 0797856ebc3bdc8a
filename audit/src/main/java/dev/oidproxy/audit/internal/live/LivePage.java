package dev.oidproxy.audit.internal.live;

import dev.oidproxy.audit.analysis.Analysis;
import dev.oidproxy.audit.analysis.Observer;
import java.util.List;

/** The HTML report of an analysis that goes on. It belongs to that analysis's thread. */
public interface LivePage {
    /** The page is made in the memory of a proxy, which must not run out for the sake of a report. */
    int MAX_BYTES = 16 << 20;

    /** The page would be over {@link #MAX_BYTES}. */
    final class TooLarge extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /** Collects the points of the charts, so the analysis must be started with it. */
    Observer observer();

    /**
     * The page as of now, in UTF-8.
     *
     * @param gaps a sentence for each kind of event that did not reach the analysis
     * @param panels are shown after the findings
     * @throws TooLarge as soon as that is clear
     */
    byte[] render(Analysis analysis, List<String> gaps, List<Panel> panels);
}
