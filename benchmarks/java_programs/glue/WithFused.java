import java.nio.file.Path;
import java.util.*;
import org.eagerops.*;

/** Each job as one fused call, with its models and its loop. */
class WithFused {
    static class Rank implements Glue.Ranker {
        final Map<Integer, Fused> byK = new HashMap<>();

        public Glue.Ranked rank(float[] logits, int rows, int k) {
            Fused fused = byK.computeIfAbsent(k, key -> Fused.of(List.of("logits"), List.of("ids", "probabilities"), in -> {
                Tensor.TopK best = in.get(0).div(Glue.TEMPERATURE).softmax(-1).topK(k);
                return List.of(best.indices(), best.values());
            }));
            try (Scope scope = Scope.open()) {
                List<Tensor> best = fused.call(Tensor.of(logits, rows, logits.length / rows));
                return new Glue.Ranked(best.get(0).toLongArray(), best.get(1).toFloatArray());
            }
        }
    }

    static class Embed implements Glue.Embedder {
        final Fused fused;

        Embed(Path file) {
            Model model = Model.load(file);
            fused = Fused.of(List.of("ids"), List.of("vectors"), in -> {
                Tensor ids = in.get(0), mask = ids.ne(0);
                Tensor hidden = model.run(Map.of("input_ids", ids, "attention_mask", mask, "token_type_ids", ids.mul(0))).get("last_hidden_state");
                Tensor weights = mask.cast(DType.FLOAT32).expandDims(1);
                return List.of(weights.matmul(hidden).normalize(-1));
            });
        }

        public float[] embed(long[] padded, int rows) {
            try (Scope scope = Scope.open()) {
                return fused.call(Tensor.of(padded, rows, padded.length / rows)).get(0).toFloatArray();
            }
        }
    }

    static class Translate implements Glue.Translator {
        final Model encoder, firstStep, laterSteps;
        final List<String> growing;
        final Fused fused = Fused.of(List.of("ids"), List.of("tokens"), in -> List.of(loop(in.get(0))));

        Translate(Path folder) {
            encoder = Model.load(folder.resolve("encoder_model.onnx"));
            firstStep = Model.load(folder.resolve("decoder_model.onnx"));
            laterSteps = Model.load(folder.resolve("decoder_with_past_model.onnx"));
            growing = firstStep.outputs().keySet().stream().filter(name -> name.contains(".decoder.")).toList();
        }

        public long[] translate(long[] prompt) {
            try (Scope scope = Scope.open()) {
                return fused.call(Tensor.of(prompt, 1, prompt.length)).get(0).toLongArray();
            }
        }

        Tensor loop(Tensor ids) {
            Tensor mask = ids.ge(0), start = Tensor.full(DType.INT64, Glue.START, 1, 1);
            Tensor hidden = encoder.run(Map.of("input_ids", ids, "attention_mask", mask)).get("last_hidden_state");
            Map<String, Tensor> first = firstStep.run(Map.of("input_ids", start, "encoder_hidden_states", hidden, "encoder_attention_mask", mask));
            return ControlFlow.whileLoop(state -> state.get(0).ne(Glue.END).all().and(state.get(0).length(1).le(Glue.MOST_TOKENS)), state -> {
                Map<String, Tensor> inputs = new HashMap<>(Map.of("input_ids", state.get(0).get(":, -1:"), "encoder_attention_mask", mask));
                first.forEach((name, y) -> inputs.put(name.replace("present.", "past_key_values."), growing.contains(name) ? state.get(1 + growing.indexOf(name)) : y));
                inputs.remove("logits");
                return nextState(state.get(0), laterSteps.run(inputs));
            }, nextState(start, first)).get(0);
        }

        List<Tensor> nextState(Tensor tokens, Map<String, Tensor> outputs) {
            List<Tensor> state = new ArrayList<>(List.of(Tensor.concat(List.of(tokens, outputs.get("logits").argmax(-1)), 1)));
            growing.forEach(name -> state.add(outputs.get(name)));
            return state;
        }
    }
}
