package org.eagerops.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.LongBuffer;
import java.util.stream.LongStream;
import org.eagerops.InvalidArgumentException;
import org.eagerops.Scope;
import org.eagerops.Tensor;
import org.junit.jupiter.api.Test;

class ScopeTest {
    @Test
    void aScopeClosesAllButWhatIsKept() {
        Tensor dropped, kept;
        try (Scope scope = Scope.open()) {
            dropped = Tensor.arange(0, 4);
            kept = scope.keep(dropped.sum());
        }
        assertTrue(dropped.isClosed());
        assertThrows(InvalidArgumentException.class, dropped::toLongArray);
        try (kept) {
            assertEquals(6, kept.longValue());
        }
    }

    @Test
    void aViewOutlivesItsTensor() {
        LongBuffer view;
        try (Tensor x = Tensor.arange(0, 1_000_000)) {
            view = x.asLongBuffer();
        }
        System.gc();
        try (Tensor other = Tensor.arange(5, 1_000_005)) { // It would take the memory if that were free.
            assertEquals(other.size(), view.remaining());
            assertEquals(LongBuffer.wrap(LongStream.range(0, 1_000_000).toArray()), view);
        }
    }

    @Test
    void eachThreadHasItsOwnScopes() {
        LongStream.range(1, 200).parallel().forEach(n -> {
            try (Scope scope = Scope.open(); Tensor sum = scope.keep(Tensor.arange(0, n).sum())) {
                assertEquals(n * (n - 1) / 2, sum.longValue());
            }
        });
    }
}
