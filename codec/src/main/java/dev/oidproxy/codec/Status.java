package dev.oidproxy.codec;

import java.util.HashSet;
import java.util.Set;

/**
 * How any command ended.
 *
 * @param code of the command error, else 0
 * @param concernCode of the write concern error, else 0
 */
public record Status(boolean ok, int code, int concernCode, Set<String> labels) {
    private static final int UNKNOWN_ERROR = 8;

    public static Status of(Document reply) {
        boolean ok = false;
        int code = UNKNOWN_ERROR;
        int concernCode = 0;
        Set<String> labels = Set.of();
        Field field = reply.fields();
        while (field.next()) {
            if (field.is("ok")) {
                ok = field.flag(false);
            } else if (field.is("code")) {
                code = (int) field.number(UNKNOWN_ERROR);
            } else if (field.is("writeConcernError")) {
                concernCode = (int) field.document().get("code").number(UNKNOWN_ERROR);
            } else if (field.is("errorLabels")) {
                labels = new HashSet<>();
                Field label = field.document().fields();
                while (label.next()) {
                    labels.add(label.text(""));
                }
            }
        }
        return new Status(ok, ok ? 0 : code, concernCode, labels);
    }
}
