package org.eagerops.tests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.Random;
import java.util.stream.IntStream;
import org.eagerops.DType;
import org.eagerops.InvalidArgumentException;
import org.eagerops.Ops;
import org.eagerops.Scope;
import org.eagerops.Tensor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Values, against plain Java. The tests in {@code tests/java} compare far more with NumPy. */
class TensorTest {
    private final Scope scope = Scope.open();

    @AfterEach
    void closeScope() {
        scope.close();
    }

    /** The longer ones do not fit in a mailbox. */
    @ParameterizedTest
    @ValueSource(ints = {1, 7, 10_000, 300_000})
    void softmaxIsThatOfALoop(int length) {
        double[] x = new Random(length).doubles(length, -5, 5).toArray();
        double total = IntStream.range(0, length).mapToDouble(i -> Math.exp(x[i])).sum();
        double[] expected = IntStream.range(0, length).mapToDouble(i -> Math.exp(x[i]) / total).toArray();
        assertArrayEquals(expected, Tensor.of(x).softmax(-1).toDoubleArray(), 1e-12);
    }

    @Test
    void matMulIsThatOfALoop() {
        long[] a = new Random(1).longs(6, -9, 9).toArray(), b = new Random(2).longs(12, -9, 9).toArray();
        long[] expected = new long[8];
        for (int at = 0; at < expected.length; at++) {
            for (int k = 0; k < 3; k++) {
                expected[at] += a[at / 4 * 3 + k] * b[k * 4 + at % 4];
            }
        }
        Tensor product = Ops.matMul(Tensor.of(a, 2, 3), Tensor.of(b, 3, 4));
        assertArrayEquals(new long[] {2, 4}, product.shape());
        assertArrayEquals(expected, product.toLongArray());
    }

    @Test
    void textComesBackAsItWent() {
        String[] texts = {"", "naïve", "日本語", "😀"};
        assertArrayEquals(texts, Tensor.of(texts).toStringArray());
    }

    @Test
    void aDirectBufferIsSharedFromItsPosition() {
        FloatBuffer direct = ByteBuffer.allocateDirect(16).order(ByteOrder.nativeOrder()).asFloatBuffer();
        FloatBuffer view = Tensor.of(direct.position(1), 3).asFloatBuffer();
        direct.put(2, 5f);
        assertEquals(FloatBuffer.wrap(new float[] {0, 5, 0}), view);
    }

    @Test
    void anErrorNamesTheOpAndTheShapes() {
        Tensor a = Tensor.ones(DType.FLOAT32, 2, 3);
        String message = assertThrows(InvalidArgumentException.class, () -> Ops.matMul(a, a)).getMessage();
        assertTrue(message.startsWith("MatMul(float32[2, 3], float32[2, 3])"), message);
    }
}
