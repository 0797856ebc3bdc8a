package dev.oidproxy.bench.speed;

import dev.oidproxy.bench.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/** Simulated members of one fleet, and beside them a fence that works alone and gets the same kind of work. */
final class Crowd implements AutoCloseable {
    /** An insert takes one step and the pause after it another, so each member has five a second. */
    private static final int STEP_MILLIS = 100;

    /** Does not divide a second, so that the reads fall on every part of it. */
    private static final int READ_MILLIS = 23;

    private static final int JOIN_TOGETHER = 10;
    private static final Executor OWN_THREAD = task -> new Thread(task).start();

    private final List<SimulatedMember> members = new ArrayList<>();
    private final SimulatedMember lone = new SimulatedMember(null);
    private long stepDue = System.nanoTime();

    /** The mean distance of the bound from the present, in seconds. */
    record Delays(double alone, double fleet) {}

    /** A few at a time, since each waits for the store. */
    void join(String store, int count) {
        while (members.size() < count) {
            List<CompletableFuture<SimulatedMember>> joining = Stream.generate(
                            () -> CompletableFuture.supplyAsync(() -> joined(store), OWN_THREAD))
                    .limit(Math.min(JOIN_TOGETHER, count - members.size()))
                    .toList();
            joining.forEach(member -> members.add(member.join()));
        }
    }

    private static SimulatedMember joined(String store) {
        SimulatedMember member = new SimulatedMember(store);
        try {
            member.join();
            return member;
        } catch (IOException e) {
            member.close();
            throw new UncheckedIOException(e);
        }
    }

    /** All write, and the first so many also serve fenced reads. */
    Delays work(int readers, Duration length) {
        DoubleSummaryStatistics alone = new DoubleSummaryStatistics();
        DoubleSummaryStatistics fleet = new DoubleSummaryStatistics();
        for (long end = System.nanoTime() + length.toNanos(); System.nanoTime() - end < 0; Wait.millis(READ_MILLIS)) {
            if (System.nanoTime() - stepDue >= 0) {
                stepDue = Math.max(stepDue + STEP_MILLIS * 1_000_000L, System.nanoTime());
                lone.stepWriter();
                members.forEach(SimulatedMember::stepWriter);
            }
            alone.accept(lone.read());
            members.subList(0, readers).forEach(member -> fleet.accept(member.read()));
        }
        return new Delays(alone.getAverage(), fleet.getAverage());
    }

    long mishaps() {
        return members.stream().mapToLong(SimulatedMember::mishaps).sum();
    }

    /** Side by side, since each waits for the store. */
    @Override
    public void close() {
        lone.close();
        members.stream()
                .map(member -> CompletableFuture.runAsync(member::close, OWN_THREAD))
                .toList()
                .forEach(CompletableFuture::join);
    }
}
