package org.eagerops;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.eagerops.internal.Backdoor;

/**
 * An array on a device. Its methods give NumPy 2's values, dtypes and shapes. A tensor never changes,
 * so threads may share one.
 *
 * <p><b>Making one.</b> Elements are in row-major order, and without a shape they make a vector. A
 * Java array or a heap buffer is copied. A buffer gives its elements from position to limit, in its own
 * byte order, and keeps its position. A direct buffer in the machine's byte order is shared, not copied:
 * do not change or free it while the tensor, or a view of the tensor, is in use.
 *
 * <p><b>Reading one.</b> {@code toFloatArray} and its kin convert the elements if no value can change,
 * and otherwise ask for a {@link #cast}. {@code asFloatBuffer} and its kin give a read-only view, which
 * for a contiguous CPU tensor of that dtype is no copy, and which stays valid after the tensor is closed.
 */
public final class Tensor extends AlongAxes {
    static {
        Backdoor.set(new Bridge.Opening());
    }

    /**
     * The greatest elements along an axis.
     *
     * @param values the elements
     * @param indices their positions
     */
    public record TopK(Tensor values, Tensor indices) {}

    private final DType dtype;
    private final boolean isComplex;
    /** Negative in a trace, where it may differ from call to call. */
    private final long size;
    private volatile long[] shape;

    /** The code is that of the dtype, and negated for a complex tensor. */
    Tensor(Handle handle, long code, long size) {
        this(handle, DType.of(Math.abs(code)), code < 0, size);
    }

    private Tensor(Handle handle, DType dtype, boolean isComplex, long size) {
        super(handle, Math.min(Math.max(size, 0), Long.MAX_VALUE / 2 / dtype.bytes) * dtype.bytes * (isComplex ? 2 : 1));
        this.dtype = dtype;
        this.isComplex = isComplex;
        this.size = size;
    }

