import java.nio.file.Path;
import java.util.*;
import org.eagerops.*;

/** Prints T5's tokens for a prompt: with beams, streamed, and from a loop over a Decoder. */
public class Generate {
    public static void main(String[] args) {
        try (Scope scope = Scope.open()) {
            Pipeline t5 = Pipeline.load(Path.of(args[0]));
            Tensor ids = Tensor.of(Arrays.stream(args).skip(1).mapToLong(Long::parseLong).toArray()).expandDims(0);
            Map<String, Tensor> prompt = Map.of("input_ids", ids);
            System.out.println(Arrays.toString(t5.generate(prompt, Map.of("num_beams", 4, "max_new_tokens", 48)).toLongArray()));

            List<Long> streamed = new ArrayList<>(List.of(0L));
            t5.stream(prompt, Map.of("max_new_tokens", 48)).forEach(tokens -> streamed.add(tokens[0]));
            System.out.println(streamed);

            Decoder decoder = t5.start(prompt);
            List<Long> stepped = new ArrayList<>(List.of(0L));
            for (Tensor next = Tensor.zeros(DType.INT64, 1, 1); next.longValue() != 1; stepped.add(next.longValue())) {
                next = decoder.step(next).argmax(-1);
            }
            System.out.println(stepped);
        }
    }
}
