package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.log.LineDecoder.Line;
import java.nio.charset.StandardCharsets;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Checks the lines of one process against its seals. Each seal stands on its own, so a fault spoils only its stretch. */
final class SealCheck {
    /** A signature vouches for the whole unbroken chain before it, and takes as long to check as 1,000 lines to read. */
    private static final int SEALS_PER_SIGNATURE_CHECK = 64;

    private record Signed(Span stretch, PublicKey key, String chain, String signature) {
        boolean holds() {
            return Signatures.holds(key, chain, signature);
        }
    }

    private final Map<String, PublicKey> keys;
    private final Alterations altered;
    private final Consumer<Sealing> result;
    private final Chain chain = new Chain();
    private final List<Signed> unverified = new ArrayList<>();
    private final Span all = new Span();

    private Span stretch = new Span();

    /** What the file before left unsealed, from a file's start until its first seal. */
    private @Nullable Span leftOver;

    private long firstNumber;
    private long lastNumber;
    private int lastFile;
    private boolean afterMissingFiles;
    private boolean misnamed;
    private boolean anySeal;
    private boolean ended;
    private boolean matchedAlready;
    private long sealed;
    private long signed;

    /** @param keys by their names; if there are any, every seal must be signed by one */
    SealCheck(String proxy, Map<String, PublicKey> keys, Consumer<Damage> damage, Consumer<Sealing> result) {
        this.keys = keys;
        this.altered = new Alterations(proxy, damage);
        this.result = result;
    }

    /** Takes the process's lines by rising number; {@code line} is null if it could not be decoded. */
    void accept(RawLine raw, @Nullable Line line) {
        if (!ended && line != null && line.event() instanceof Event.Start) {
            beginFile(raw, line);
        }
        if (all.lines == 0) {
            firstNumber = raw.n();
        } else if (stretch.lines == 0) {
            stretch.afterHole = raw.n() > lastNumber + 1;
        }
        lastNumber = raw.n();
        all.add(raw.input(), raw.lineNumber());
        stretch.add(raw.input(), raw.lineNumber());
        if (line != null) {
            all.time = line.time();
            stretch.note(line.event());
        }
        stretch.time = all.time;
        if (!ended && line != null && line.seal()) {
            seal(new String(raw.bytes(), raw.start(), raw.length(), StandardCharsets.ISO_8859_1));
        } else if (!matchedAlready) {
            chain.addLine(raw.bytes(), raw.start(), raw.length());
        }
    }

    /** Takes the lines that were left out above this one. {@link FileSkim} has matched their stretch with its seal. */
    void acceptLeftOut(RawLine next) {
        all.addLeftOut(next);
        stretch.addLeftOut(next);
        lastNumber += next.leftOutBefore();
        matchedAlready = true;
    }

    /** Takes a record that only the spool has, after all lines. It counts as one more line that no seal covers. */
    void acceptSpooled(LogInput spool, long place, Event event) {
        all.add(spool, place);
        stretch.add(spool, place);
        stretch.note(event);
    }

    void finish() {
        verify();
        if (!anySeal && !keys.isEmpty()) {
            altered.add(
                    all,
                    "there is no seal to check with the key. The seals were removed, or a release that wrote none made these lines");
        } else if (ended && stretch.lines > 0) {
            altered.add(stretch, "this was added after the proxy had ended and sealed its log");
        } else {
            leaveUnsealed(leftOver);
            leaveUnsealed(stretch);
        }
        altered.flush();
        long unsealed = all.lines - sealed - altered.lines();
        result.accept(new Sealing(
                all.lines,
                sealed,
                signed,
                altered.lines(),
                unsealed,
                anySeal ? 0 : unsealed,
                Math.max(0, firstNumber - 1),
                !keys.isEmpty()));
    }

    private void beginFile(RawLine raw, Line start) {
        if (all.lines > 0) {
            leaveUnsealed(leftOver);
            leftOver = stretch;
            stretch = new Span();
            chain.nextFile();
        }
        afterMissingFiles = start.file() > lastFile + 1;
        lastFile = start.file();
        misnamed = raw.lineNumber() == 1
                && raw.input()
                        .member()
                        .filter(name -> name.process().isNamedAfter(start.proxy()) && name.number() != start.file())
                        .isPresent();
    }

