package dev.oidproxy.codec;

import static dev.oidproxy.codec.UnreadableException.malformed;

import dev.oidproxy.codec.Span.Kind;
import dev.oidproxy.codec.WriteCommand.IdPosition;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the {@code _id} of every document that a command may insert. */
final class StatementWalker {
    private static final int MAX_DOCUMENT_SIZE = 16 * 1024 * 1024;

    private final WriteType type;
    private final Message message;
    private final ByteBuffer bytes;
    private final Spans spans = new Spans();
    private final Mentions mentions = new Mentions();
    private final Field field;
    private final Field nested;
    private int statements;
    private boolean wellFormed = true;
    private boolean inline;
    private boolean renumbered;
    private @Nullable IdPosition idAt;

    StatementWalker(WriteType type, Message message) {
        this.type = type;
        this.message = message;
        this.bytes = message.bytes;
        this.field = new Field(bytes);
        this.nested = new Field(bytes);
    }

    WriteCommand walk() {
        Document body = message.body();
        field.open(body.start);
        Document concern = null;
        Boolean ordered = null;
        while (field.next()) {
            if (concern == null && field.is("writeConcern")) {
                concern = field.document();
            } else if (ordered == null && field.is("ordered")) {
                ordered = field.flag(true);
            } else {
                renumbered |= renumbers(field);
            }
        }
        if (type == WriteType.FIND_AND_MODIFY) {
            update(body, Commands.namespace(body), "query", "update");
            statements = 1;
        } else {
            walkList();
        }
        mentions.finish();
        return new WriteCommand(
                type,
                statements,
                spans.finish(),
                ordered == null || ordered,
                concern == null ? null : wOf(concern),
                concern == null || isAcknowledged(concern),
                wellFormed,
                mentions,
                inline,
                idAt,
                renumbered);
    }

    private static @Nullable String wOf(Document concern) {
        Field w = concern.get("w");
        return w.number(-1) >= 0 ? Long.toString(w.number(-1)) : w.text();
    }

    private static boolean isAcknowledged(Document concern) {
        return concern.get("w").number(1) != 0
                || concern.get("j").flag(false)
                || concern.get("fsync").flag(false);
    }

    private static boolean renumbers(Field option) {
        return option.is("stmtId") || option.is("stmtIds") || option.is("encryptionInformation");
    }

    private void walkList() {
        List<String> namespaces = type == WriteType.BULK_WRITE ? nsInfo() : List.of(Commands.namespace(message.body()));
        String namespace = namespaces.get(0);
        DocumentList list = DocumentList.of(message, type.list);
        inline = list.isInline();
        for (int at = list.next(); at != DocumentList.END; at = list.next(), statements++) {
            if (statements == WriteCommand.MAX_STATEMENTS) {
                throw malformed("a write has more than " + WriteCommand.MAX_STATEMENTS + " statements");
            }
            switch (type) {
                case INSERT -> insert(at, namespace);
                case UPDATE -> update(new Document(bytes, at), namespace, "q", "u");
                default -> operation(at, namespaces);
            }
        }
    }

    private List<String> nsInfo() {
        List<String> namespaces = new ArrayList<>();
        DocumentList list = DocumentList.of(message, "nsInfo");
        for (int at = list.next(); at != DocumentList.END; at = list.next()) {
            if (namespaces.size() == WriteCommand.MAX_STATEMENTS) {
                throw malformed("a bulkWrite has more namespaces than it can use");
            }
            Document entry = new Document(bytes, at);
            namespaces.add(entry.get("ns").text(""));
            for (Field option = entry.fields(); !renumbered && option.next(); ) {
                renumbered = renumbers(option);
            }
        }
        if (namespaces.isEmpty()) {
            throw malformed("a bulkWrite names no namespace");
        }
        return namespaces;
    }

    private void operation(int at, List<String> namespaces) {
        field.open(at).next();
        long index = field.number(-1);
        if (index < 0 || index >= namespaces.size()) {
            throw malformed("an operation does not start with the index of its namespace");
        }
        String namespace = namespaces.get((int) index);
        if (field.is("update")) {
            update(new Document(bytes, at), namespace, "filter", "updateMods");
        } else if (field.is("insert")) {
            if (!field.seek("document") || field.type() != Bson.DOCUMENT) {
                throw malformed("an insert operation has no document");
            }
            insert(field.valueStart(), namespace);
        }
    }

    private void insert(int document, String namespace) {
        if (field.open(document).nextIfObjectId() || seekId()) {
            if (idAt == null) {
                idAt = field.isFirstOf(document)
                        ? IdPosition.FIRST
                        : field.isLast() ? IdPosition.LAST : IdPosition.MIDDLE;
            }
            spans.add(statements, namespace, field.isHexId() ? Kind.SUPPLIED_AS_HEX : Kind.SUPPLIED, field);
            return;
        }
        boolean full = bytes.getInt(document) + IdInsertion.FIELD_SIZE > MAX_DOCUMENT_SIZE;
        spans.add(statements, namespace, full ? Kind.MISSING_AND_FULL : Kind.MISSING, field);
    }

    private boolean seekId() {
        while (field.nextOfNote()) {
            if (field.is("_id")) {
                return true;
            }
            if (field.hasFields() && wellFormed) {
                wellFormed = isSound(field.valueStart());
            }
        }
        return false;
    }

    /** The server's complaint about broken BSON quotes the document's id, so adding one would change the reply. */
    private boolean isSound(int document) {
        try {
            return isShallow(document, 2);
        } catch (UnreadableException e) {
            return false;
        }
    }

    private boolean isShallow(int document, int depth) {
        nested.open(document);
        while (nested.next()) {
            if (nested.hasFields()) {
                int child = nested.valueStart();
                if (depth == Bson.MAX_DEPTH || !isShallow(child, depth + 1)) {
                    return false;
                }
                nested.open(document).skipTo(child + bytes.getInt(child));
            }
        }
        return true;
    }

    private void update(Document statement, String namespace, String filter, String change) {
        if (!statement.get("upsert").flag(false)) {
            return;
        }
        mentions.addAll(statements, statement);
        Field id = statement.get(filter).document().get("_id");
        Document update = statement.get(change).document();
        if (!id.exists()) {
            id = update.get("_id");
        }
        if (!id.exists()) {
            id = update.get("$setOnInsert").document().get("_id");
        }
        spans.add(statements, namespace, Kind.UPSERT, id);
    }
}
