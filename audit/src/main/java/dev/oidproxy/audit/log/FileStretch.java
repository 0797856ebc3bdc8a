package dev.oidproxy.audit.log;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/**
 * The first lines of a file, read where they are. That is all of a file that nobody has rearranged.
 *
 * @param leftOut those that a {@link Skim} does without
 */
record FileStretch(LogInput input, String proxy, long first, long lines, LeftOut leftOut) implements Stretch {
    @Override
    public Cursor open(BadLines bad) throws IOException {
        try {
            return new Reading(input.open(), lines, bad);
        } catch (NoSuchFileException prunedMeanwhile) {
            return new Reading(InputStream.nullInputStream(), 0, bad);
        }
    }

    private final class Reading implements Cursor {
        private final InputStream in;
        private final Lines text;
        private final BadLines bad;
        private final LinePrefix prefix = new LinePrefix();
        private long left;
        private long last;

        Reading(InputStream in, long count, BadLines bad) {
            this.in = in;
            this.text = new Lines(in);
            this.left = count;
            this.bad = bad;
        }

        @Override
        public @Nullable RawLine next() throws IOException {
            long badBefore = 0;
            long leftOutBefore = 0;
            while (left > 0) {
                int passed = leftOut.pass(text);
                left -= passed;
                leftOutBefore += passed;
                if (left == 0 || !text.next()) {
                    break;
                }
                if (prefix.read(text) && prefix.n() > last && prefix.proxy().equals(proxy)) {
                    left--;
                    last = prefix.n();
                    return RawLine.of(input, text, last, badBefore).after(leftOutBefore);
                }
                // The survey has counted it.
                badBefore += text.isBlank() ? 0 : 1;
            }
            if (left > 0) {
                bad.add(input, text.number(), "the file changed while it was being read");
            }
            return null;
        }

        @Override
        public void close() throws IOException {
            in.close();
        }
    }
}
