package dev.oidproxy.lab.internal;

import java.io.IOException;
import java.util.List;

/** Runs oidproxy's commands as a user would, for the lab does not depend on the code that it shows. */
@FunctionalInterface
public interface Terminal {
    record Output(String out, String err) {}

    /** @throws IOException with the command's own sentence, if it fails */
    Output run(List<String> arguments) throws IOException;
}
