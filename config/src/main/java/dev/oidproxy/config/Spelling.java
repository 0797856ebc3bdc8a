package dev.oidproxy.config;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** Finds what a mistyped word was meant to be. */
public final class Spelling {
    private static final int LONGEST_WORD = 64;

    private Spelling() {}

    /** Prefers a choice that contains the word, then the one that is the fewest edits away. */
    public static String nearest(String word, List<String> choices) {
        String typed = word.substring(0, Math.min(word.length(), LONGEST_WORD)).toLowerCase(Locale.ROOT);
        Comparator<String> nearer = Comparator.<String, Boolean>comparing(choice -> !choice.contains(typed))
                .thenComparingInt(choice -> edits(typed, choice));
        return choices.stream()
                .min(Comparator.comparing(choice -> choice.toLowerCase(Locale.ROOT), nearer))
                .orElseThrow();
    }

    private static int edits(String from, String to) {
        int[] row = new int[to.length() + 1];
        for (int j = 0; j < row.length; j++) {
            row[j] = j;
        }
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j < row.length; j++) {
                int replace = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
