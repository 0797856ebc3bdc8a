package dev.oidproxy.config;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** Collects what a YAML file says. Values stay the text that was typed: to YAML, 000010 and 1e5 would be numbers. */
final class SettingsFile {
    private static final int MAX_BYTES = 1 << 20;
    private static final Set<String> NOTHING = Set.of("", "~", "null", "Null", "NULL");

    private final Path file;

    SettingsFile(Path file) {
        this.file = file;
    }

    Map<Setting, List<Given>> read() {
        Map<Setting, List<Given>> given = new EnumMap<>(Setting.class);
        for (Node document : documents()) {
            if (document instanceof MappingNode mapping) {
                mapping.getValue().forEach(entry -> add(entry, given));
            } else if (!isNothing(document)) {
                throw new SettingsException(
                        place(document) + ": expected lines of 'key: value', such as 'mode: assign'");
            }
        }
        return given;
    }

    private void add(NodeTuple entry, Map<Setting, List<Given>> given) {
        String line = place(entry.getKeyNode());
        if (!(entry.getKeyNode() instanceof ScalarNode name)) {
            throw new SettingsException(line + ": expected the name of a setting");
        }
        String key = name.getValue().toLowerCase(Locale.ROOT).replace('_', '-');
        String shown = key.matches("[\\w .-]{1,64}") ? " '" + name.getValue() + "'" : "";
        Setting setting = Sources.find(key, Setting::key, line + ": unknown key" + shown);
        if (setting == Setting.CONFIG) {
            throw new SettingsException(line + ": one settings file cannot name another; remove 'config'");
        }
        if (given.put(setting, values(setting, entry.getValueNode())) != null) {
            throw new SettingsException(line + ": '" + key + "' is set twice; remove one");
        }
    }

    private List<Given> values(Setting setting, Node value) {
        String place = place(value) + ", " + setting.key();
        if (isNothing(value) && !((ScalarNode) value).getValue().isEmpty()) {
            return List.of();
        }
        if (value instanceof ScalarNode scalar) {
            return Given.items(setting, scalar.getValue(), place);
        }
        if (setting.shape() != Setting.Shape.LIST) {
            throw new SettingsException(place + ": expected one value; quote it if it starts with [ or {");
        }
        String expected = place + ": expected a list of " + setting.placeholder();
        if (!(value instanceof SequenceNode sequence)) {
            throw new SettingsException(expected);
        }
        List<Given> items = new ArrayList<>();
        for (Node item : sequence.getValue()) {
            if (!(item instanceof ScalarNode scalar)) {
                throw new SettingsException(expected);
            }
            if (!isNothing(item)) {
                items.add(new Given(setting, scalar.getValue().strip(), place(item) + ", " + setting.key()));
            }
        }
        return items;
    }

    private List<Node> documents() {
        List<Node> documents = new ArrayList<>();
        try {
            new Compose(LoadSettings.builder().build())
                    .composeAllFromInputStream(new ByteArrayInputStream(bytes()))
                    .forEach(documents::add);
            return documents;
        } catch (MarkedYamlEngineException e) {
            // The library's full message quotes the line, and its word on an alias the value: either may be a password.
            String line = e.getProblemMark()
                    .map(mark -> ", line " + (mark.getLine() + 1))
                    .orElse("");
            String problem = (e.getContext() + e.getProblem()).contains("alias")
                    ? "a value that starts with * needs quotes"
                    : e.getProblem() + "; check the indentation, and quote a value with brackets or colons";
            throw new SettingsException(file + line + ": not valid YAML: " + problem);
        } catch (YamlEngineException e) {
            throw new SettingsException(
                    e.getCause() instanceof CharacterCodingException
                            ? file + ": not UTF-8 text; save it as UTF-8"
                            : file + ": not valid YAML: " + e.getMessage());
        } catch (StackOverflowError e) {
            throw new SettingsException(file + ": nested too deeply; expected lines of 'key: value'");
        }
    }

    private byte[] bytes() {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new SettingsException(file + ": a settings file is at most 1MB; is this the right file?");
            }
            return bytes;
        } catch (NoSuchFileException e) {
            throw new SettingsException(file + ": no such settings file; check --config and OIDPROXY_CONFIG");
        } catch (AccessDeniedException e) {
            throw new SettingsException(file + ": this user may not read the settings file");
        } catch (IOException e) {
            throw new SettingsException(file + ": cannot read the settings file: " + e.getMessage());
        }
    }

    private static boolean isNothing(Node node) {
        return node instanceof ScalarNode scalar && scalar.isPlain() && NOTHING.contains(scalar.getValue());
    }

    private String place(Node node) {
        return file + ", line " + (node.getStartMark().orElseThrow().getLine() + 1);
    }
}
