import ai.onnxruntime.*;
import java.nio.file.Path;
import java.util.*;
import org.eagerops.*;

/** The models in ORT's own sessions, and the glue in eagerops. */
class WithOnnxTensors {
    static class Rank extends WithEagerOps.Rank {} // It has no model.

    static class Embed implements Glue.Embedder {
        final OrtSession model;

        Embed(Path file) throws OrtException {
            model = OrtEnvironment.getEnvironment().createSession(file.toString(), Glue.sessionOptions());
        }

        public float[] embed(long[] padded, int rows) throws OrtException {
            try (Scope scope = Scope.open()) {
                Tensor ids = Tensor.of(padded, rows, padded.length / rows), mask = ids.ne(0).cast(DType.INT64);
                Tensor hidden = OnnxTensors.run(model, Map.of("input_ids", ids, "attention_mask", mask, "token_type_ids", ids.mul(0))).get("last_hidden_state");
                Tensor weights = mask.cast(DType.FLOAT32).expandDims(1);
                return weights.matmul(hidden).normalize(-1).toFloatArray();
            }
        }
    }

    static class Translate implements Glue.Translator {
        final OrtSession encoder, firstStep, laterSteps;

        Translate(Path folder) throws OrtException {
            encoder = OrtEnvironment.getEnvironment().createSession(folder.resolve("encoder_model.onnx").toString(), Glue.sessionOptions());
            firstStep = OrtEnvironment.getEnvironment().createSession(folder.resolve("decoder_model.onnx").toString(), Glue.sessionOptions());
            laterSteps = OrtEnvironment.getEnvironment().createSession(folder.resolve("decoder_with_past_model.onnx").toString(), Glue.sessionOptions());
        }

        public long[] translate(long[] prompt) throws OrtException {
            List<Long> tokens = new ArrayList<>(List.of(Glue.START));
            try (Scope scope = Scope.open()) {
                Tensor ids = Tensor.of(prompt, 1, prompt.length), mask = Tensor.ones(DType.INT64, ids.shape());
                Tensor hidden = OnnxTensors.run(encoder, Map.of("input_ids", ids, "attention_mask", mask)).get("last_hidden_state");
                Map<String, Tensor> state = new HashMap<>(Map.of("encoder_hidden_states", hidden, "encoder_attention_mask", mask));
                for (long token = Glue.START; token != Glue.END && tokens.size() <= Glue.MOST_TOKENS; tokens.add(token)) {
                    state.put("input_ids", Tensor.full(DType.INT64, token, 1, 1));
                    Map<String, Tensor> outputs = OnnxTensors.run(tokens.size() == 1 ? firstStep : laterSteps, state);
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
