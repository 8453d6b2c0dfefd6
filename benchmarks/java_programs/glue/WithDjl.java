import ai.djl.Model;
import ai.djl.inference.Predictor;
import ai.djl.ndarray.*;
import ai.djl.ndarray.types.*;
import ai.djl.translate.NoopTranslator;
import java.nio.file.Path;
import java.util.*;

/** DJL, with the models in its ORT engine. That engine has no array ops, so DJL runs those in PyTorch. */
class WithDjl {
    static class Rank implements Glue.Ranker {
        public Glue.Ranked rank(float[] logits, int rows, int k) {
            try (NDManager manager = NDManager.newBaseManager("PyTorch")) {
                NDList best = manager.create(logits, new Shape(rows, logits.length / rows)).div(Glue.TEMPERATURE).softmax(-1).topK(k, -1);
                return new Glue.Ranked(best.get(1).toLongArray(), best.get(0).toFloatArray());
            }
        }
    }

    static class Embed implements Glue.Embedder {
        final Model model = Model.newInstance("model", "OnnxRuntime");
        final Predictor<NDList, NDList> predictor;

        Embed(Path file) throws Exception {
            model.load(file, null, Map.of("sessionOptions", Glue.sessionOptions()));
            predictor = model.newPredictor(new NoopTranslator());
        }

        public float[] embed(long[] padded, int rows) throws Exception {
            try (NDManager manager = NDManager.newBaseManager("PyTorch")) {
                NDArray ids = manager.create(padded, new Shape(rows, padded.length / rows)), mask = ids.neq(0).toType(DataType.INT64, false);
                NDArray hidden = manager.from(predictor.predict(new NDList(ids, mask, ids.zerosLike())).get(0));
                NDArray weights = mask.toType(DataType.FLOAT32, false).expandDims(1);
                return weights.matMul(hidden).normalize(2, -1).toFloatArray();
            }
        }
    }

    static class Translate implements Glue.Translator {
        final Predictor<NDList, NDList> encoder, firstStep, laterSteps;

        Translate(Path folder) throws Exception {
            encoder = load(folder.resolve("encoder_model.onnx"));
            firstStep = load(folder.resolve("decoder_model.onnx"));
            laterSteps = load(folder.resolve("decoder_with_past_model.onnx"));
        }

        static Predictor<NDList, NDList> load(Path file) throws Exception {
            Model model = Model.newInstance("model", "OnnxRuntime");
            model.load(file, null, Map.of("sessionOptions", Glue.sessionOptions()));
            return model.newPredictor(new NoopTranslator());
        }

        public long[] translate(long[] prompt) throws Exception {
            List<Long> tokens = new ArrayList<>(List.of(Glue.START));
            try (NDManager manager = NDManager.newBaseManager("OnnxRuntime")) {
                NDArray ids = manager.create(new long[][] {prompt}), mask = manager.create(new long[][] {Arrays.stream(prompt).map(id -> 1).toArray()});
                NDArray hidden = encoder.predict(new NDList(ids, mask)).get(0);
                Map<String, NDArray> state = new HashMap<>(Map.of("encoder_hidden_states", hidden, "encoder_attention_mask", mask));
                for (long token = Glue.START; token != Glue.END && tokens.size() <= Glue.MOST_TOKENS; tokens.add(token)) {
                    state.put("input_ids", manager.create(new long[][] {{token}}));
                    state.forEach((name, x) -> x.setName(name));
                    NDList outputs = (tokens.size() == 1 ? firstStep : laterSteps).predict(new NDList(state.values()));
                    token = outputs.get("logits").argMax(-1).getLong();
                    outputs.forEach(y -> Optional.ofNullable(state.put(y.getName().replace("present.", "past_key_values."), y)).ifPresent(NDArray::close));
                    state.remove("logits").close();
                    state.remove("encoder_hidden_states");
                }
            }
            return tokens.stream().mapToLong(Long::longValue).toArray();
        }
    }
}
