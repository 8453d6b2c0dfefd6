package org.eagerops;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;

/** Copies elements between Java's memory and Python's: small amounts in the mailbox, large ones in place. */
final class Transfer {
    private static final int MOST_IN_MAILBOX = Mailbox.SIZE / 2;
    private static final int LARGEST_ARRAY = Integer.MAX_VALUE - 8;
    // A Java array can hold more bytes than one buffer can.
    private static final int BYTES_PER_VIEW = 1 << 30;

    private Transfer() {}

    /** Moves {@code count} elements between all of {@code bytes} and {@code elements} from {@code start} on. */
    interface Copy<T> {
        void run(ByteBuffer bytes, T elements, int start, int count);
    }

    static <T> Tensor copied(T elements, int count, DType dtype, long[] shape, Copy<T> copy) {
        checkShape(count, shape);
        if ((long) count * dtype.bytes <= MOST_IN_MAILBOX) {
            ByteBuffer bytes = ByteBuffer.allocate(count * dtype.bytes).order(ByteOrder.nativeOrder());
            copy.run(bytes, elements, 0, count);
            return Bridge.call("from_bytes", bytes.array(), dtype, shape);
        }
        Object[] blank = Bridge.call("blank", dtype, shape);
        Ledger.Entry array = Ledger.open((Handle) blank[0], 0, false);
        try {
            inPlace((Long) blank[1], elements, count, dtype, copy);
            return Bridge.call("asarray", blank[0]);
        } finally {
            array.release();
        }
    }

    /** Shares a direct buffer, and copies any other. */
    static <B extends Buffer> Tensor of(B slice, ByteOrder order, int count, DType dtype, long[] shape, Copy<B> copy) {
        if (!slice.isDirect() || count == 0) {
            return copied(slice, count, dtype, shape, copy);
        }
        checkShape(count, shape);
        return Loans.lend(slice, order, dtype, shape);
    }

    static <T> T toArray(Tensor tensor, DType dtype, IntFunction<T> allocate, Copy<T> copy) {
        int count = arrayLength(tensor);
        if ((long) count * dtype.bytes <= MOST_IN_MAILBOX) {
            byte[] bytes = Bridge.call("to_bytes", tensor, dtype);
            T elements = allocate.apply(count);
            copy.run(ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()), elements, 0, count);
            return elements;
        }
        Object[] memory = Bridge.call("to_memory", tensor, dtype);
        long copiedBytes = tensor.dtype() == dtype ? 0 : (long) count * dtype.bytes;
        Ledger.Entry array = Ledger.open((Handle) memory[0], copiedBytes, false);
        try {
            T elements = allocate.apply(count);
            inPlace((Long) memory[1], elements, count, dtype, copy);
            return elements;
        } finally {
            array.release();
            Ledger.flushIfHeavy();
        }
    }

    /** A read-only view that keeps its memory alive, whatever becomes of the tensor. */
    static ByteBuffer toBuffer(Tensor tensor, DType dtype) {
        if (tensor.size() > Integer.MAX_VALUE / dtype.bytes) {
            throw tooLarge(tensor, "buffer");
        }
        int size = (int) tensor.size() * dtype.bytes;
        Object[] memory = Bridge.call("to_memory", tensor, dtype);
        Ledger.Entry array = Ledger.loosen(Ledger.open((Handle) memory[0], size, false));
        return Bridge.host().view((Long) memory[1], size, array).asReadOnlyBuffer().order(ByteOrder.nativeOrder());
    }

    /** A view of a tensor that fits a buffer. It is valid until the entry that this adds to {@code owners} is released. */
    static ByteBuffer borrow(Tensor tensor, List<Ledger.Entry> owners) {
        int size = Math.toIntExact(tensor.size() * tensor.dtype().bytes);
        Object[] memory = Bridge.call("to_memory", tensor, tensor.dtype());
        owners.add(Ledger.open((Handle) memory[0], size, false));
        return Bridge.host().view((Long) memory[1], size, () -> {});
    }

    /** Bytes in the order of {@code source}, copied into the machine's. */
    static void copyRaw(ByteBuffer target, ByteBuffer source, int start, int count, DType dtype) {
        ByteBuffer part = source.slice(start * dtype.bytes, count * dtype.bytes).order(source.order());
        switch (dtype.bytes) {
            case Short.BYTES -> target.asShortBuffer().put(part.asShortBuffer());
            case Integer.BYTES -> target.asIntBuffer().put(part.asIntBuffer());
            case Long.BYTES -> target.asLongBuffer().put(part.asLongBuffer());
            default -> target.put(part);
        }
    }

    static int arrayLength(Tensor tensor) {
        if (tensor.size() > LARGEST_ARRAY) {
            throw tooLarge(tensor, "array");
        }
        return (int) tensor.size();
    }

    static void checkShape(int count, long[] shape) {
        double size = 1; // Exact as far as any count goes, and it cannot wrap around.
        for (long length : shape) {
            size *= length < 0 ? Double.NaN : length;
        }
        if (size != count) {
            throw new InvalidArgumentException(count + " elements do not fill the shape " + Arrays.toString(shape));
        }
    }

    private static <T> void inPlace(long address, T elements, int count, DType dtype, Copy<T> copy) {
        int perView = BYTES_PER_VIEW / dtype.bytes;
        for (long start = 0; start < count; start += perView) {
            int part = (int) Math.min(perView, count - start);
            ByteBuffer view = Bridge.host().view(address + start * dtype.bytes, part * dtype.bytes, () -> {});
            copy.run(view.order(ByteOrder.nativeOrder()), elements, (int) start, part);
        }
    }

    private static EagerOpsException tooLarge(Tensor tensor, String holder) {
        return new InvalidArgumentException(Bridge.<String>call("describe", tensor) + " is too large for a Java " + holder + "; read it in slices");
    }
}
