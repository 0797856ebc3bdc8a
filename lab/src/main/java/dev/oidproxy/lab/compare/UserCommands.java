package dev.oidproxy.lab.compare;

import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.OpMsg;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.bson.BSONException;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonType;
import org.bson.codecs.BsonDocumentCodec;
import org.bson.codecs.DecoderContext;
import org.bson.json.JsonParseException;
import org.bson.json.JsonReader;

/** The user's own commands as scenarios: Extended JSON, one a line, and only such as stay in their database. */
public final class UserCommands {
    private static final int MAX_BYTES = 16 << 20;
    private static final int MAX_COMMANDS = 1000;
    private static final String BYTE_ORDER_MARK = Character.toString(0xFEFF);
    private static final List<String> ALLOWED = List.of(
            "insert", "update", "delete", "find", "findAndModify", "count", "distinct", "create", "createIndexes");

    /** A view can read other databases, a session may be someone else's, and a tailable cursor never ends. */
    private static final Set<String> REFUSED_FIELDS =
            Set.of("viewOn", "pipeline", "lsid", "txnNumber", "startTransaction", "autocommit", "tailable");

    private UserCommands() {}

    /** @throws IllegalArgumentException if the file cannot be read, or at its first line that cannot be run */
    public static List<Scenario> read(Path file) {
        List<String> lines = text(file).lines().toList();
        List<BsonDocument> commands = new ArrayList<>();
        List<Scenario> scenarios = new ArrayList<>();
        for (int number = 1; number <= lines.size(); number++) {
            String line = lines.get(number - 1);
            if (line.isBlank()) {
                continue;
            }
            if (commands.size() == MAX_COMMANDS) {
                throw new IllegalArgumentException(file + " has more than " + MAX_COMMANDS + " commands; split it.");
            }
            try {
                BsonDocument command = checked(parse(line));
                commands.add(command);
                scenarios.add(scenario(number, command, commands));
            } catch (IllegalArgumentException | BSONException e) {
                throw new IllegalArgumentException(file + ", line " + number + ": " + e.getMessage(), e);
            }
        }
        if (scenarios.isEmpty()) {
            throw new IllegalArgumentException(file + " holds no command; give one JSON document a line.");
        }
        return scenarios;
    }

    private static String text(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new IllegalArgumentException(file + " is larger than 16 MiB; split it.");
            }
            String text = StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
            return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException(file + " is not UTF-8 text; save it as UTF-8.", e);
        } catch (NoSuchFileException e) {
            throw new IllegalArgumentException("There is no file " + file + ".", e);
        } catch (IOException e) {
            throw new IllegalArgumentException("Cannot read " + file + ": " + e.getMessage(), e);
        }
    }

    private static BsonDocument parse(String line) {
        try (JsonReader reader = new JsonReader(line)) {
            BsonDocument command = new BsonDocumentCodec()
                    .decode(reader, DecoderContext.builder().build());
            if (reader.readBsonType() != BsonType.END_OF_DOCUMENT) {
                throw new IllegalArgumentException("text follows the command; give one command a line.");
            }
            return command;
        } catch (JsonParseException | BSONException e) {
            throw new IllegalArgumentException(
                    "not a JSON document (" + e.getMessage() + "); give one whole command a line.", e);
        } catch (StackOverflowError e) {
            throw new IllegalArgumentException("the command is nested too deeply.", e);
        }
    }

    /** The command as it will be sent, with its name in the server's own capitals. */
    private static BsonDocument checked(BsonDocument command) {
        String written = command.isEmpty() ? "" : command.getFirstKey();
        String name = ALLOWED.stream()
                .filter(written::equalsIgnoreCase)
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("'" + written
                        + "' is not accepted; the first field must be one of " + String.join(", ", ALLOWED) + "."));
        // A UUID in this place could name a collection of another database.
        if (!command.isString(written)
                || !command.getString(written).getValue().matches("[^$\\x00.][^$\\x00]{0,119}")) {
            throw new IllegalArgumentException("'" + written
                    + "' must be followed by a collection's name, of at most 120 characters and without $.");
        }
        // Older servers take an insert into system.views, and a bad view there can keep its database from being
        // dropped.
        if (command.getString(written).getValue().startsWith("system.")) {
            throw new IllegalArgumentException("system collections are not accepted; use another name.");
        }
        BsonDocument collection = new BsonDocument(name, command.remove(written));
        for (String field : command.keySet()) {
            if (field.startsWith("$") || REFUSED_FIELDS.contains(field)) {
                throw new IllegalArgumentException("remove '" + field + "'. Commands run in a scratch database,"
                        + " without sessions, views or tailable cursors.");
            }
        }
        return Documents.join(collection, command);
    }

    /** @param all every command of the file, since one finds what another has stored */
    private static Scenario scenario(int line, BsonDocument command, List<BsonDocument> all) {
        String name = command.getFirstKey();
        BsonString collection = command.getString(name);
        return Scenario.of("line " + line + ": " + name + " " + collection.getValue(), t -> {
            all.forEach(t.masks()::neverHide);
            t.readBack(t.database(), new BsonDocument("find", collection));
            t.askAndFollow(t.database(), OpMsg.command(t.database(), command));
        });
    }
}
