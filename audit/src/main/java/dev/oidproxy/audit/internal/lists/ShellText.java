package dev.oidproxy.audit.internal.lists;

import java.io.IOException;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Predicate;

/**
 * Cuts JSON, or what a shell printed, into documents and their fields, and leaves out the comments. It parses no value.
 * The driver's {@code JsonReader} does that, but it cannot be given whole documents: it knows no lines or comments, and
 * stops at much that mongosh prints, such as {@code Long('1')}, {@code [Object]} or a string joined with {@code +}.
 */
final class ShellText {
    static final int END = -1;

    /** MongoDB stores 180 levels, and Extended JSON adds a few. */
    private static final int MAX_DEPTH = 500;

    private static final String OPENING = "{[(";
    private static final String CLOSING = "}])";

    private final Reader in;
    private final String name;
    private final char[] buffer = new char[8192];
    private int position;
    private int limit;
    private long line;

    private final StringBuilder piece = new StringBuilder();
    private boolean keeping;

    ShellText(Reader in, String name, long firstLine) {
        this.in = in;
        this.name = name;
        this.line = firstLine;
    }

    long line() {
        return line;
    }

    BadFile bad(long at, String reason) {
        return BadFile.atLine(name, at, reason);
    }

    /** Passes over white space and comments, and shows the next character without taking it. */
    int next() throws IOException {
        keeping = false;
        for (int c = peek(); ; c = peek()) {
            if (c == '/') {
                take();
                if (!skipComment()) {
                    throw bad(line, "a / begins no comment");
                }
            } else if (c == '#') {
                until("");
            } else if (c == 0xfeff || Character.isWhitespace(c)) {
                take();
            } else {
                return c;
            }
        }
    }

    /** Gives every line end as one line feed. */
    int take() throws IOException {
        int c = peek();
        position += c == END ? 0 : 1;
        if (c == '\r') {
            if (peek() == '\n') {
                position++;
            }
            c = '\n';
        }
        line += c == '\n' ? 1 : 0;
        if (keeping) {
            if (piece.length() == TextFile.MAX_LINE) {
                throw bad(line, TextFile.TOO_LONG);
            }
            piece.append((char) c);
        }
        return c;
    }

    /** Takes the text up to one of these characters, or to the end of the line. */
    String until(String ends) throws IOException {
        piece.setLength(0);
        keeping = true;
        for (int c = peek(); c != END && c != '\n' && c != '\r' && ends.indexOf(c) < 0; c = peek()) {
            take();
        }
        keeping = false;
        return piece.toString();
    }

    /**
     * Takes the document that comes next.
     *
     * @param fields is shown each of its top-level fields, name and value, for as long as it returns true
     */
    void document(Predicate<CharSequence> fields) throws IOException {
        long start = line;
        Deque<Character> awaited = new ArrayDeque<>();
        awaited.push('}');
        take();
        piece.setLength(0);
        keeping = true;
        while (!awaited.isEmpty()) {
            int length = piece.length();
            int c = take();
            if (c == END) {
                throw bad(start, "not valid JSON: the document that begins here does not end; is the file cut short?");
            } else if (c == '/' && skipComment()) {
                piece.setLength(length);
            } else if (c == '"' || c == '\'' || c == '`' || c == '/') {
                skipQuoted(c);
            } else if (OPENING.indexOf(c) >= 0) {
                awaited.push(CLOSING.charAt(OPENING.indexOf(c)));
            } else if (CLOSING.indexOf(c) >= 0 && awaited.pop() != c) {
                throw bad(line, "not valid JSON: this " + (char) c + " closes nothing");
            }
            if (awaited.size() > MAX_DEPTH) {
                throw bad(start, "the document does not end, or is nested more than " + MAX_DEPTH + " levels deep");
            }
            if (keeping && (awaited.isEmpty() || (c == ',' && awaited.size() == 1))) {
                piece.setLength(length);
                keeping = fields.test(piece);
                piece.setLength(0);
            }
        }
    }

    /** The rest of a string or a regular expression. In the latter, a slash between square brackets ends nothing. */
    private void skipQuoted(int quote) throws IOException {
        long start = line;
        boolean inClass = false;
        for (int c = take(); c != quote || inClass; c = take()) {
            if (c == END || c == '\n') {
                throw bad(start, "not valid JSON: a string does not end on its line; is the file cut short?");
            } else if (c == '\\') {
                take();
            } else if (quote == '/' && (c == '[' || c == ']')) {
                inClass = c == '[';
            }
        }
    }

    /** After a slash: whether it began a comment. */
    private boolean skipComment() throws IOException {
        long start = line;
        int kind = peek();
        if (kind == '/') {
            while (peek() != END && peek() != '\n' && peek() != '\r') {
                take();
            }
        } else if (kind == '*') {
            take();
            for (int c = take(); c != '*' || peek() != '/'; c = take()) {
                if (c == END) {
                    throw bad(start, "the comment that begins here does not end");
                }
            }
            take();
        }
        return kind == '/' || kind == '*';
    }

    private int peek() throws IOException {
        if (position == limit) {
            position = 0;
            limit = Math.max(0, in.read(buffer));
        }
        return position == limit ? END : buffer[position];
    }
}
