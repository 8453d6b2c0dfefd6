import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.Callable;

/**
 * Three jobs, each from Java arrays to Java arrays. Each of the other files here does all three in one
 * way. Usage: Glue CLASS MINILM_FILE T5_FOLDER TOKEN...
 */
public class Glue {
    static final float TEMPERATURE = 0.7f;
    static final long START = 0, END = 1;
    static final int MOST_TOKENS = 256;

    /** For each row, the ids of its k greatest logits, and their probabilities at TEMPERATURE. */
    interface Ranker {
        Ranked rank(float[] logits, int rows, int k) throws Exception;
    }

    record Ranked(long[] ids, float[] probabilities) {}

    /** For each row of ids, padded with zeros, MiniLM's sum over its tokens as a unit vector. */
    interface Embedder {
        float[] embed(long[] ids, int rows) throws Exception;
    }

    /** T5's greedy tokens, from START to END. */
    interface Translator {
        long[] translate(long[] prompt) throws Exception;
    }

    /** As in eagerops, threads stop spinning when a run ends. By default they would slow the next model. */
    static OrtSession.SessionOptions sessionOptions() throws OrtException {
        OrtSession.SessionOptions options = new OrtSession.SessionOptions();
        options.addConfigEntry("session.force_spinning_stop", "1");
        return options;
    }

    public static void main(String[] args) throws Exception {
        // Otherwise DJL asks the cloud's metadata service about the machine, and reports its use.
        System.setProperty("ai.djl.offline", "true");
        Ranker ranker = (Ranker) job(args[0], "Rank");
        Embedder embedder = (Embedder) job(args[0], "Embed", Path.of(args[1]));
        Translator translator = (Translator) job(args[0], "Translate", Path.of(args[2]));

        Random random = new Random(0);
        float[] classes = normal(random, 1000), words = normal(random, 8 * 32_128);
        long[] prompt = Arrays.stream(args).skip(3).mapToLong(Long::parseLong).toArray(), ids = new long[8 * 16];
        Arrays.setAll(ids, i -> i % 16 < 9 + i / 16 ? 1000 + random.nextInt(20_000) : 0);
        Turns.serve(Map.<String, Callable<?>>of(
                "classes", () -> parts(ranker.rank(classes, 1, 5)),
                "words", () -> parts(ranker.rank(words, 8, 50)),
                "embed", () -> new Object[] {embedder.embed(ids, 8)},
                "translate", () -> new Object[] {translator.translate(prompt)}));
    }

    private static Object job(String way, String name, Object... arguments) throws Exception {
        return Class.forName(way + "$" + name).getDeclaredConstructors()[0].newInstance(arguments);
    }

    private static Object[] parts(Ranked ranked) {
        return new Object[] {ranked.ids(), ranked.probabilities()};
    }

    private static float[] normal(Random random, int size) {
        float[] values = new float[size];
        for (int i = 0; i < size; i++) {
            values[i] = (float) random.nextGaussian();
        }
        return values;
    }
}
