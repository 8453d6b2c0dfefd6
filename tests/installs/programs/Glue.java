import java.nio.file.Path;
import java.util.*;
import org.eagerops.*;

/** Runs what glue.py exported. Its steps keep the order of each row. */
public class Glue {
    public static void main(String[] args) {
        try (Scope scope = Scope.open()) {
            Tensor x = Tensor.of(new float[] {0, 1, -1, 2, 0, 1}, 2, 3);
            Tensor scores = Model.load(Path.of("glue.onnx")).run(Map.of("x", x)).get("scores");
            System.out.println(Arrays.toString(scores.argmax(-1).toLongArray()));
        }
    }
}
