package dev.oidproxy.bench.fuzz;

import static dev.oidproxy.bench.fuzz.Invariant.require;

import dev.oidproxy.audit.log.IdList;
import dev.oidproxy.objectid.Oid;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A list of ids. It is read or refused with a sentence, and how it was saved makes no difference. */
public final class IdListTarget {
    private static final String NAME = "the list";
    private static final String BYTE_ORDER_MARK = "\ufeff";

    private IdListTarget() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        Optional<List<Oid>> ids = read(input);
        String text = new String(input, StandardCharsets.UTF_8);
        boolean plain = text.chars().noneMatch(c -> c == 0 || c == '\r' || c == 0xfeff || c == 0xfffd);
        if (!plain) {
            return;
        }
        String windows = BYTE_ORDER_MARK + text.replace("\n", "\r\n");
        require(read(windows.getBytes(StandardCharsets.UTF_16LE)).equals(ids), "a list reads the same from Windows");
        // JSON can spell a digit as an escape.
        if (ids.isPresent() && !text.contains("\\u")) {
            String digits = text.toLowerCase(Locale.ROOT);
            require(ids.get().stream().allMatch(id -> digits.contains(id.toString())), "no id is invented");
        }
    }

    private static Optional<List<Oid>> read(byte[] list) throws IOException {
        List<Oid> ids = new ArrayList<>();
        try {
            IdList.read(new ByteArrayInputStream(list), NAME, ids::add);
            return Optional.of(ids);
        } catch (IdList.BadInput refused) {
            require(String.valueOf(refused.getMessage()).startsWith(NAME), "a refusal names the list");
            return Optional.empty();
        }
    }
}
