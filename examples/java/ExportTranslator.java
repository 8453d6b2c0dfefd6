import java.nio.file.Path;
import java.util.*;
import org.eagerops.*;

/**
 * T5's three models and the greedy loop between them, exported as one ONNX file. RunTranslator.java
 * runs that file with ONNX Runtime's jar alone.
 *
 * <pre>eagerops java ExportTranslator.java t5-small translator.onnx</pre>
 */
public class ExportTranslator {
    static final long PAD = 0, END = 1;

    private final Model encoder, firstStep, laterSteps;
    /** The attention over earlier tokens, which grows with each step, and that over the prompt, which does not. */
    private final List<String> growing, fixed;

    ExportTranslator(Path folder) {
        encoder = Model.load(folder.resolve("encoder_model.onnx"));
        firstStep = Model.load(folder.resolve("decoder_model.onnx"));
        laterSteps = Model.load(folder.resolve("decoder_with_past_model.onnx"));
        growing = firstStep.outputs().keySet().stream().filter(name -> name.contains(".decoder.")).toList();
        fixed = firstStep.outputs().keySet().stream().filter(name -> name.contains(".encoder.")).toList();
    }

    /** Ordinary eager code, so it can be called and debugged as it stands. */
    Tensor translate(Tensor ids, Tensor mask, Tensor maxNewTokens) {
        Tensor hidden = encoder.run(Map.of("input_ids", ids, "attention_mask", mask)).get("last_hidden_state");
        Tensor start = Tensor.full(DType.INT64, PAD, List.of(ids.length(0), Tensor.scalar(1L)));
        Map<String, Tensor> first = firstStep.run(Map.of("input_ids", start, "encoder_hidden_states", hidden, "encoder_attention_mask", mask));

        // The loop's state is the tokens so far, and then the growing cache.
        return ControlFlow.whileLoop(
                state -> isOpen(state.get(0)).any().and(state.get(0).length(1).le(maxNewTokens)),
                state -> {
                    Map<String, Tensor> inputs = new HashMap<>(Map.of("input_ids", state.get(0).get(":, -1:"), "encoder_attention_mask", mask));
                    fixed.forEach(name -> inputs.put(past(name), first.get(name)));
                    for (int i = 0; i < growing.size(); i++) {
                        inputs.put(past(growing.get(i)), state.get(1 + i));
                    }
                    return nextState(state.get(0), laterSteps.run(inputs));
                },
                nextState(start, first)).get(0);
    }

    private List<Tensor> nextState(Tensor tokens, Map<String, Tensor> outputs) {
        Tensor next = Tensor.where(isOpen(tokens), outputs.get("logits").argmax(-1), PAD);
        List<Tensor> state = new ArrayList<>(List.of(tokens.concat(next, 1)));
        growing.forEach(name -> state.add(outputs.get(name)));
        return state;
    }

    /** For each row, whether it has not ended yet. */
    private static Tensor isOpen(Tensor tokens) {
        return tokens.ne(END).all(1, true);
    }

    private static String past(String present) {
        return present.replace("present.", "past_key_values.");
    }

    public static void main(String[] args) {
        if (args.length != 2) {
            System.err.println("usage: ExportTranslator T5_FOLDER FILE");
            System.exit(2);
        }
        try (Scope scope = Scope.open()) {
            ExportTranslator t5 = new ExportTranslator(Path.of(args[0]));
            Fused translator = Fused.of(List.of("input_ids", "attention_mask", "max_new_tokens"), List.of("sequences"),
                    in -> List.of(t5.translate(in.get(0), in.get(1), in.get(2))));

            // "translate English to German: Hello". The file takes any number of rows, of any length.
            Tensor example = Tensor.of(new long[] {13959, 1566, 12, 2968, 10, 8774, END}, 1, 7);
            translator.export(Path.of(args[1]), example, Tensor.ones(DType.INT64, example.shape()), Tensor.scalar(8L));
        }
    }
}
