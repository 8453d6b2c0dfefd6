import java.nio.file.Path;
import java.util.*;
import org.eagerops.*;

/** Eager calls, with the models in eagerops too. */
class WithEagerOps {
    static class Rank implements Glue.Ranker {
        public Glue.Ranked rank(float[] logits, int rows, int k) {
            try (Scope scope = Scope.open()) {
                Tensor.TopK best = Tensor.of(logits, rows, logits.length / rows).div(Glue.TEMPERATURE).softmax(-1).topK(k);
                return new Glue.Ranked(best.indices().toLongArray(), best.values().toFloatArray());
            }
        }
    }

    static class Embed implements Glue.Embedder {
        final Model model;

        Embed(Path file) {
            model = Model.load(file);
        }

        public float[] embed(long[] padded, int rows) {
            try (Scope scope = Scope.open()) {
                Tensor ids = Tensor.of(padded, rows, padded.length / rows), mask = ids.ne(0);
                Tensor hidden = model.run(Map.of("input_ids", ids, "attention_mask", mask, "token_type_ids", ids.mul(0))).get("last_hidden_state");
                Tensor weights = mask.cast(DType.FLOAT32).expandDims(1);
                return weights.matmul(hidden).normalize(-1).toFloatArray();
            }
        }
    }

    static class Translate implements Glue.Translator {
        final Model encoder, firstStep, laterSteps;

        Translate(Path folder) {
            encoder = Model.load(folder.resolve("encoder_model.onnx"));
            firstStep = Model.load(folder.resolve("decoder_model.onnx"));
            laterSteps = Model.load(folder.resolve("decoder_with_past_model.onnx"));
        }

        public long[] translate(long[] prompt) {
            List<Long> tokens = new ArrayList<>(List.of(Glue.START));
            try (Scope scope = Scope.open()) {
                Tensor ids = Tensor.of(prompt, 1, prompt.length), mask = Tensor.ones(DType.INT64, ids.shape());
                Tensor hidden = encoder.run(Map.of("input_ids", ids, "attention_mask", mask)).get("last_hidden_state");
                Map<String, Tensor> state = new HashMap<>(Map.of("encoder_hidden_states", hidden, "encoder_attention_mask", mask));
                for (long token = Glue.START; token != Glue.END && tokens.size() <= Glue.MOST_TOKENS; tokens.add(token)) {
                    state.put("input_ids", Tensor.full(DType.INT64, token, 1, 1));
                    Map<String, Tensor> outputs = (tokens.size() == 1 ? firstStep : laterSteps).run(state);
                    token = outputs.get("logits").argmax(-1).longValue();
                    outputs.forEach((name, y) -> Optional.ofNullable(state.put(name.replace("present.", "past_key_values."), y)).ifPresent(Tensor::close));
                    state.remove("logits").close();
                    state.remove("encoder_hidden_states");
                }
            }
            return tokens.stream().mapToLong(Long::longValue).toArray();
        }
    }
}
