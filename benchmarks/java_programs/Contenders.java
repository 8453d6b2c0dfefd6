import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.Callable;
import org.eagerops.*;

/** Single ops, the loops that would replace them, and the example that translates with T5. */
public class Contenders {
    static final int ROWS = 8, VOCABULARY = 32_128, K = 50, TOKENS = 128, WIDTH = 384;

    public static void main(String[] args) throws Exception {
        Random random = new Random(0);
        float[] logits = normal(random, ROWS * VOCABULARY), hidden = normal(random, ROWS * TOKENS * WIDTH);
        float[] mask = new float[ROWS * TOKENS];
        for (int i = 0; i < mask.length; i++) {
            mask[i] = i % TOKENS < 100 ? 1 : 0;
        }
        Tensor tiny = Tensor.ones(DType.FLOAT32, 16), mib = Tensor.ones(DType.FLOAT32, 1 << 18);
        Tensor x = Tensor.of(logits, ROWS, VOCABULARY), h = Tensor.of(hidden, ROWS, TOKENS, WIDTH), m = Tensor.of(mask, ROWS, 1, TOKENS);
        Op add = Op.create("Add");

        Map<String, Callable<?>> contenders = new HashMap<>();
        contenders.put("add", scoped(() -> tiny.add(tiny)));
        contenders.put("op", scoped(() -> add.invoke(tiny, tiny)));
        contenders.put("scalar", scoped(() -> tiny.mul(2f)));
        contenders.put("softmax", scoped(() -> x.softmax(-1)));
        contenders.put("top-k", scoped(() -> x.topK(K)));
        contenders.put("pooling", scoped(() -> m.matmul(h).div(m.sum(-1, true))));
        contenders.put("softmax-arrays", scoped(() -> Tensor.of(logits, ROWS, VOCABULARY).softmax(-1).toFloatArray()));
        contenders.put("top-k-arrays", scoped(() -> Tensor.of(logits, ROWS, VOCABULARY).topK(K).indices().toLongArray()));
        contenders.put("pooling-arrays", scoped(() -> {
            Tensor weights = Tensor.of(mask, ROWS, 1, TOKENS);
            weights.matmul(Tensor.of(hidden, ROWS, TOKENS, WIDTH)).div(weights.sum(-1, true)).toFloatArray();
        }));
        contenders.put("softmax-loop", () -> softmax(logits));
        contenders.put("top-k-loop", () -> topK(logits));
        contenders.put("pooling-loop", () -> pooling(hidden, mask));
        contenders.put("mib", scoped(() -> mib.add(mib)));
        if (args.length > 0) {
            Translate t5 = new Translate(Path.of(args[0]));
            long[] prompt = Arrays.stream(args).skip(1).mapToLong(Long::parseLong).toArray();
            contenders.put("t5", () -> t5.translate(prompt));
        }
        agree(x.softmax(-1), Tensor.of(softmax(logits)));
        agree(x.topK(K).indices(), Tensor.of(topK(logits)));
        agree(m.matmul(h).div(m.sum(-1, true)), Tensor.of(pooling(hidden, mask)));

        Turns.serve(contenders);
    }

    static Callable<?> scoped(Runnable body) {
        return () -> {
            try (Scope scope = Scope.open()) {
                body.run();
                return null;
            }
        };
    }

    static float[] softmax(float[] logits) {
        float[] p = new float[logits.length];
        for (int start = 0; start < logits.length; start += VOCABULARY) {
            float max = Float.NEGATIVE_INFINITY, sum = 0;
            for (int i = start; i < start + VOCABULARY; i++) {
                max = Math.max(max, logits[i]);
            }
            for (int i = start; i < start + VOCABULARY; i++) {
                sum += p[i] = (float) Math.exp(logits[i] - max);
            }
            for (int i = start; i < start + VOCABULARY; i++) {
                p[i] /= sum;
            }
        }
        return p;
    }

    /** By insertion into a short sorted list, which few elements get into. */
    static long[] topK(float[] logits) {
        long[] indices = new long[ROWS * K];
        float[] best = new float[K];
        for (int row = 0; row < ROWS; row++) {
            Arrays.fill(best, Float.NEGATIVE_INFINITY);
            for (int i = 0; i < VOCABULARY; i++) {
                float value = logits[row * VOCABULARY + i];
                if (value > best[K - 1]) {
                    int at = K - 1;
                    for (; at > 0 && best[at - 1] < value; at--) {
                        best[at] = best[at - 1];
                        indices[row * K + at] = indices[row * K + at - 1];
                    }
                    best[at] = value;
                    indices[row * K + at] = i;
                }
            }
        }
        return indices;
    }

    static float[] pooling(float[] hidden, float[] mask) {
        float[] pooled = new float[ROWS * WIDTH];
        for (int row = 0; row < ROWS; row++) {
            float count = 0;
            for (int token = row * TOKENS; token < (row + 1) * TOKENS; token++) {
                float weight = mask[token];
                count += weight;
                for (int i = 0; i < WIDTH; i++) {
                    pooled[row * WIDTH + i] += weight * hidden[token * WIDTH + i];
                }
            }
            for (int i = 0; i < WIDTH; i++) {
                pooled[row * WIDTH + i] /= count;
            }
        }
        return pooled;
    }

    static float[] normal(Random random, int size) {
        float[] values = new float[size];
        for (int i = 0; i < size; i++) {
            values[i] = (float) random.nextGaussian();
        }
        return values;
    }

    static void agree(Tensor ours, Tensor loop) {
        if (!ours.flatten().sub(loop).abs().lt(1e-5).all().booleanValue()) {
            throw new AssertionError("the loop and the op differ");
        }
    }
}
