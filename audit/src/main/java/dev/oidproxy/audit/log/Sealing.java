package dev.oidproxy.audit.log;

/**
 * How many of a log's lines its seals vouch for. Each line is sealed, altered or unsealed.
 *
 * @param signed of the sealed, those whose seals are signed
 * @param altered in the places that were reported as altered
 * @param neverSealed of the unsealed, those of processes with no seal at all
 * @param earlier not among the lines: those that their processes wrote before the first that was read
 * @param signaturesChecked whether a public key was given
 */
public record Sealing(
        long lines,
        long sealed,
        long signed,
        long altered,
        long unsealed,
        long neverSealed,
        long earlier,
        boolean signaturesChecked) {

    Sealing plus(Sealing other) {
        return new Sealing(
                lines + other.lines,
                sealed + other.sealed,
                signed + other.signed,
                altered + other.altered,
                unsealed + other.unsealed,
                neverSealed + other.neverSealed,
                earlier + other.earlier,
                signaturesChecked);
    }
}
