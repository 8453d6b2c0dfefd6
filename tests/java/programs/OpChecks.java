import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.eagerops.*;

public class OpChecks extends Check {
    public static void opsByName() {
        Tensor x = Tensor.of(floats(1, 3, 2, 6, 5, 4), 2, 3);
        Op topK = Op.create("TopK").attr("axis", -1);
        Op bottomK = topK.attr("largest", false);
        same(topK.invoke(x, Tensor.of(longs(2), 1)).get(1).toLongArray(), longs(1, 2, 0, 1));
        same(((Tensor) bottomK.invokeValues(x, 1).get(0)).toFloatArray(), floats(1, 4));
        same(Op.create("Unsqueeze").opset(11).attr("axes", new int[] {0}).invoke(x).get(0).shape(), longs(1, 2, 3));
        same(Op.create("Unique").outputs(4).on(Device.cpu()).invoke(x).size(), 4);
        same(Op.create("FastGelu").domain("com.microsoft").invoke(Tensor.of(floats(0))).get(0).floatValue(), 0f);
    }

    public static void graphsSequencesAndMaps() {
        String branch = "g () => (float y) {y = Constant<value = float {%s}>()}";
        same(Ops.ifElse(Tensor.scalar(true), branch.formatted(1), branch.formatted(2)).get(0).floatValue(), 1f);
        fails("use invokeValues", () -> Op.create("SequenceConstruct").invoke(Tensor.scalar(1f)));
        same(MlOps.zipMap(Tensor.of(floats(0.25f, 0.75f), 1, 2), o -> o.classlabelsStrings("a", "b")), List.of(Map.of("a", 0.25, "b", 0.75)));
    }

    public static void errorsHavePythonsMessage() {
        Tensor a = Tensor.ones(DType.FLOAT32, 2, 3);
        fails("MatMul(float32[2, 3], float32[2, 3]): inner dimensions differ (3 and 2)", () -> Ops.matMul(a, a));
        fails("did you mean 'Softmax'", () -> Op.create("Sofmax").invoke(a));
        fails("cannot take a java.lang.Object", () -> Op.create("Relu").invokeValues(new Object()));
        fails("there is no device named 'abacus'", () -> Device.of("abacus"));
        fails("no provider options", () -> Device.of("cpu", Map.of("speed", 11)));
        fails("absent.so", () -> EagerOps.registerProvider("mine", model("absent.so")));
    }

    public static void customOps() {
        EagerOps.loadOpLibrary(Path.of(System.getProperty("library")));
        Op upper = Op.create("StringUpper").domain("ai.onnx.contrib");
        same(upper.invoke(Tensor.of(new String[] {"abc"})).get(0).toStringArray(), new String[] {"ABC"});
    }

    public static void anOpCompilesOnce() {
        Op op = Op.create("Elu").attr("alpha", 0.125);
        long before = EagerOps.cacheInfo(Device.cpu()).misses();
        for (int length = 1; length < 5; length++) {
            op.invoke(Tensor.of(new float[length]));
        }
        same(EagerOps.cacheInfo(Device.cpu()).misses() - before, 1L);
    }

    public static void models() throws Exception {
        Model model = Model.load(model("pair.onnx"));
        same(model.inputs().get("x"), new Model.Spec(DType.FLOAT32, List.of(-1L, 2L), List.of("N", "")));
        same(model.device(), Device.cpu());
        Map<String, Tensor> inputs = Map.of("x", Tensor.of(new double[] {1, 2}, 1, 2), "k", Tensor.of(new int[] {4}));
        Map<String, Tensor> outputs = model.run(inputs);
        same(List.copyOf(outputs.keySet()), List.of("twice", "next"));
        same(outputs.get("twice").toFloatArray(), floats(2, 4));
        same(Model.load(Files.readAllBytes(model("pair.onnx"))).run(inputs, "next").toString(), "{next=Tensor([8], dtype=int64)}");
        fails("pair.onnx: missing k", () -> model.run(Map.of("x", inputs.get("x"))));
        fails("there is no model file at", () -> Model.load(model("absent.onnx")));
        fails("is not an ONNX model", () -> Model.load(new byte[200_000]));
        model.close();
        fails("this Model was closed", () -> model.run(inputs));

        Model listing = Model.load(model("sequence.onnx"));
        fails("use runValues", () -> listing.run(Map.of("x", Tensor.of(floats(1)))));
        same(((List<?>) listing.runValues(Map.of("x", Tensor.of(floats(1)))).get("both")).size(), 2);
    }

    public static void generation() {
        Pipeline counter = Pipeline.load(model("counter"));
        Map<String, Tensor> prompt = Map.of("input_ids", Tensor.of(longs(2), 1, 1));
        same(counter.generate(prompt, Map.of()).toLongArray(), longs(2, 3, 4, 5));
        same(counter.generate(prompt, Map.of("eos_token_id", longs(4, 7))).toLongArray(), longs(2, 3, 4));
        fails("did you mean 'num_beams'", () -> counter.generate(prompt, Map.of("num_beam", 2)));
        Pipeline.Generated beams = counter.generateWithScores(prompt, Map.of("num_beams", 2));
        same(beams.sequences().toLongArray(), longs(2, 3, 4, 5));
        same(beams.sequencesScores().shape(), longs(1));

        List<Long> streamed = new ArrayList<>();
        counter.stream(prompt, Map.of()).forEach(tokens -> streamed.add(tokens[0]));
        same(streamed, List.of(3L, 4L, 5L));

        Decoder decoder = Decoder.of(Model.load(model("counter/model.onnx")), Map.of());
        same(decoder.step(Tensor.of(longs(1, 6), 2, 1)).argmax(-1).toLongArray(), longs(2, 7));
        decoder.reorder(1, 1, 0);
        same(decoder.step(Tensor.of(longs(0, 1, 2), 3, 1)).shape(), longs(3, 1, 8));
        same(decoder.length(), 2L);
        same(decoder.cache(), Map.of());
        same(counter.start(Map.of()).length(), 0L);
    }
}
