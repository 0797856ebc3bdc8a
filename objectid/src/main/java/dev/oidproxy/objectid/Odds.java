package dev.oidproxy.objectid;

/**
 * The chance that a fleet's ids collide, at any width of the fields, so that a simulation can check it at small ones.
 *
 * <p>Two processes make the same id only if they share generator bytes and, in some second, counter values. Counters
 * start at random. Each covers {@code rate} values a second, and two of them slide past each other by {@code drift *
 * rate} values a second, so they meet if they began within {@code 2 * rate - 1 + drift * rate * (seconds - 1)} values.
 * Pairs of processes are taken as independent, and so are the fleets before and after a restart.
 *
 * @param sharedGenerator that some two processes, running together, have the same generator bytes
 * @param duplicate that some id is made twice
 */
public record Odds(double sharedGenerator, double duplicate) {
    public static final int GENERATOR_BITS = 40;
    public static final int HOST_BITS = 24;
    public static final int PID_BITS = 16;
    public static final int COUNTER_BITS = 24;

    /**
     * @param processes on each host
     * @param rate ids a second from each process
     * @param lifetime seconds after which every process is replaced
     * @param drift the fraction by which the rates of two processes differ
     */
    public record Fleet(long hosts, long processes, long rate, long seconds, long lifetime, double drift) {}

    /** The chance that two given processes have the same generator bytes. */
    public record Layout(double onOneHost, double onTwoHosts) {
        public static Layout random(int bits) {
            return new Layout(oneIn(bits), oneIn(bits));
        }

        /** A hash of the host name, and the low bits of a PID drawn from the multiples of a step below a limit. */
        public static Layout legacy(int hostBits, int pidBits, long pidMax, int step) {
            double pids = Math.floor((double) pidMax / step);
            double residues = Math.scalb(1.0, pidBits) / step;
            double each = Math.floor(pids / residues);
            double fuller = pids - each * residues;
            double equalPairs = fuller * (each + 1) * (each + 1) + (residues - fuller) * each * each;
            // Processes that run together on one host never have the same whole PID.
            return new Layout((equalPairs - pids) / (pids * (pids - 1)), oneIn(hostBits) * equalPairs / (pids * pids));
        }

        /** Containers that are all PID 1, each under a host name of its own. */
        public static Layout containers(int hostBits) {
            return random(hostBits);
        }

        /** Containers that are all PID 1, under the name of their host. */
        public static Layout containersNamedAsHost(int hostBits) {
            return new Layout(1, oneIn(hostBits));
        }
    }

    public static Odds of(Fleet fleet, Layout layout, int counterBits) {
        long lifetime = Math.min(fleet.lifetime(), fleet.seconds());
        long wholeLives = fleet.seconds() / lifetime;
        long rest = fleet.seconds() % lifetime;
        double noneShared = logOfNone(fleet, layout, 1) * (wholeLives + Long.signum(rest));
        double noDuplicate = logOfNone(fleet, layout, countersMeet(fleet, lifetime, counterBits)) * wholeLives
                + (rest == 0 ? 0 : logOfNone(fleet, layout, countersMeet(fleet, rest, counterBits)));
        boolean lapsItself = fleet.rate() > 1L << counterBits;
        return new Odds(complement(noneShared), lapsItself ? 1 : complement(noDuplicate));
    }

    /** The chance that some two host names have the same hash. */
    public static double ofHostHashes(long hosts, int hostBits) {
        return complement(logOfNone(pairs((double) hosts), oneIn(hostBits)));
    }

    private static double countersMeet(Fleet fleet, long seconds, int counterBits) {
        double reach = 2.0 * fleet.rate() - 1 + fleet.drift() * fleet.rate() * (seconds - 1);
        return Math.min(1, reach * oneIn(counterBits));
    }

    private static double logOfNone(Fleet fleet, Layout layout, double given) {
        double processes = (double) fleet.processes();
        double onOneHost = fleet.hosts() * pairs(processes);
        double onTwoHosts = pairs((double) fleet.hosts()) * processes * processes;
        return logOfNone(onOneHost, layout.onOneHost() * given) + logOfNone(onTwoHosts, layout.onTwoHosts() * given);
    }

    /** In logarithms, because one minus a chance of 2^-64 is one to a double. */
    private static double logOfNone(double tries, double chance) {
        return tries == 0 ? 0 : tries * Math.log1p(-chance);
    }

    private static double complement(double logarithm) {
        return Math.abs(Math.expm1(logarithm));
    }

    private static double pairs(double count) {
        return count * (count - 1) / 2;
    }

    private static double oneIn(int bits) {
        return Math.scalb(1.0, -bits);
    }
}