    /**
     * A float32 tensor of these elements.
     *
     * @param values the elements
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor of(float[] values, long... shape) {
        Require.nonNull(values, "values");
        Require.nonNull(shape, "shape");
        return Transfer.copied(values, values.length, DType.FLOAT32, orVector(shape, values.length),
                (to, from, start, count) -> to.asFloatBuffer().put(from, start, count));
    }

    /**
     * A float64 tensor of these elements.
     *
     * @param values the elements
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor of(double[] values, long... shape) {
        Require.nonNull(values, "values");
        Require.nonNull(shape, "shape");
        return Transfer.copied(values, values.length, DType.FLOAT64, orVector(shape, values.length),
                (to, from, start, count) -> to.asDoubleBuffer().put(from, start, count));
    }

    /**
     * An int64 tensor of these elements.
     *
     * @param values the elements
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor of(long[] values, long... shape) {
        Require.nonNull(values, "values");
        Require.nonNull(shape, "shape");
        return Transfer.copied(values, values.length, DType.INT64, orVector(shape, values.length),
                (to, from, start, count) -> to.asLongBuffer().put(from, start, count));
    }

    /**
     * An int32 tensor of these elements.
     *
     * @param values the elements
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor of(int[] values, long... shape) {
        Require.nonNull(values, "values");
        Require.nonNull(shape, "shape");
        return Transfer.copied(values, values.length, DType.INT32, orVector(shape, values.length),
                (to, from, start, count) -> to.asIntBuffer().put(from, start, count));
    }

    /**
     * An int16 tensor of these elements.
     *
     * @param values the elements
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor of(short[] values, long... shape) {
        Require.nonNull(values, "values");
        Require.nonNull(shape, "shape");
        return Transfer.copied(values, values.length, DType.INT16, orVector(shape, values.length),
                (to, from, start, count) -> to.asShortBuffer().put(from, start, count));
    }

    /**
     * An int8 tensor of these elements.
     *
     * @param values the elements
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor of(byte[] values, long... shape) {
        Require.nonNull(values, "values");
        Require.nonNull(shape, "shape");
        return Transfer.copied(values, values.length, DType.INT8, orVector(shape, values.length),
                (to, from, start, count) -> to.put(from, start, count));
    }

    /**
     * A bool tensor of these elements.
     *
     * @param values the elements
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor of(boolean[] values, long... shape) {
        Require.nonNull(values, "values");
        Require.nonNull(shape, "shape");
        return Transfer.copied(values, values.length, DType.BOOL, orVector(shape, values.length), (to, from, start, count) -> {
            for (int i = 0; i < count; i++) {
                to.put(i, (byte) (from[start + i] ? 1 : 0));
            }
        });
    }

    /**
     * A string tensor of these elements.
     *
     * @param values the elements
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor of(String[] values, long... shape) {
        Require.nonNull(values, "values");
        Require.nonNull(shape, "shape");
        Transfer.checkShape(values.length, orVector(shape, values.length));
        return Bridge.call("from_strings", values, orVector(shape, values.length));
    }

    /**
     * A float32 tensor of what remains in this buffer.
     *
     * @param values the elements
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor of(FloatBuffer values, long... shape) {
        Require.nonNull(values, "values");
        Require.nonNull(shape, "shape");
        return Transfer.of(values.slice(), values.order(), values.remaining(), DType.FLOAT32, orVector(shape, values.remaining()),
                (to, from, start, count) -> to.asFloatBuffer().put(from.slice(start, count)));
    }

    /**
     * A float64 tensor of what remains in this buffer.
     *
     * @param values the elements
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor of(DoubleBuffer values, long... shape) {
        Require.nonNull(values, "values");
        Require.nonNull(shape, "shape");
        return Transfer.of(values.slice(), values.order(), values.remaining(), DType.FLOAT64, orVector(shape, values.remaining()),
                (to, from, start, count) -> to.asDoubleBuffer().put(from.slice(start, count)));
    }

    /**
     * An int64 tensor of what remains in this buffer.
     *
     * @param values the elements
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor of(LongBuffer values, long... shape) {
        Require.nonNull(values, "values");
        Require.nonNull(shape, "shape");
        return Transfer.of(values.slice(), values.order(), values.remaining(), DType.INT64, orVector(shape, values.remaining()),
                (to, from, start, count) -> to.asLongBuffer().put(from.slice(start, count)));
    }

    /**
     * An int32 tensor of what remains in this buffer.
     *
     * @param values the elements
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor of(IntBuffer values, long... shape) {
        Require.nonNull(values, "values");
        Require.nonNull(shape, "shape");
        return Transfer.of(values.slice(), values.order(), values.remaining(), DType.INT32, orVector(shape, values.remaining()),
                (to, from, start, count) -> to.asIntBuffer().put(from.slice(start, count)));
    }

    /**
     * An int16 tensor of what remains in this buffer.
     *
     * @param values the elements
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor of(ShortBuffer values, long... shape) {
        Require.nonNull(values, "values");
        Require.nonNull(shape, "shape");
        return Transfer.of(values.slice(), values.order(), values.remaining(), DType.INT16, orVector(shape, values.remaining()),
                (to, from, start, count) -> to.asShortBuffer().put(from.slice(start, count)));
    }

    /**
     * A tensor of any dtype but string, such as uint8 or float16, from the bytes that remain in this buffer.
     *
     * @param bytes the elements' bytes
     * @param dtype the type of the elements
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor of(ByteBuffer bytes, DType dtype, long... shape) {
        Require.nonNull(bytes, "bytes");
        Require.nonNull(dtype, "dtype");
        Require.nonNull(shape, "shape");
        if (dtype == DType.STRING || bytes.remaining() % dtype.bytes != 0) {
            throw new InvalidArgumentException(bytes.remaining() + " bytes cannot be read as " + dtype);
        }
        int length = bytes.remaining() / dtype.bytes;
        return Transfer.of(bytes.slice().order(bytes.order()), bytes.order(), length, dtype, orVector(shape, length),
                (to, from, start, count) -> Transfer.copyRaw(to, from, start, count, dtype));
    }

    /**
     * A float32 tensor with no axes.
     *
     * @param value the value
     * @return a new tensor
     */
    public static Tensor scalar(float value) {
        return Bridge.call("asarray", value, DType.FLOAT32);
    }

