import java.nio.file.Path;
import java.util.*;
import org.eagerops.*;

/**
 * Sentence embeddings with MiniLM: padding, masked mean pooling and cosine similarity. It reads token
 * ids, and prints how alike each sentence is to each; see tokens.py for how to run it on text.
 */
public class Embed {
    /** A unit vector for each sentence. */
    static Tensor embed(Model model, List<long[]> sentences) {
        try (Scope scope = Scope.open()) {
            int longest = sentences.stream().mapToInt(ids -> ids.length).max().orElseThrow();
            Tensor ids = Tensor.stack(sentences.stream().map(row -> Tensor.of(Arrays.copyOf(row, longest))).toList(), 0);
            Tensor mask = ids.ne(0);
            Tensor types = Tensor.zeros(DType.INT64, ids.shape());
            Tensor hidden = model.run(Map.of("input_ids", ids, "attention_mask", mask, "token_type_ids", types)).get("last_hidden_state");

            Tensor weights = mask.cast(DType.FLOAT32).expandDims(-1);
            return scope.keep(hidden.mul(weights).sum(1).div(weights.sum(1)).normalize(-1));
        }
    }

    public static void main(String[] args) {
        if (args.length != 1) {
            System.err.println("usage: Embed MODEL.onnx < a line of token ids for each sentence");
            System.exit(2);
        }
        List<long[]> sentences = new Scanner(System.in).findAll(".+")
                .map(line -> new Scanner(line.group()).findAll("\\d+").mapToLong(id -> Long.parseLong(id.group())).toArray())
                .toList();
        try (Scope scope = Scope.open()) {
            Tensor vectors = embed(Model.load(Path.of(args[0])), sentences);
            for (Tensor row : vectors.matmul(vectors.transpose()).split(sentences.size(), 0)) {
                System.out.println(Arrays.toString(row.toFloatArray()));
            }
        }
    }
}
