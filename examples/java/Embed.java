import java.nio.file.Path;
import java.util.*;
import org.eagerops.*;

/**
 * Sentence embeddings with MiniLM: padding, masked mean pooling and cosine similarity. It reads a
 * sentence from each line, and prints how alike each is to each:
 *
 * <pre>
 * hf download Xenova/all-MiniLM-L6-v2 tokenizer.json onnx/model.onnx --local-dir minilm
 * cat sentences.txt | eagerops java Embed.java minilm
 * </pre>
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
            System.err.println("usage: Embed MINILM_FOLDER < a line for each sentence");
            System.exit(2);
        }
        try (Scope scope = Scope.open()) {
            Tokenizer words = Tokenizer.load(Path.of(args[0]));
            List<long[]> sentences = new Scanner(System.in).findAll(".+").map(line -> words.encode(line.group())).toList();
            Tensor vectors = embed(Model.load(Path.of(args[0], "onnx", "model.onnx")), sentences);
            for (Tensor row : vectors.matmul(vectors.transpose()).split(sentences.size(), 0)) {
                System.out.println(Arrays.toString(row.toFloatArray()));
            }
        }
    }
}
