package dev.oidproxy.audit.log;

import static dev.oidproxy.audit.log.Expect.check;
import static dev.oidproxy.audit.log.Expect.need;
import static dev.oidproxy.audit.log.Expect.text;

import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Reads the {@code ids} of a write. */
final class RunDecoder {
    private RunDecoder() {}

    static List<Run> runs(JsonParser json) {
        check(json.isExpectedStartArrayToken(), "its ids are not a list");
        List<Run> runs = new ArrayList<>(1);
        while (json.nextToken() == JsonToken.START_OBJECT) {
            runs.add(run(json));
        }
        check(json.currentToken() == JsonToken.END_ARRAY, "its ids are not objects");
        return runs;
    }

    private static Run run(JsonParser json) {
        Oid first = null;
        int count = 0;
        IdType type = IdType.OBJECT_ID;
        Origin origin = null;
        Outcome outcome = null;
        int code = 0;
        boolean duplicateId = false;
        boolean retried = false;
        for (String name = json.nextName(); name != null; name = json.nextName()) {
            json.nextToken();
            switch (name) {
                case "first" -> first = Oid.parse(text(json));
                case "count" -> count = json.getIntValue();
                case "idType" -> type = Labels.ID_TYPE.parse(text(json));
                case "origin" -> origin = Labels.ORIGIN.parse(text(json));
                case "outcome" -> outcome = Labels.OUTCOME.parse(text(json));
                case "code" -> code = json.getIntValue();
                case "duplicateId" -> duplicateId = json.getBooleanValue();
                case "retried" -> retried = json.getBooleanValue();
                default -> json.skipChildren();
            }
        }
        check(count > 0 && count <= Oid.LAP, "a count is out of range");
        return new Run(
                first, count, type, need(origin, "origin"), need(outcome, "outcome"), code, duplicateId, retried);
    }
}
