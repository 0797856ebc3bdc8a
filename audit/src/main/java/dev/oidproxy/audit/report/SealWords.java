package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.log.Sealing;

/** What a log's seals show and what they do not, in the same words for every form of the report. */
final class SealWords {
    private SealWords() {}

    static String of(Sealing seals) {
        StringBuilder text = new StringBuilder("Of %s: %s sealed, %s unsealed"
                .formatted(
                        Words.count(seals.lines(), "line"),
                        Words.number(seals.sealed()),
                        Words.number(seals.unsealed())));
        text.append(seals.altered() > 0 ? ", " + Words.number(seals.altered()) + " in altered places." : ".");
        if (seals.neverSealed() > 0) {
            text.append(" No seal at all was found for the proxies that wrote ")
                    .append(Words.count(seals.neverSealed(), "line"))
                    .append(
                            ": logs of release 9894f86 have no seals, and neither has a log that was stripped of them.");
        }
        if (seals.unsealed() > seals.neverSealed()) {
            text.append(" A proxy that is running or was killed leaves its last second unsealed.");
        }
        if (seals.unsealed() > 0) {
            text.append(" An edit to an unsealed line does not show.");
        }
        if (seals.earlier() > 0) {
            text.append(" Not here, and so not checked: ")
                    .append(Words.count(seals.earlier(), "earlier line"))
                    .append('.');
        }
        return text + strength(seals);
    }

    private static String strength(Sealing seals) {
        if (seals.signaturesChecked()) {
            return seals.sealed() == 0
                    ? " No line has a good signature."
                    : " The sealed lines have good signatures. Those cannot show an edit by someone who had the private"
                            + " key, nor that the newest lines or all of a proxy's files were removed.";
        }
        return " A chain alone shows only accidents and careless edits, since anyone can compute it anew. "
                + (seals.signed() > 0
                        ? "There are signatures, which were not checked: give --public-key."
                        : "For more, see serve --audit-signing-key.");
    }
}
