package dev.oidproxy.sources.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpoolTest {
    private static final Spool.Codec<String> TEXT = new Spool.Codec<>() {
        @Override
        public void write(String item, DataOutput out) throws IOException {
            out.writeUTF(item);
        }

        @Override
        public String read(DataInput in) throws IOException {
            return in.readUTF();
        }
    };

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2999, 3000, 3001, 9000, 20_000})
    void givesEveryItemInOrderWhereverTheRoomfulsEnd(int count) throws IOException {
        List<String> items = new Random(count)
                .ints(count, 0, 10_000)
                .mapToObj(Integer::toString)
                .toList();
        List<String> taken = new ArrayList<>();
        try (Spool<String> spool = new Spool<>(Comparator.naturalOrder(), TEXT, 3000)) {
            items.forEach(spool::add);
            while (spool.peek() != null) {
                taken.add(spool.poll());
            }
            assertThat(spool.poll()).isNull();
        }
        assertThat(taken).isEqualTo(items.stream().sorted().toList());
    }
}
