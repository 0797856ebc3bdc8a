package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Event;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.MessageDigest;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.spec.EdECPrivateKeySpec;
import java.security.spec.NamedParameterSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/** What the check of seals finds in some logs, and ways to write and forge them. */
record SealedLogs(Sealing sealing, List<Damage> damage) {
    static final PrivateKey KEY = key(1);
    static final PublicKey PUBLIC = Signatures.publicKeyOf(KEY);

    static PrivateKey key(int filling) {
        byte[] secret = new byte[32];
        Arrays.fill(secret, (byte) filling);
        try {
            return KeyFactory.getInstance("Ed25519")
                    .generatePrivate(new EdECPrivateKeySpec(NamedParameterSpec.ED25519, secret));
        } catch (GeneralSecurityException e) {
            throw new AssertionError(e);
        }
    }

    static SealedLogs check(Path path, PublicKey... keys) throws IOException {
        Seals seals = new Seals(List.of(keys));
        List<Damage> damage = new ArrayList<>();
        try (LogReader reader = LogReader.open(List.of(path))) {
            reader.read(entry -> {}, damage::add, fraction -> {}, seals);
        }
        return new SealedLogs(seals.sealing(), damage);
    }

    static AuditLog open(Path directory, String proxy, long fileSize, PrivateKey key) throws IOException {
        return AuditLog.open(
                new AuditLog.Options(directory, fileSize, null, null), Events.start(proxy), Events.CLOCK, key);
    }

    /** Inserts come two seconds apart, so a seal follows every third. */
    static Event.Write insert(int number) {
        return Events.insert(2000 * number);
    }

    static List<Path> write(Path directory, String proxy, long fileSize, int inserts, PrivateKey key)
            throws IOException {
        try (AuditLog log = open(directory, proxy, fileSize, key)) {
            IntStream.rangeClosed(1, inserts).mapToObj(SealedLogs::insert).forEach(log::append);
        }
        return Logs.files(directory);
    }

    static boolean isSeal(String line) {
        return line.contains("\"type\":\"seal\"");
    }

    static void renumber(List<String> lines, long first) {
        for (int i = 0; i < lines.size(); i++) {
            lines.set(i, lines.get(i).replaceFirst("\"n\":\\d+", "\"n\":" + (first + i)));
        }
    }

    /** Makes every hash anew as docs/log-format.md says, with none of the product's code. Signatures stay. */
    static void rechain(List<String> lines) {
        String previous = "";
        StringBuilder stretch = new StringBuilder();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i);
            if (isSeal(line)) {
                line = line.replaceFirst("\"previous\":\"\\w+", "\"previous\":\"" + previous);
                String chain = sha256(stretch + line.replaceFirst(",\"chain\":.*", "") + "\n");
                lines.set(i, line.replaceFirst("\"chain\":\"\\w+", "\"chain\":\"" + chain));
                previous = sha256(lines.get(i) + "\n");
                stretch.setLength(0);
            } else {
                stretch.append(line).append('\n');
            }
        }
    }

    static List<String> lines(List<Path> files) throws IOException {
        List<String> lines = new ArrayList<>();
        for (Path file : files) {
            lines.addAll(Files.readAllLines(file));
        }
        return lines;
    }

    private static String sha256(String text) {
        try {
            return HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new AssertionError(e);
        }
    }

    List<String> altered() {
        return damage.stream()
                .filter(found -> found.kind() == Damage.Kind.ALTERED)
                .map(Damage::detail)
                .toList();
    }

    List<Damage.Kind> kinds() {
        return damage.stream().map(Damage::kind).toList();
    }
}