    /**
     * A float64 tensor with no axes.
     *
     * @param value the value
     * @return a new tensor
     */
    public static Tensor scalar(double value) {
        return Bridge.call("asarray", value, DType.FLOAT64);
    }

    /**
     * An int64 tensor with no axes.
     *
     * @param value the value
     * @return a new tensor
     */
    public static Tensor scalar(long value) {
        return Bridge.call("asarray", value, DType.INT64);
    }

    /**
     * An int32 tensor with no axes.
     *
     * @param value the value
     * @return a new tensor
     */
    public static Tensor scalar(int value) {
        return Bridge.call("asarray", value, DType.INT32);
    }

    /**
     * A bool tensor with no axes.
     *
     * @param value the value
     * @return a new tensor
     */
    public static Tensor scalar(boolean value) {
        return Bridge.call("asarray", value, DType.BOOL);
    }

    /**
     * A string tensor with no axes.
     *
     * @param value the value
     * @return a new tensor
     */
    public static Tensor scalar(String value) {
        Require.nonNull(value, "value");
        return Bridge.call("asarray", value);
    }

    /**
     * Complex numbers from their parts, which are broadcast together.
     *
     * @param real the real parts
     * @param imaginary the imaginary parts
     * @return a tensor that {@link #isComplex}, with parts of float32 or, if that cannot hold them, float64
     */
    public static Tensor complex(Tensor real, Tensor imaginary) {
        Require.nonNull(real, "real");
        Require.nonNull(imaginary, "imaginary");
        return Bridge.call("from_parts", real, imaginary);
    }

    /**
     * All zeros.
     *
     * @param dtype the type of the elements
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor zeros(DType dtype, long... shape) {
        Require.nonNull(dtype, "dtype");
        Require.nonNull(shape, "shape");
        return Bridge.call("zeros", shape, dtype);
    }

    /**
     * All ones.
     *
     * @param dtype the type of the elements
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor ones(DType dtype, long... shape) {
        Require.nonNull(dtype, "dtype");
        Require.nonNull(shape, "shape");
        return Bridge.call("ones", shape, dtype);
    }

    /**
     * This value everywhere.
     *
     * @param dtype the type of the elements
     * @param value the value
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor full(DType dtype, long value, long... shape) {
        Require.nonNull(dtype, "dtype");
        Require.nonNull(shape, "shape");
        return Bridge.call("full", shape, value, dtype);
    }

    /**
     * This value everywhere.
     *
     * @param dtype the type of the elements
     * @param value the value
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor full(DType dtype, double value, long... shape) {
        Require.nonNull(dtype, "dtype");
        Require.nonNull(shape, "shape");
        return Bridge.call("full", shape, value, dtype);
    }

    /**
     * The int64 values from {@code start} up to, but without, {@code stop}.
     *
     * @param start the first value
     * @param stop the value to stop before
     * @return a new tensor
     */
    public static Tensor arange(long start, long stop) {
        return Bridge.call("arange", start, stop);
    }

