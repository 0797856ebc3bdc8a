package dev.oidproxy.cli;

import dev.oidproxy.objectid.IdText;
import dev.oidproxy.objectid.Oid;
import java.time.DateTimeException;
import java.time.ZoneId;
import picocli.CommandLine;
import picocli.CommandLine.TypeConversionException;

/** The types that any command may give an option, with complaints that name no Java class. */
final class Converters {
    private Converters() {}

    static void register(CommandLine line) {
        line.registerConverter(Oid.class, Converters::id).registerConverter(ZoneId.class, Converters::zone);
    }

    private static Oid id(String text) {
        return IdText.parse(text).orElseThrow(() -> new TypeConversionException(IdText.complaint(text)));
    }

    private static ZoneId zone(String text) {
        try {
            return ZoneId.of(text);
        } catch (DateTimeException e) {
            throw new TypeConversionException("'" + text + "' is no time zone; write one as Europe/Paris or +02:00");
        }
    }
}
