package dev.oidproxy.cli;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.function.Consumer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** The {@code --format} of the small tools. They stream their JSON, since a mapper takes longer to start than they run. */
@SuppressWarnings("NullAway.Init")
final class ToolOutput {
    enum Format {
        TEXT,
        JSON
    }

    @Spec(Spec.Target.MIXEE)
    private CommandSpec spec;

    @Option(names = "--format", paramLabel = "text|json", description = "Text (the default) or one JSON object.")
    private Format format = Format.TEXT;

    /** Prints the one that was asked for. The JSON's outer braces are written here. */
    int print(Consumer<PrintWriter> text, Consumer<JsonGenerator> fields) {
        PrintWriter out = spec.commandLine().getOut();
        if (format == Format.TEXT) {
            text.accept(out);
            return Exit.OK;
        }
        StringWriter object = new StringWriter();
        try (JsonGenerator json = new JsonFactory().createGenerator(ObjectWriteContext.empty(), object)) {
            fields.accept(json.writeStartObject());
            json.writeEndObject();
        }
        out.println(object);
        return Exit.OK;
    }
}
