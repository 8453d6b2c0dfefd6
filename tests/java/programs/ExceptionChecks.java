import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.eagerops.*;

public class ExceptionChecks extends Check {
    static void throwsA(Class<? extends EagerOpsException> expected, Runnable call) {
        try {
            call.run();
        } catch (EagerOpsException e) {
            if (e.getClass() != expected) {
                throw new AssertionError("expected " + expected, e);
            }
            return;
        }
        throw new AssertionError("expected " + expected);
    }

    public static void aWrongPathIsAnInvalidArgument() throws IOException {
        try (Profile profile = Profile.start()) {
            throwsA(InvalidArgumentException.class, () -> profile.save(model("counter")));
            throwsA(InvalidArgumentException.class, () -> profile.save(model("pair.onnx").resolve("trace.json")));
        }
        try (FileSystem zip = FileSystems.newFileSystem(FusedChecks.file(), Map.of("create", "true"))) {
            Path sameNameAsAFile = zip.getPath(model("pair.onnx").toString());
            fails("not on the default file system", () -> Model.load(sameNameAsAFile));
        }
    }

    public static void eachCauseHasItsClass() {
        Tensor x = Tensor.of(floats(1, 2, 3));
        throwsA(InvalidArgumentException.class, () -> x.add(Tensor.of(floats(1, 2))));
        throwsA(InvalidArgumentException.class, () -> x.get(3));
        throwsA(InvalidArgumentException.class, () -> x.add(Tensor.scalar("text")));
        throwsA(InvalidArgumentException.class, () -> Model.load(Path.of("no such file.onnx")));
        throwsA(DeviceException.class, () -> Device.of("cuda:99"));
        throwsA(OutOfMemoryException.class, () -> Tensor.ones(DType.FLOAT32, 1L << 23, 1).add(Tensor.ones(DType.FLOAT32, 1L << 23)));
        throwsA(OutOfMemoryException.class, () -> Tensor.arange(0, 1L << 45));
        throwsA(UnsupportedException.class, () -> Fused.of(List.of("x"), List.of("y"), in -> List.of(Tensor.scalar(in.get(0).sum().floatValue()))).call(x));
        same(x.sum().floatValue(), 6f);
    }
}
