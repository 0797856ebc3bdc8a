package dev.oidproxy.audit.internal.live;

import java.util.List;

/**
 * A section that the running proxy adds to its page. All of it is shown as text.
 *
 * @param notes a paragraph each, above the table
 * @param rows each with a cell for every column; with none, no table is shown
 */
public record Panel(String title, List<String> notes, List<String> columns, List<List<String>> rows) {}