    /**
     * All zeros, in a shape whose lengths are tensors with no axes, such as {@link #length} gives.
     *
     * @param dtype the type of the elements
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor zeros(DType dtype, List<Tensor> shape) {
        Require.nonNull(dtype, "dtype");
        Require.noNulls(shape, "shape");
        return Bridge.call("zeros", shape, dtype);
    }

    /**
     * All ones, in a shape whose lengths are tensors with no axes.
     *
     * @param dtype the type of the elements
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor ones(DType dtype, List<Tensor> shape) {
        Require.nonNull(dtype, "dtype");
        Require.noNulls(shape, "shape");
        return Bridge.call("ones", shape, dtype);
    }

    /**
     * This value everywhere, in a shape whose lengths are tensors with no axes.
     *
     * @param dtype the type of the elements
     * @param value the value
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor full(DType dtype, long value, List<Tensor> shape) {
        Require.nonNull(dtype, "dtype");
        Require.noNulls(shape, "shape");
        return Bridge.call("full", shape, value, dtype);
    }

    /**
     * This value everywhere, in a shape whose lengths are tensors with no axes.
     *
     * @param dtype the type of the elements
     * @param value the value
     * @param shape the length of each axis
     * @return a new tensor
     */
    public static Tensor full(DType dtype, double value, List<Tensor> shape) {
        Require.nonNull(dtype, "dtype");
        Require.noNulls(shape, "shape");
        return Bridge.call("full", shape, value, dtype);
    }

    /**
     * The values from {@code start} up to, but without, {@code stop}, which has no axes.
     *
     * @param start the first value
     * @param stop the value to stop before
     * @return a new tensor
     */
    public static Tensor arange(long start, Tensor stop) {
        Require.nonNull(stop, "stop");
        return Bridge.call("arange", start, stop);
    }

    /**
     * The values from {@code start} up to, but without, {@code stop}. Both have no axes.
     *
     * @param start the first value
     * @param stop the value to stop before
     * @return a new tensor
     */
    public static Tensor arange(Tensor start, Tensor stop) {
        Require.nonNull(start, "start");
        Require.nonNull(stop, "stop");
        return Bridge.call("arange", start, stop);
    }

    /**
     * These tensors, one after another along an axis.
     *
     * @param tensors tensors whose shapes fit together
     * @param axis the axis; a negative one counts from the last
     * @return a new tensor
     */
    public static Tensor concat(List<Tensor> tensors, int axis) {
        Require.noNulls(tensors, "tensors");
        return Bridge.call("concat", tensors, axis);
    }

    /**
     * These tensors, along a new axis.
     *
     * @param tensors tensors whose shapes fit together
     * @param axis the axis; a negative one counts from the last
     * @return a new tensor
     */
    public static Tensor stack(List<Tensor> tensors, int axis) {
        Require.noNulls(tensors, "tensors");
        return Bridge.call("stack", tensors, axis);
    }

    /**
     * {@code condition ? ifTrue : ifFalse}, for each element.
     *
     * @param condition a bool tensor
     * @param ifTrue the values where it holds
     * @param ifFalse the values elsewhere
     * @return a new tensor
     */
    public static Tensor where(Tensor condition, Tensor ifTrue, Tensor ifFalse) {
        Require.nonNull(condition, "condition");
        Require.nonNull(ifTrue, "ifTrue");
        Require.nonNull(ifFalse, "ifFalse");
        return Bridge.call("where", condition, ifTrue, ifFalse);
    }

    /**
     * {@code condition ? ifTrue : ifFalse}, for each element.
     *
     * @param condition a bool tensor
     * @param ifTrue the values where it holds
     * @param ifFalse the values elsewhere
     * @return a new tensor
     */
    public static Tensor where(Tensor condition, Tensor ifTrue, long ifFalse) {
        Require.nonNull(condition, "condition");
        Require.nonNull(ifTrue, "ifTrue");
        return Bridge.call("where", condition, ifTrue, ifFalse);
    }

    /**
     * {@code condition ? ifTrue : ifFalse}, for each element.
     *
     * @param condition a bool tensor
     * @param ifTrue the values where it holds
     * @param ifFalse the values elsewhere
     * @return a new tensor
     */
    public static Tensor where(Tensor condition, Tensor ifTrue, double ifFalse) {
        Require.nonNull(condition, "condition");
        Require.nonNull(ifTrue, "ifTrue");
        return Bridge.call("where", condition, ifTrue, ifFalse);
    }

