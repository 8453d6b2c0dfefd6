import java.util.*;
import org.eagerops.*;

/** The generated functions as a program writes them. function_calls.py calls each one. */
public class FunctionChecks extends Check {
    static final Tensor x = OracleChecks.x, y = OracleChecks.y, n = OracleChecks.n;

    static void is(String numpy, Tensor actual) {
        OracleChecks.is(numpy, actual);
    }

    public static void arrayFunctions() {
        is("1 - x", Tensors.subtract(1, x));
        is("np.median(x, 1)", Tensors.median(x, 1));
        is("np.sum(n, (0, 1), np.int8, keepdims=True)", Tensors.sum(n, o -> o.keepdims(true).dtype(DType.INT8).axis(0, 1)));
        is("np.pad(x, [[0, 0], [2, 1]], 'edge')", Tensors.pad(x, new long[][] {{0, 0}, {2, 1}}, "edge"));
        is("np.unique_counts(n).counts", Tensors.uniqueCounts(n).counts());
        is("np.meshgrid(y, y, indexing='ij')[1]", Tensors.meshgrid(List.of(y, y), o -> o.indexing("ij")).get(1));
        same(Tensors.allclose(x, x.add(0.01), o -> o.atol(0.1)), true);
        same(Tensors.arrayEquiv(x, y), false);
        fails("'egde'", () -> Tensors.pad(x, 1, "egde"));
    }

    public static void linearAlgebra() {
        Tensor square = x.matmul(x.transpose());
        is("np.linalg.solve(x @ x.T, y[:2])", Linalg.solve(square, y.get(":2")));
        is("np.linalg.svd(x).S", Linalg.svd(x, o -> o.fullMatrices(false)).s());
        fails("ingular", () -> Linalg.inv(Tensor.zeros(DType.FLOAT32, 2, 2)));
    }

    public static void complexNumbers() {
        Tensor spectrum = Fft.rfft(x, 4);
        same(List.of(spectrum.dtype(), spectrum.isComplex(), spectrum.abs().isComplex()), List.of(DType.FLOAT32, true, false));
        is("abs(np.fft.rfft(x, 4))", spectrum.abs());
        is("np.fft.rfft(x, 4).imag", Tensors.imag(spectrum));
        Tensor given = Tensor.complex(Tensor.of(new double[] {3, 1}), Tensor.of(floats(4, Float.POSITIVE_INFINITY)));
        is("np.angle([3 + 4j, complex(1, np.inf)])", Tensors.angle(given));
        is("np.fft.irfft(x + 1j * y)", Fft.irfft(Tensor.complex(x, y)));
        fails("Java has no complex type", spectrum::toFloatArray);
        fails("Java has no complex type", spectrum::asByteBuffer);
    }

    public static void randomNumbers() {
        Rng rng = Rng.create(7);
        is("eo.random.default_rng(7).uniform(-1, 1, (2, 3))", rng.uniform(-1, 1, 2, 3));
        same(rng.standardNormal(o -> o.size(2, 3).dtype(DType.FLOAT32)).dtype(), DType.FLOAT32);
        same(rng.normal(y, y.abs()).shape(), longs(3));
        same(Tensors.arrayEqual(Rng.create(Tensor.scalar(7L)).random(4), Rng.create(7).random(4)), true);
        same(Tensors.arrayEqual(Rng.create().random(4), Rng.create().random(4)), false);
    }

    public static void sampling() {
        Tensor logits = Tensor.of(floats(0, 1, 2, 3)).broadcastTo(200, 4);
        Tensor tokens = Logits.sample(logits, Rng.create(1), o -> o.topK(2));
        same(Tensors.uniqueValues(tokens).toLongArray(), longs(2, 3));
        same(Logits.sample(logits, Rng.create(1), o -> o.topK(2)).toLongArray(), tokens.toLongArray());
        Tensor allowed = Logits.badWords(logits.get(":1"), Tensor.of(longs(1), 1, 1), new long[][] {{3}, {1, 2}});
        same(allowed.argmax(-1).longValue(), 1L);
    }

    /** One trace serves both lengths, which it could not if a size had been read as a number. */
    public static void sizesFollowTheInputsOfATrace() {
        int[] traces = {0};
        Fused fused = Fused.of(List.of("v"), List.of("a", "b", "c", "d", "e", "f", "g", "h", "i", "j"), in -> {
            traces[0]++;
            Tensor v = in.get(0), count = v.length(0), half = count.floorDiv(2);
            return List.of(
                    v.topK(half).values(),
                    v.reshape(List.of(half, Tensor.scalar(-1L))),
                    v.broadcastTo(List.of(half, count)),
                    v.tile(List.of(half)),
                    v.repeat(half, 0),
                    Tensors.pad(v, half),
                    Tensors.roll(v, half),
                    Tensors.linspace(0, 1, o -> o.num(count)),
                    Tensors.eye(count, half),
                    Rng.create(7).random(List.of(count)));
        });
        for (int count : new int[] {4, 6}) {
            Iterator<Tensor> results = fused.call(Tensor.arange(0, count)).iterator();
            for (String numpy : List.of("V[::-1][:H]", "V.reshape(H, -1)", "np.broadcast_to(V, (H, C))", "np.tile(V, H)", "V.repeat(H)",
                    "np.pad(V, H)", "np.roll(V, H)", "np.linspace(0, 1, C)", "np.eye(C, H)", "eo.random.default_rng(7).random(C)")) {
                is(numpy.replace("V", "np.arange(C)").replace("H", "" + count / 2).replace("C", "" + count), results.next());
            }
        }
        same(traces[0], 1);
    }
}
