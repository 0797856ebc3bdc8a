package dev.oidproxy.audit.internal.lists;

import dev.oidproxy.audit.IdType;
import dev.oidproxy.objectid.IdText;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads ids and documents in any mix: one a line, over several lines, or in arrays. */
final class Values {
    /** Only the top level counts: other fields may hold ObjectIds too. Our own export calls the field {@code id}. */
    private static final Pattern ID_FIELD = Pattern.compile("\\s*+[\"']?(_id|id|\\$oid)[\"']?\\s*+:\\s*+");

    private static final Pattern MORE = Pattern.compile("(?i)Type \"it\" for more|\\.\\.\\. \\d++ more items?");

    private final ShellText text;
    private final TextFile.Listener listener;
    private final Matcher idField = ID_FIELD.matcher("");

    private @Nullable String idValue;

    /** Whether that is the value of {@code id}, which stands for {@code _id} only if it spells an ObjectId. */
    private boolean standIn;

    private boolean unfinished;

    Values(ShellText text, TextFile.Listener listener) {
        this.text = text;
        this.listener = listener;
    }

    void read() throws IOException {
        long openArrays = 0;
        long arrayLine = 0;
        for (int c = text.next(); c != ShellText.END; c = text.next()) {
            if (c == '{') {
                readDocument();
            } else if (c == '[') {
                arrayLine = openArrays++ == 0 ? text.line() : arrayLine;
                text.take();
            } else if (c == ']' || c == ',') {
                openArrays -= c == ']' && openArrays > 0 ? 1 : 0;
                text.take();
            } else {
                readBare(text.until(openArrays > 0 ? ",]" : ""));
            }
        }
        if (openArrays > 0) {
            throw text.bad(
                    arrayLine, "not valid JSON: the array that begins here does not end; is the file cut short?");
        }
        if (unfinished) {
            listener.note("The shell printed only the first documents, and the rest are not in the file."
                    + " mongoexport gives them all.");
        }
    }

    private void readBare(String bare) throws IOException {
        Optional<Oid> id = IdText.parse(bare);
        if (id.isPresent()) {
            listener.objectId(id.get());
        } else if (MORE.matcher(bare.strip()).matches()) {
            unfinished = true;
        } else if (!TextLayout.isFiller(bare) && !TextLayout.isHeading(bare.replace("\"", ""))) {
            throw text.bad(text.line(), IdText.complaint(bare));
        }
    }

    private void readDocument() throws IOException {
        long line = text.line();
        idValue = null;
        unfinished = false;
        text.document(this::lookForId);
        String value = idValue;
        StoredId id = value == null
                ? null
                : listener.parse(value).orElseThrow(() -> text.bad(line, "the _id " + IdText.complaint(value)));
        if (id == null || (standIn && id.digits() == null)) {
            throw text.bad(line, "the document has no _id; export that field too");
        }
        if (id.digits() == null) {
            listener.otherType(id.type(), line);
        } else if (id.type() == IdType.HEX_STRING) {
            listener.hexString(id.digits());
        } else {
            listener.objectId(id.digits());
        }
    }

    /** Returns whether a later field could be a better one. */
    private boolean lookForId(CharSequence field) {
        if (!idField.reset(field).lookingAt()) {
            return true;
        }
        String name = idField.group(1);
        idValue = name.equals("$oid")
                ? "{" + field + "}"
                : field.subSequence(idField.end(), field.length()).toString();
        standIn = name.equals("id");
        return standIn;
    }
}