    /**
     * {@code condition ? ifTrue : ifFalse}, for each element.
     *
     * @param condition a bool tensor
     * @param ifTrue the values where it holds
     * @param ifFalse the values elsewhere
     * @return a new tensor
     */
    public static Tensor where(Tensor condition, long ifTrue, Tensor ifFalse) {
        Require.nonNull(condition, "condition");
        Require.nonNull(ifFalse, "ifFalse");
        return Bridge.call("where", condition, ifTrue, ifFalse);
    }

    /**
     * {@code condition ? ifTrue : ifFalse}, for each element.
     *
     * @param condition a bool tensor
     * @param ifTrue the values where it holds
     * @param ifFalse the values elsewhere
     * @return a new tensor
     */
    public static Tensor where(Tensor condition, double ifTrue, Tensor ifFalse) {
        Require.nonNull(condition, "condition");
        Require.nonNull(ifFalse, "ifFalse");
        return Bridge.call("where", condition, ifTrue, ifFalse);
    }

    /**
     * A sum of products in Einstein's notation, such as {@code "bij,bjk->bik"}.
     *
     * @param subscripts the axes of each operand and of the result
     * @param operands the tensors to multiply
     * @return a new tensor
     */
    public static Tensor einsum(String subscripts, Tensor... operands) {
        Require.nonNull(subscripts, "subscripts");
        Require.noNulls(operands, "operands");
        return Bridge.call("einsum", OpBuilder.joined(operands, subscripts));
    }

    /** {@return the type of its elements, or of each of their two parts if they are complex} */
    public DType dtype() {
        return dtype;
    }

    /** {@return whether its elements are complex numbers} Read those with {@link Tensors#real} and {@link Tensors#imag}. */
    public boolean isComplex() {
        return isComplex;
    }

    /** {@return the number of its elements} */
    public long size() {
        return isTraced() ? LongStream.of(lengths()).reduce(1, Math::multiplyExact) : size;
    }

    /** {@return the length of each axis} */
    public long[] shape() {
        return lengths().clone();
    }

    /**
     * The length of one axis. In a {@link Fused} function this ties the trace to that length, as {@link
     * #shape()} and {@link #size} do; {@link #length} does not.
     *
     * @param axis the axis; a negative one counts from the last
     * @return the length
     */
    public long shape(int axis) {
        int at = checkedAxis(axis);
        return isTraced() ? Bridge.<Long>call("pinned_length", this, at) : lengths()[at];
    }

    /**
     * The length of one axis, as an int64 tensor with no axes. In a {@link Fused} function it may differ from
     * call to call.
     *
     * @param axis the axis; a negative one counts from the last
     * @return a new tensor
     */
    public Tensor length(int axis) {
        return Bridge.call("length", this, checkedAxis(axis));
    }

    /** {@return the number of its axes} */
    public int ndim() {
        return isTraced() ? Bridge.<Long>call("attribute", this, "ndim").intValue() : lengths().length;
    }

    /** {@return where it lives} */
    public Device device() {
        return Device.holding(this);
    }

    /**
     * This tensor on another device.
     *
     * @param device where to put it
     * @return a new tensor
     */
    public Tensor to(Device device) {
        Require.nonNull(device, "device");
        return Bridge.call("to", this, device);
    }

    /** {@return a copy of its elements} */
    public float[] toFloatArray() {
        return Transfer.toArray(this, DType.FLOAT32, float[]::new, (from, to, start, count) -> from.asFloatBuffer().get(to, start, count));
    }

    /** {@return a copy of its elements} */
    public double[] toDoubleArray() {
        return Transfer.toArray(this, DType.FLOAT64, double[]::new, (from, to, start, count) -> from.asDoubleBuffer().get(to, start, count));
    }

    /** {@return a copy of its elements} */
    public long[] toLongArray() {
        return Transfer.toArray(this, DType.INT64, long[]::new, (from, to, start, count) -> from.asLongBuffer().get(to, start, count));
    }

