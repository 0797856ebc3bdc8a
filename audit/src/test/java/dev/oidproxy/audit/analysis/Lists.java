package dev.oidproxy.audit.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.log.IdList;
import dev.oidproxy.audit.report.Review;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Recorded and made-up lists of ids, and what {@code report --ids} says of them. */
final class Lists {
    static final long START = 1_800_000_000L;

    private Lists() {}

    static List<Oid> recorded(String name) {
        try (InputStream in = Lists.class.getResourceAsStream("/id-streams/" + name + ".txt")) {
            List<Oid> ids = new ArrayList<>();
            IdList.read(in, name, ids::add);
            return ids;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** One process making ids at an even pace, from a moment within {@link #START}'s second. */
    static List<Oid> steady(long generator, int counter, int count, double perSecond, double phase) {
        return IntStream.range(0, count)
                .mapToObj(i -> Oid.of(START + (long) (phase + i / perSecond), generator, counter + i))
                .toList();
    }

    /** Takes from each list in bursts, and keeps the order within it. */
    static List<Oid> mixed(List<List<Oid>> lists, int burst, Random random) {
        List<Iterator<Oid>> left =
                new ArrayList<>(lists.stream().map(List::iterator).toList());
        List<Oid> mixed = new ArrayList<>();
        while (!left.isEmpty()) {
            Iterator<Oid> next = left.get(random.nextInt(left.size()));
            for (int i = random.nextInt(burst); i >= 0 && next.hasNext(); i--) {
                mixed.add(next.next());
            }
            left.removeIf(list -> !list.hasNext());
        }
        return mixed;
    }

    static List<Oid> sorted(List<Oid> ids) {
        return ids.stream().sorted().toList();
    }

    static Summary review(List<Oid> ids) {
        try {
            return Review.ofIds(ids::forEach, Selection.ALL).summary();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The kinds of the warnings and errors. */
    static List<Finding.Kind> alarms(Summary summary) {
        return summary.findings().stream()
                .filter(finding -> finding.severity() != Finding.Severity.INFO)
                .map(Finding::kind)
                .toList();
    }

    static long count(Summary summary, Finding.Kind kind) {
        return summary.findings().stream()
                .filter(finding -> finding.kind() == kind)
                .mapToLong(Finding::count)
                .sum();
    }

    static Finding only(Summary summary, Finding.Kind kind) {
        List<Finding> found = summary.findings().stream()
                .filter(finding -> finding.kind() == kind)
                .toList();
        assertThat(found).hasSize(1);
        return found.get(0);
    }
}
