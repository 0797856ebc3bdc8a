package dev.oidproxy.bench.fleet;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.bench.Wait;
import dev.oidproxy.bench.faults.Period;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;

/** Causes a fault and undoes it. It throws if it cannot show that a cut-off or a clock step took effect. */
final class Saboteur {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final List<Integer> CLOCK_STEP_SECONDS = List.of(3, 10, 60, 3600);

    private final Stage stage;

    Saboteur(Stage stage) {
        this.stage = stage;
    }

    Strike cause(Fault fault, SplittableRandom random) throws IOException {
        Member member = stage.members.get(random.nextInt(Stage.PROXIES));
        String target = fault == Fault.STEP_DOWN ? stage.set.primary().address() : member.name;
        long lease = Timing.LEASE.toMillis();
        long brief = random.nextLong(lease / 10, lease * 2 / 3);
        long pastLease = lease + random.nextLong(1000, 3000);
        long pastHold = Timing.SILENT_HOLD.toMillis() + random.nextLong(3000, 5000);
        int step = CLOCK_STEP_SECONDS.get(random.nextInt(CLOCK_STEP_SECONDS.size()));
        Period period = switch (fault) {
            case KILL -> restart(member, false);
            case RESTART -> restart(member, true);
            case STEP_DOWN -> stepDown();
            case CLOCK_FORWARD -> stepClock(member, step, brief);
            case CLOCK_BACK -> stepClock(member, -step, brief);
            case SHORT_PAUSE -> pause(member, brief);
            case LONG_PAUSE -> pause(member, pastLease);
            case LONGEST_PAUSE -> pause(member, pastHold);
            case SHORT_CUT_OFF -> cutOff(member, brief, random.nextBoolean());
            case LONG_CUT_OFF -> cutOff(member, pastLease, random.nextBoolean());
            case LONGEST_CUT_OFF -> cutOff(member, pastHold, random.nextBoolean());
        };
        return new Strike(fault, target, period);
    }

    private static Period restart(Member member, boolean gracefully) throws IOException {
        long began = Period.now();
        if (gracefully && !member.process().stop(PATIENCE)) {
            throw new IOException(member.name + " does not end on SIGTERM");
        }
        member.start();
        return Period.since(began);
    }

    private Period stepDown() {
        long began = Period.now();
        stage.set.stepDown();
        return Period.since(began);
    }

    private static Period pause(Member member, long millis) throws IOException {
        member.process().pause();
        long began = Period.now();
        Wait.millis(millis);
        Period period = Period.since(began);
        member.process().resume();
        return period;
    }

    private Period cutOff(Member member, long millis, boolean silently) throws IOException {
        if (silently) {
            member.toStore.stall();
        } else {
            member.toStore.sever();
        }
        long began = Period.now();
        Wait.millis(millis);
        if (stage.fleet && millis > Timing.LEASE.toMillis() && member.reachesStore()) {
            throw new IOException(member.name + " says that it is healthy, " + millis + " ms after it was cut off");
        }
        Period period = Period.since(began);
        member.toStore.mend();
        return period;
    }

    /** Setting the clock right again is a second step, the other way. */
    private Period stepClock(Member member, int seconds, long millis) throws IOException {
        long began = Period.now();
        setClock(member, seconds);
        Wait.millis(millis);
        setClock(member, 0);
        return Period.since(began);
    }

    /** In a fleet the log goes by the store's clock, and a member tells the store how far its own is from that. */
    private void setClock(Member member, int seconds) throws IOException {
        long before = Logs.lastReply(member.log);
        member.clock.setOffset(seconds);
        List<Long> offsets = seconds == 0 ? List.of() : List.of(seconds * 1000L);
        if (!Wait.until(
                PATIENCE,
                () -> stage.fleet
                        ? Database.clockOffsets(stage.direct).equals(offsets)
                        : logShows(member, before, seconds))) {
            throw new IOException(
                    member.name + " does not show a clock that is off by " + seconds + " s; is libfaketime installed?");
        }
    }

    private static boolean logShows(Member member, long before, int seconds) {
        long logged = Logs.lastReply(member.log);
        return logged != before && Math.abs(logged - Period.now() - seconds * Micros.SECOND) < Micros.SECOND;
    }
}
