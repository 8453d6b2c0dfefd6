import java.nio.*;
import java.util.Random;
import org.eagerops.*;

public class DataChecks extends Check {
    static final ByteOrder[] ORDERS = {ByteOrder.LITTLE_ENDIAN, ByteOrder.BIG_ENDIAN};

    public static void arraysOfEverySizeComeBack() {
        Random random = new Random(0);
        for (int size : new int[] {0, 1, 4096, 4097, 8193, 40_000}) {
            long[] longs = random.longs(size).toArray();
            int[] ints = random.ints(size).toArray();
            double[] doubles = random.doubles(size).toArray();
            float[] floats = new float[size];
            short[] shorts = new short[size];
            byte[] bytes = new byte[size];
            boolean[] flags = new boolean[size];
            String[] texts = new String[size];
            for (int i = 0; i < size; i++) {
                floats[i] = (float) doubles[i];
                shorts[i] = (short) ints[i];
                bytes[i] = (byte) ints[i];
                flags[i] = ints[i] > 0;
                texts[i] = "é😀\0" + i + "\0";
            }
            same(Tensor.of(longs).toLongArray(), longs);
            same(Tensor.of(ints).toIntArray(), ints);
            same(Tensor.of(doubles).toDoubleArray(), doubles);
            same(Tensor.of(floats).toFloatArray(), floats);
            same(Tensor.of(shorts).toShortArray(), shorts);
            same(Tensor.of(bytes).toByteArray(), bytes);
            same(Tensor.of(flags).toBooleanArray(), flags);
            same(Tensor.of(texts).toStringArray(), texts);
            same(Tensor.of(longs).flip().flip().asLongBuffer(), LongBuffer.wrap(longs));
        }
    }

    public static void anyByteButZeroIsTrue() {
        for (ByteBuffer bytes : new ByteBuffer[] {ByteBuffer.allocate(3), ByteBuffer.allocateDirect(3)}) {
            bytes.put(new byte[] {2, 0, -1}).flip();
            same(Tensor.of(bytes, DType.BOOL).cast(DType.INT32).toIntArray(), new int[] {1, 0, 1});
        }
    }

    public static void arraysAreCopied() {
        float[] values = {1, 2};
        Tensor x = Tensor.of(values);
        values[0] = 9;
        same(x.toFloatArray(), floats(1, 2));
    }

    public static void buffersHonourPositionLimitAndOrder() {
        for (ByteOrder order : ORDERS) {
            for (int offset : new int[] {0, 1}) {
                for (ByteBuffer whole : new ByteBuffer[] {ByteBuffer.allocate(33), ByteBuffer.allocateDirect(33)}) {
                    ByteBuffer bytes = whole.slice(offset, 32).order(order);
                    FloatBuffer floats = bytes.asFloatBuffer().put(floats(0, 1, 2, 3, 4, 5)).position(1).limit(5);
                    same(Tensor.of(floats, 2, 2).transpose().toFloatArray(), floats(1, 3, 2, 4));
                    same(Tensor.of(floats.asReadOnlyBuffer()).toFloatArray(), floats(1, 2, 3, 4));
                    same(Tensor.of(bytes.position(8).limit(16), DType.FLOAT32).toFloatArray(), floats(2, 3));
                    same(new int[] {floats.position(), bytes.position()}, new int[] {1, 8});
                    bytes.clear();
                    same(Tensor.of(bytes.asLongBuffer().put(longs(1, -2, 3, 4)).position(2)).toLongArray(), longs(3, 4));
                    same(Tensor.of(bytes.asIntBuffer().put(-7).flip()).intValue(), -7);
                    same(Tensor.of(bytes.asShortBuffer().put((short) 300).flip()).intValue(), 300);
                    same(Tensor.of(bytes.asDoubleBuffer().put(0.1).flip()).doubleValue(), 0.1);
                    same(Tensor.of(bytes.putShort((short) 0x3fc0).flip(), DType.BFLOAT16).floatValue(), 1.5f);
                }
            }
        }
        same(Tensor.of(ByteBuffer.allocateDirect(0), DType.FLOAT32, 0, 3).shape(), longs(0, 3));
    }

    public static void directBuffersAreSharedBothWays() {
        FloatBuffer source = ByteBuffer.allocateDirect(16).order(ByteOrder.nativeOrder()).asFloatBuffer();
        FloatBuffer view = Tensor.of(source.position(1)).asFloatBuffer();
        source.put(2, 42);
        same(view.get(1), 42f);
        same(view.isReadOnly(), true);
        same(Tensor.zeros(DType.FLOAT32, 0).asByteBuffer().remaining(), 0);
    }

    public static void readingNeverChangesAValue() {
        same(Tensor.of(new int[] {-1}).toLongArray(), longs(-1));
        same(Tensor.of(longs(5)).toIntArray(), new int[] {5});
        Tensor pixel = Tensor.of(ByteBuffer.wrap(new byte[] {-1}), DType.UINT8);
        same(pixel.toByteArray(), new byte[] {-1});
        same(pixel.floatValue(), 255f);
        fails("does not fit in int32", () -> Tensor.of(longs(1L << 40)).toIntArray());
        fails("float32[1] cannot be read as int64", () -> Tensor.of(floats(1.5f)).toLongArray());
        fails("cannot be read as float32", () -> Tensor.scalar(0.1).floatValue());
        fails("cannot be read as float64", () -> Tensor.scalar(1L).doubleValue());
        fails("cannot be read as float64", () -> Tensor.scalar("1").doubleValue());
        fails("cannot be read as string", () -> Tensor.scalar(true).toStringArray());
        fails("has 2 elements, not one", () -> Tensor.arange(0, 2).longValue());
    }

    public static void everyDTypeIsPythons() {
        for (DType dtype : DType.values()) {
            if (dtype != DType.STRING) {
                Tensor x = Tensor.of(ByteBuffer.allocate(16), dtype);
                same(x.dtype(), dtype);
                same(x.toString().endsWith("dtype=" + dtype + ")"), true);
                same(x.asByteBuffer().remaining(), 16);
            }
        }
    }

    public static void whatIsTooLargeIsRefused() {
        // 4 GiB and 16 bytes, which a 32-bit count would take for 16.
        Tensor huge = Tensor.scalar(1f).broadcastTo((1L << 30) + 4);
        fails("float32[1073741828] is too large for a Java buffer", huge::asByteBuffer);
        fails("too large for a Java array", () -> huge.broadcastTo(4, huge.size()).toFloatArray());
    }

    public static void wrongDataIsExplained() {
        fails("3 elements do not fill the shape [2, 2]", () -> Tensor.of(floats(1, 2, 3), 2, 2));
        fails("do not fill the shape", () -> Tensor.of(floats(1), -1, -1));
        fails("do not fill the shape", () -> Tensor.of(floats(), 1L << 32, 1L << 32));
        fails("3 bytes cannot be read as float32", () -> Tensor.of(ByteBuffer.allocate(3), DType.FLOAT32));
        fails("surrogate", () -> Tensor.scalar("\ud800"));
        fails("values[1] is null", () -> Tensor.of(new String[] {"a", null}));
        fails("is not an index", () -> Tensor.arange(0, 3).get("1:2:3:4"));
        fails("out of bounds", () -> Tensor.arange(0, 3).get(3));
        fails("axis 1 is out of bounds", () -> Tensor.arange(0, 3).shape(1));
    }
}
