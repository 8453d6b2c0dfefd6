import java.nio.file.Path;
import java.util.*;
import org.eagerops.*;

/**
 * Greedy translation with T5, exported as an encoder, a decoder and a decoder with a cache. It translates
 * each line of its input:
 *
 * <pre>echo "translate English to German: Thanks." | eagerops java Translate.java t5-small</pre>
 */
public class Translate implements AutoCloseable {
    static final long START = 0, END = 1;
    static final int MOST_TOKENS = 256;

    private final Model encoder, firstStep, laterSteps;
    private final Set<String> firstInputs, laterInputs;

    Translate(Path folder) {
        encoder = Model.load(folder.resolve("encoder_model.onnx"));
        firstStep = Model.load(folder.resolve("decoder_model.onnx"));
        laterSteps = Model.load(folder.resolve("decoder_with_past_model.onnx"));
        firstInputs = firstStep.inputs().keySet();
        laterInputs = laterSteps.inputs().keySet();
    }

    List<Long> translate(long[] prompt) {
        List<Long> tokens = new ArrayList<>(List.of(START));
        try (Scope sentence = Scope.open()) {
            Tensor ids = Tensor.of(prompt, 1, prompt.length);
            Tensor mask = Tensor.ones(DType.INT64, ids.shape());
            Map<String, Tensor> state = new HashMap<>();
            state.put("encoder_hidden_states", encoder.run(Map.of("input_ids", ids, "attention_mask", mask)).get("last_hidden_state"));
            state.put("encoder_attention_mask", mask);
            state.put("input_ids", Tensor.full(DType.INT64, START, 1, 1));

            for (long token = START; token != END && tokens.size() <= MOST_TOKENS; tokens.add(token)) {
                try (Scope step = Scope.open()) {
                    boolean first = tokens.size() == 1;
                    Map<String, Tensor> inputs = new HashMap<>(state);
                    inputs.keySet().retainAll(first ? firstInputs : laterInputs);
                    Map<String, Tensor> outputs = (first ? firstStep : laterSteps).run(inputs);

                    Tensor next = outputs.get("logits").argmax(-1);
                    token = next.longValue();
                    replace(state, "input_ids", step.keep(next));
                    // Only the first step gives the cross-attention entries, so those stay as they are.
                    outputs.forEach((name, value) -> {
                        if (name.startsWith("present.")) {
                            replace(state, name.replace("present.", "past_key_values."), step.keep(value));
                        }
                    });
                }
            }
        }
        return tokens;
    }

    private static void replace(Map<String, Tensor> state, String name, Tensor value) {
        Optional.ofNullable(state.put(name, value)).ifPresent(Tensor::close);
    }

    @Override
    public void close() {
        List.of(encoder, firstStep, laterSteps).forEach(Model::close);
    }

    public static void main(String[] args) {
        if (args.length != 1) {
            System.err.println("usage: Translate T5_FOLDER < a line for each sentence");
            System.exit(2);
        }
        Path folder = Path.of(args[0]);
        try (Translate t5 = new Translate(folder); Tokenizer words = Tokenizer.load(folder); Scanner lines = new Scanner(System.in)) {
            while (lines.hasNextLine()) {
                List<Long> tokens = t5.translate(words.encode(lines.nextLine()));
                System.out.println(words.decode(tokens.stream().mapToLong(Long::longValue).toArray()));
            }
        }
    }
}
