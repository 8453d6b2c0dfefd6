import ai.onnxruntime.*;
import java.nio.*;
import java.nio.file.Path;
import java.util.*;

/** ORT's Java API, with loops over buffers. */
class WithOrt {
    static class Rank implements Glue.Ranker {
        public Glue.Ranked rank(float[] logits, int rows, int k) {
            int width = logits.length / rows;
            long[] ids = new long[rows * k];
            float[] probabilities = new float[rows * k], best = new float[k];
            for (int row = 0; row < rows; row++) {
                // By insertion into a short sorted list, which few elements get into.
                Arrays.fill(best, Float.NEGATIVE_INFINITY);
                for (int i = 0; i < width; i++) {
                    float value = logits[row * width + i];
                    if (value > best[k - 1]) {
                        int at = k - 1;
                        for (; at > 0 && best[at - 1] < value; at--) {
                            best[at] = best[at - 1];
                            ids[row * k + at] = ids[row * k + at - 1];
                        }
                        best[at] = value;
                        ids[row * k + at] = i;
                    }
                }
                double sum = 0;
                for (int i = 0; i < width; i++) {
                    sum += Math.exp((logits[row * width + i] - best[0]) / Glue.TEMPERATURE);
                }
                for (int i = 0; i < k; i++) {
                    probabilities[row * k + i] = (float) (Math.exp((best[i] - best[0]) / Glue.TEMPERATURE) / sum);
                }
            }
            return new Glue.Ranked(ids, probabilities);
        }
    }

    static class Embed implements Glue.Embedder {
        final OrtEnvironment ort = OrtEnvironment.getEnvironment();
        final OrtSession model;

        Embed(Path file) throws OrtException {
            model = ort.createSession(file.toString(), Glue.sessionOptions());
        }

        public float[] embed(long[] padded, int rows) throws OrtException {
            int length = padded.length / rows;
            long[] shape = {rows, length};
            try (OnnxTensor ids = OnnxTensor.createTensor(ort, LongBuffer.wrap(padded), shape);
                    OnnxTensor mask = OnnxTensor.createTensor(ort, LongBuffer.wrap(Arrays.stream(padded).map(id -> id == 0 ? 0 : 1).toArray()), shape);
                    OnnxTensor types = OnnxTensor.createTensor(ort, LongBuffer.allocate(padded.length), shape);
                    OrtSession.Result result = model.run(Map.of("input_ids", ids, "attention_mask", mask, "token_type_ids", types))) {
                float[] hidden = ((OnnxTensor) result.get(0)).getFloatBuffer().array();
                int width = hidden.length / padded.length;
                float[] vectors = new float[rows * width];
                for (int row = 0; row < rows; row++) {
                    for (int token = row * length; token < (row + 1) * length && padded[token] != 0; token++) {
                        for (int i = 0; i < width; i++) {
                            vectors[row * width + i] += hidden[token * width + i];
                        }
                    }
                    float squares = 0;
                    for (int i = row * width; i < (row + 1) * width; i++) {
                        squares += vectors[i] * vectors[i];
                    }
                    for (int i = row * width; i < (row + 1) * width; i++) {
                        vectors[i] /= (float) Math.sqrt(squares);
                    }
                }
                return vectors;
            }
        }
    }

    static class Translate implements Glue.Translator {
        final OrtEnvironment ort = OrtEnvironment.getEnvironment();
        final OrtSession encoder, firstStep, laterSteps;

        Translate(Path folder) throws OrtException {
            encoder = ort.createSession(folder.resolve("encoder_model.onnx").toString(), Glue.sessionOptions());
            firstStep = ort.createSession(folder.resolve("decoder_model.onnx").toString(), Glue.sessionOptions());
            laterSteps = ort.createSession(folder.resolve("decoder_with_past_model.onnx").toString(), Glue.sessionOptions());
        }

        public long[] translate(long[] prompt) throws OrtException {
            List<Long> tokens = new ArrayList<>(List.of(Glue.START));
            Map<String, OnnxTensor> state = new HashMap<>();
            try (OnnxTensor ids = OnnxTensor.createTensor(ort, new long[][] {prompt});
                    OnnxTensor mask = OnnxTensor.createTensor(ort, new long[][] {Arrays.stream(prompt).map(id -> 1).toArray()});
                    OrtSession.Result encoded = encoder.run(Map.of("input_ids", ids, "attention_mask", mask))) {
                for (long token = Glue.START; token != Glue.END && tokens.size() <= Glue.MOST_TOKENS; tokens.add(token)) {
                    try (OnnxTensor last = OnnxTensor.createTensor(ort, new long[][] {{token}})) {
                        Map<String, OnnxTensor> inputs = new HashMap<>(tokens.size() == 1 ? Map.of("encoder_hidden_states", (OnnxTensor) encoded.get(0)) : state);
                        inputs.putAll(Map.of("input_ids", last, "encoder_attention_mask", mask));
                        for (Map.Entry<String, OnnxValue> y : (tokens.size() == 1 ? firstStep : laterSteps).run(inputs)) {
                            Optional.ofNullable(state.put(y.getKey().replace("present.", "past_key_values."), (OnnxTensor) y.getValue())).ifPresent(OnnxTensor::close);
                        }
                    }
                    try (OnnxTensor logits = state.remove("logits")) {
                        float[] scores = logits.getFloatBuffer().array();
                        int best = 0;
                        for (int i = 1; i < scores.length; i++) {
                            best = scores[i] > scores[best] ? i : best;
                        }
                        token = best;
                    }
                }
            } finally {
                state.values().forEach(OnnxTensor::close);
            }
            return tokens.stream().mapToLong(Long::longValue).toArray();
        }
    }
}
