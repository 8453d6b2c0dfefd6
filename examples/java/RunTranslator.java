import ai.onnxruntime.*;
import java.util.*;

/**
 * Runs the file that ExportTranslator.java makes. It needs com.microsoft.onnxruntime:onnxruntime, and
 * neither eagerops nor Python. It reads a line of token ids for each sentence, and prints token ids.
 *
 * <pre>echo 13959 1566 12 2968 10 8774 1 | java -cp onnxruntime.jar RunTranslator.java translator.onnx</pre>
 */
public class RunTranslator {
    static final long MOST_TOKENS = 256;

    public static void main(String[] args) throws OrtException {
        if (args.length != 1) {
            System.err.println("usage: RunTranslator FILE < a line of token ids for each sentence");
            System.exit(2);
        }
        OrtEnvironment ort = OrtEnvironment.getEnvironment();
        try (OrtSession translator = ort.createSession(args[0]); Scanner lines = new Scanner(System.in)) {
            while (lines.hasNextLine()) {
                long[] prompt = new Scanner(lines.nextLine()).findAll("\\d+").mapToLong(id -> Long.parseLong(id.group())).toArray();
                long[] ones = Arrays.stream(prompt).map(id -> 1).toArray();
                try (OnnxTensor ids = OnnxTensor.createTensor(ort, new long[][] {prompt});
                        OnnxTensor mask = OnnxTensor.createTensor(ort, new long[][] {ones});
                        OnnxTensor most = OnnxTensor.createTensor(ort, MOST_TOKENS);
                        OrtSession.Result result = translator.run(Map.of("input_ids", ids, "attention_mask", mask, "max_new_tokens", most))) {
                    System.out.println(Arrays.toString(((long[][]) result.get(0).getValue())[0]));
                }
            }
        }
    }
}