    /** {@return a copy of its elements} */
    public int[] toIntArray() {
        return Transfer.toArray(this, DType.INT32, int[]::new, (from, to, start, count) -> from.asIntBuffer().get(to, start, count));
    }

    /** {@return a copy of its elements} */
    public short[] toShortArray() {
        return Transfer.toArray(this, DType.INT16, short[]::new, (from, to, start, count) -> from.asShortBuffer().get(to, start, count));
    }

    /** {@return a copy of its elements} Those of a uint8 tensor keep their bits. */
    public byte[] toByteArray() {
        return Transfer.toArray(this, DType.INT8, byte[]::new, (from, to, start, count) -> from.get(to, start, count));
    }

    /** {@return a copy of its elements} */
    public boolean[] toBooleanArray() {
        return Transfer.toArray(this, DType.BOOL, boolean[]::new, (from, to, start, count) -> {
            for (int i = 0; i < count; i++) {
                to[start + i] = from.get(i) != 0;
            }
        });
    }

    /** {@return a copy of its elements} */
    public String[] toStringArray() {
        Transfer.arrayLength(this);
        return Bridge.<List<String>>call("to_strings", this).toArray(String[]::new);
    }

    /** {@return its only element} */
    public float floatValue() {
        return single().toFloatArray()[0];
    }

    /** {@return its only element} */
    public double doubleValue() {
        return single().toDoubleArray()[0];
    }

    /** {@return its only element} */
    public long longValue() {
        return single().toLongArray()[0];
    }

    /** {@return its only element} */
    public int intValue() {
        return single().toIntArray()[0];
    }

    /** {@return its only element} */
    public boolean booleanValue() {
        return single().toBooleanArray()[0];
    }

    /** {@return a view of its elements} */
    public FloatBuffer asFloatBuffer() {
        return Transfer.toBuffer(this, DType.FLOAT32).asFloatBuffer();
    }

    /** {@return a view of its elements} */
    public DoubleBuffer asDoubleBuffer() {
        return Transfer.toBuffer(this, DType.FLOAT64).asDoubleBuffer();
    }

    /** {@return a view of its elements} */
    public LongBuffer asLongBuffer() {
        return Transfer.toBuffer(this, DType.INT64).asLongBuffer();
    }

    /** {@return a view of its elements} */
    public IntBuffer asIntBuffer() {
        return Transfer.toBuffer(this, DType.INT32).asIntBuffer();
    }

    /** {@return a view of its elements} */
    public ShortBuffer asShortBuffer() {
        return Transfer.toBuffer(this, DType.INT16).asShortBuffer();
    }

    /** {@return a view of its elements' bytes, in the machine's byte order} */
    public ByteBuffer asByteBuffer() {
        if (dtype == DType.STRING) {
            throw new InvalidArgumentException("a string tensor has no buffer; use toStringArray");
        }
        return Transfer.toBuffer(this, dtype);
    }

    /** Unlike {@link #size}, it does not make a trace depend on it. */
    long knownSize() {
        return Math.max(size, 0);
    }

    boolean isTraced() {
        return size < 0;
    }

    private int checkedAxis(int axis) {
        int ndim = ndim();
        if (axis < -ndim || axis >= ndim) {
            throw new InvalidArgumentException("axis " + axis + " is out of bounds for a tensor of " + ndim + " axes");
        }
        return Math.floorMod(axis, ndim);
    }

    private long[] lengths() {
        if (shape == null || isClosed()) {
            shape = Stream.of(Bridge.<Object[]>call("pinned_shape", this)).mapToLong(Long.class::cast).toArray();
        }
        return shape;
    }

    private Tensor single() {
        if (size != 1 && !isTraced()) {
            throw new InvalidArgumentException(Bridge.<String>call("describe", this) + " has " + size + " elements, not one");
        }
        return this;
    }

    private static long[] orVector(long[] shape, int length) {
        return shape.length == 0 ? new long[] {length} : shape;
    }
}
