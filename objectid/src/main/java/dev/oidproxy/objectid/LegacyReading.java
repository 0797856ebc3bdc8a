package dev.oidproxy.objectid;

/**
 * The generator bytes as the older layout meant them. One id cannot show that it has that layout, so this is only ever
 * a possibility.
 *
 * @param hostHash 6 hex digits
 * @param pid the low 16 bits of a process id, big-endian as most of those drivers wrote them
 */
public record LegacyReading(String hostHash, int pid) {
    public static LegacyReading of(Oid id) {
        return new LegacyReading(Oid.generatorHex(id.generator()).substring(0, 6), (int) (id.generator() & 0xffff));
    }
}
