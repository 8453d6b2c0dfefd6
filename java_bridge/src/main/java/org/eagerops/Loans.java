package org.eagerops;

import java.nio.Buffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/** Direct buffers under tensors. A view can outlive its tensor, so only Python knows when one is free. */
final class Loans {
    private static final Map<Long, Buffer> LENT = new ConcurrentHashMap<>();
    private static final AtomicLong NUMBERS = new AtomicLong();
    // Each class loader has these statics anew, and they all share one Python.
    private static final long LENDER = ThreadLocalRandom.current().nextLong();

    private Loans() {}

    static Tensor lend(Buffer slice, ByteOrder order, DType dtype, long[] shape) {
        takeBack();
        long loan = NUMBERS.incrementAndGet();
        long address = Bridge.host().addressOf(slice);
        LENT.put(loan, slice);
        return Bridge.call("from_loan", LENDER, loan, address, dtype, order != ByteOrder.nativeOrder(), shape);
    }

    static void takeBack() {
        if (!LENT.isEmpty()) {
            Bridge.<List<Long>>callDirectly("returned_loans", LENDER).forEach(LENT::remove);
        }
    }
}
