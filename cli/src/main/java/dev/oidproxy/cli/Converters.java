package dev.oidproxy.cli;

import dev.oidproxy.objectid.IdText;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.DatabaseUri;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.TypeConversionException;

/** The types that any command may give an option, with complaints that name no Java class. */
final class Converters {
    private Converters() {}

    static void register(CommandLine line) {
        line.registerConverter(Oid.class, Converters::id)
                .registerConverter(ZoneId.class, Converters::zone)
                .registerConverter(DatabaseUri.class, Converters::database);
    }

    /** For a value that a command reads itself: what the parser refuses is wrong usage, told after {@code lead}. */
    static <T> T read(CommandSpec command, String lead, Supplier<T> parser) {
        try {
            return parser.get();
        } catch (IllegalArgumentException e) {
            throw new ParameterException(command.commandLine(), lead + e.getMessage(), e);
        }
    }

    private static Oid id(String text) {
        return IdText.parse(text).orElseThrow(() -> new TypeConversionException(IdText.complaint(text)));
    }

    private static DatabaseUri database(String text) {
        try {
            return DatabaseUri.parse(text);
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }

    private static ZoneId zone(String text) {
        try {
            return ZoneId.of(text);
        } catch (DateTimeException e) {
            throw new TypeConversionException("'" + text + "' is no time zone; write one as Europe/Paris or +02:00");
        }
    }
}