    private void seal(String line) {
        Seal seal = Seal.parse(line);
        boolean linked = Objects.equals(seal.previous(), chain.previous());
        boolean intact = chain.finish(seal.head()).equals(seal.chain()) || matchedAlready;
        chain.sealed(line);
        if (!intact || !linked || misnamed) {
            verify();
        }
        if (!intact) {
            leaveUnsealed(leftOver);
            // Input that begins in the middle of a stretch, as from tail, cannot match the first seal.
            if (anySeal || stretch.hasStart || firstNumber == 1 || seal.previous() == null || !keys.isEmpty()) {
                altered.add(stretch, "what stands here does not match its seal. A line was changed, added or removed");
            }
        } else if (misnamed) {
            altered.add(withLeftOver(), "this is file " + lastFile + " under the name of another. Files were swapped");
        } else if (linked) {
            checkSignature(seal, withLeftOver());
        } else if (breakIsExplained()) {
            leaveUnsealed(leftOver);
            checkSignature(seal, stretch);
        } else {
            altered.add(
                    withLeftOver(),
                    "the seal here does not follow from what stands before it. Lines or a file before it were removed or replaced");
        }
        anySeal = true;
        ended = intact && stretch.hasEnd();
        misnamed = false;
        matchedAlready = false;
        leftOver = null;
        stretch = new Span();
    }

    private Span withLeftOver() {
        Span both = leftOver;
        if (both == null) {
            return stretch;
        }
        both.extend(stretch);
        return both;
    }

    /** Whether it is no news that this stretch does not follow from the lines before it. */
    private boolean breakIsExplained() {
        if (!anySeal) {
            return leftOver == null || (!leftOver.hasStart && keys.isEmpty());
        }
        if (stretch.afterHole) {
            // Whole files may just not have been named, and are reported as missing. A key asks for proof.
            return stretch.hasStart && (stretch.hasGap || (afterMissingFiles && keys.isEmpty()));
        }
        return altered.adjoining() && (leftOver == null || leftOver.lines == 0);
    }

    private void checkSignature(Seal seal, Span covered) {
        String signature = seal.signature();
        PublicKey key = seal.key() == null ? null : keys.get(seal.key());
        if (key != null && signature != null) {
            unverified.add(new Signed(covered, key, seal.chain(), signature));
            if (unverified.size() == SEALS_PER_SIGNATURE_CHECK) {
                verify();
            }
            return;
        }
        verify();
        if ((seal.key() == null) != (signature == null)) {
            altered.add(covered, "a seal's signature was removed or added");
        } else if (keys.isEmpty()) {
            pass(covered, signature != null);
        } else if (signature == null) {
            altered.add(
                    covered,
                    "the seals are not signed. The proxy ran without --audit-signing-key, or they were made anew");
        } else {
            altered.add(
                    covered,
                    "the seals are signed by key " + seal.key() + ", not by " + String.join(" or ", keys.keySet())
                            + ". The wrong public key was given, or they were made anew");
        }
    }

    private void verify() {
        boolean lastHolds =
                !unverified.isEmpty() && unverified.get(unverified.size() - 1).holds();
        for (Signed each : unverified) {
            if (lastHolds || each.holds()) {
                pass(each.stretch(), true);
            } else {
                altered.add(
                        each.stretch(),
                        "the signatures are false. The seals were changed, or made anew without the key");
            }
        }
        unverified.clear();
    }

    private void pass(Span good, boolean isSigned) {
        altered.passed();
        sealed += good.lines;
        signed += isSigned ? good.lines : 0;
    }

    private void leaveUnsealed(@Nullable Span lines) {
        if (anySeal && lines != null && lines.lacksSeal()) {
            verify();
            altered.add(lines, "the proxy would have sealed this. A seal was removed or cut off, or lines were added");
        }
    }
}
