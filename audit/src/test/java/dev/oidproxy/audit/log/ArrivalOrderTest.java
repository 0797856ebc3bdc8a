package dev.oidproxy.audit.log;

import static dev.oidproxy.audit.log.Events.SHOP;
import static dev.oidproxy.audit.log.Events.T0;
import static dev.oidproxy.audit.log.Events.insert;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Timing;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ArrivalOrderTest {
    private final List<Event> out = new ArrayList<>();

    private static Event.Write write(long seq, long low) {
        return insert(new Timing(seq, low, T0 + seq, T0 + seq), SHOP, null);
    }

    @Test
    void repliesInAnyOrderComeOutInArrivalOrderAsSoonAsTheyCan() {
        Random random = new Random(3);
        ArrivalOrder order = new ArrivalOrder(10_000, out::add);
        List<Long> inFlight = new ArrayList<>();
        long next = 0;
        while (next < 2000 || !inFlight.isEmpty()) {
            if (next < 2000 && (inFlight.isEmpty() || random.nextBoolean())) {
                inFlight.add(next++);
            } else {
                long seq = inFlight.remove(random.nextInt(inFlight.size()));
                long low = inFlight.isEmpty() ? next : inFlight.get(0);
                order.accept(write(seq, low));
                assertThat(out.size()).isEqualTo(low);
            }
        }
        assertThat(out)
                .extracting(event -> event.time() - T0)
                .isEqualTo(LongStream.range(0, 2000).boxed().toList());
    }

    @Test
    void atTheCapacityASlowRequestComesLateButNothingIsLost() {
        ArrivalOrder order = new ArrivalOrder(2, out::add);
        LongStream.of(2, 3, 4, 5).forEach(seq -> order.accept(write(seq, 1)));
        order.accept(write(1, 6));
        assertThat(out).extracting(event -> event.time() - T0).containsExactly(2L, 3L, 1L, 4L, 5L);
    }

    @Test
    void otherEventsKeepTheirPlaceAndTheEndReleasesAll() {
        ArrivalOrder order = new ArrivalOrder(10, out::add);
        List<Event> events = List.of(write(2, 1), new Event.Gap(T0, T0, 1, 1), write(3, 1), new Event.End(T0));
        events.forEach(order);
        assertThat(out).isEqualTo(events);
    }
}
