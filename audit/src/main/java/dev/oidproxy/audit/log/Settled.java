package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Event;

/**
 * A write with its final outcomes. Times are in microseconds since 1970; its stored documents appeared to readers
 * between the two.
 *
 * @param write a retry keeps only the documents that no earlier try had, which is often none
 * @param committed when the first commit of its transaction arrived, or else when the write itself did
 * @param visible when the reply came that settled it: its own, a retry's or the commit's
 * @param repeat whether it is a retry of a try that the log has too
 */
public record Settled(String proxy, Event.Write write, long committed, long visible, boolean repeat) {}
