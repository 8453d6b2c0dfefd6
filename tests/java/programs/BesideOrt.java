import static org.eagerops.OnnxTensors.*;

import ai.onnxruntime.*;
import java.nio.*;
import java.util.*;
import java.util.concurrent.CompletableFuture;
import org.eagerops.*;

/** OnnxTensors, with both runtimes in one process. Check runs these, in the order of their names. */
public class BesideOrt extends Check {
    static final int MIB_OF_FLOATS = 1 << 18;
    static final List<DType> MADE_BY_BOTH = List.of(DType.BOOL, DType.INT8, DType.UINT8, DType.INT16, DType.INT32,
            DType.INT64, DType.FLOAT16, DType.BFLOAT16, DType.FLOAT32, DType.FLOAT64);

    static OrtEnvironment ort() {
        return OrtEnvironment.getEnvironment();
    }

    static OrtSession session(String name) throws OrtException {
        return ort().createSession(model(name + ".onnx").toString());
    }

    static FloatBuffer direct(float... values) {
        return ByteBuffer.allocateDirect(4 * values.length).order(ByteOrder.nativeOrder()).asFloatBuffer().put(values).rewind();
    }

    static void sameTensor(Tensor actual, Tensor expected) {
        same(actual.dtype(), expected.dtype());
        same(actual.shape(), expected.shape());
        if (expected.dtype() == DType.STRING) {
            same(actual.toStringArray(), expected.toStringArray());
        } else {
            same(actual.asByteBuffer(), expected.asByteBuffer());
        }
    }

    public static void aFirstRuntimeLeavesRoomForTheSecond() throws Exception {
        if (Boolean.getBoolean("ortFirst")) {
            session("negate").close();
        }
        Map<String, Tensor> inputs = Map.of("x", Tensor.of(floats(1, -2)));
        try (OrtSession session = session("negate")) {
            same(run(session, inputs).get("y").toFloatArray(), floats(-1, 2));
            same(Model.load(model("negate.onnx")).run(inputs).get("y").toFloatArray(), floats(-1, 2));
        }
    }

    public static void ortReadsEachDtypeThatItCanMake() throws Exception {
        for (DType dtype : MADE_BY_BOTH) {
            Tensor transposed = Tensor.of(longs(0, 1, 2, 3, 40, 100), 3, 2).cast(dtype).transpose();
            double[][] expected = dtype == DType.BOOL ? new double[][] {{0, 1, 1}, {1, 1, 1}} : new double[][] {{0, 2, 40}, {1, 3, 100}};
            try (OrtSession session = session("from_" + dtype);
                    OnnxTensor x = toOnnxTensor(transposed);
                    OrtSession.Result result = session.run(Map.of("x", x))) {
                same(result.get(0).getValue(), expected);
            }
        }
    }

    public static void eachDtypeThatASessionGivesIsRead() throws Exception {
        for (long count : longs(0, 6, 60_000)) {
            Map<String, Tensor> inputs = Map.of("x", Tensor.arange(0, count).mod(7).mul(18).cast(DType.FLOAT32));
            try (OrtSession session = session("to_each")) {
                Map<String, Tensor> outputs = run(session, inputs);
                same(List.copyOf(outputs.keySet()), List.copyOf(session.getOutputNames()));
                outputs.forEach((name, y) -> sameTensor(y, inputs.get("x").cast(DType.valueOf(name))));
            }
        }
    }

    public static void scalarsAndEmptyTensorsKeepTheirShapes() {
        for (long[] shape : new long[][] {{}, {1}, {0}, {2, 0, 3}, {1, 1, 1, 1, 1, 1, 1, 1, 2}}) {
            for (DType dtype : MADE_BY_BOTH) {
                try (OnnxTensor theirs = toOnnxTensor(Tensor.ones(dtype, shape))) {
                    same(theirs.getInfo().getShape(), shape);
                    sameTensor(toTensor(theirs), Tensor.ones(dtype, shape));
                }
            }
        }
    }

    public static void tensorsThatOrtMadeOfArraysAreRead() throws Exception {
        Map<Object, Tensor> cases = Map.of(
                new float[][] {{1, 2}, {3, 4}}, Tensor.of(floats(1, 2, 3, 4), 2, 2),
                new boolean[] {true, false}, Tensor.of(new boolean[] {true, false}),
                new short[] {-3}, Tensor.of(new short[] {-3}),
                Long.MIN_VALUE, Tensor.scalar(Long.MIN_VALUE),
                new String[][] {{"a", ""}, {"é", "日本"}}, Tensor.of(new String[] {"a", "", "é", "日本"}, 2, 2),
                "one", Tensor.scalar("one"));
        for (Map.Entry<Object, Tensor> each : cases.entrySet()) {
            try (OnnxTensor theirs = OnnxTensor.createTensor(ort(), each.getKey()); OnnxTensor ours = toOnnxTensor(each.getValue())) {
                sameTensor(toTensor(theirs), each.getValue());
                same(ours.getValue(), each.getKey());
            }
        }
    }

    public static void stringsPassThroughASession() throws Exception {
        try (OrtSession session = session("strings")) {
            for (Tensor x : List.of(Tensor.of(new String[] {"😀 é", "", "a\nb"}, 1, 3), Tensor.of(new String[0], 0, 2))) {
                sameTensor(run(session, Map.of("x", x)).get("y"), x);
            }
        }
    }

    public static void buffersAreSharedBothWays() throws Exception {
        FloatBuffer input = direct(1, 2), output = direct(0, 0);
        try (OrtSession session = session("negate");
                OnnxTensor x = toOnnxTensor(Tensor.of(input));
                OnnxTensor pinned = OnnxTensor.createTensor(ort(), output, longs(2))) {
            output.position(1);
            Tensor y = toTensor(pinned);
            input.put(0, 5);
            session.run(Map.of("x", x), Map.of("y", pinned)).close();
            same(y.toFloatArray(), floats(-5, -2));
            same(output.position(), 1);
        }
    }

    public static void buffersAreReadAsOrtReadsThem() throws Exception {
        FloatBuffer part = direct(1, 2, 3, 4).position(1).limit(3);
        FloatBuffer bigEndian = ByteBuffer.allocateDirect(8).asFloatBuffer().put(floats(1, 2)).rewind();
        for (FloatBuffer buffer : List.of(part, bigEndian, FloatBuffer.wrap(floats(1, 2)))) {
            try (OnnxTensor theirs = OnnxTensor.createTensor(ort(), buffer, longs(2))) {
                buffer.clear();
                same(toTensor(theirs).asFloatBuffer(), theirs.getFloatBuffer());
            }
        }
    }

    public static void eitherSideOutlivesTheOther() throws Exception {
        Tensor copied, shared;
        try (OrtSession session = session("negate")) {
            OnnxTensor x;
            try (Scope scope = Scope.open()) {
                x = toOnnxTensor(Tensor.full(DType.FLOAT32, 7, MIB_OF_FLOATS));
            }
            MemoryChecks.churn();
            try (OrtSession.Result result = session.run(Map.of("x", x))) {
                copied = toTensor(result.get(0));
            }
            shared = toTensor(x);
            x.close();
            x = null;
            run(session, Map.of("x", Tensor.ones(DType.FLOAT32, MIB_OF_FLOATS)));
        }
        MemoryChecks.churn();
        same(copied.eq(-7).all().booleanValue(), true);
        same(shared.eq(7).all().booleanValue(), true);
    }

    public static void closingFromAnotherThreadIsSafe() throws Exception {
        try (OrtSession session = session("negate"); OnnxTensor x = toOnnxTensor(Tensor.ones(DType.FLOAT32, MIB_OF_FLOATS))) {
            for (int i = 0; i < 20; i++) {
                OrtSession.Result result = session.run(Map.of("x", x));
                OnnxValue y = result.get(0);
                CompletableFuture<Void> closing = CompletableFuture.runAsync(result::close);
                try (Tensor converted = toTensor(y)) {
                    same(converted.eq(-1).all().booleanValue(), true);
                } catch (InvalidArgumentException e) {
                    same(y.isClosed(), true);
                }
                closing.get();
            }
        }
    }

    public static void runsDoNotAccumulate() throws Exception {
        try (OrtSession session = session("negate")) {
            long before = MemoryChecks.residentMib();
            for (int i = 0; i < 300; i++) {
                try (Scope scope = Scope.open()) {
                    run(session, Map.of("x", Tensor.ones(DType.FLOAT32, MIB_OF_FLOATS)));
                }
            }
            same(MemoryChecks.residentMib() - before < 150, true);
        }
    }

    public static void whatCannotBeConvertedIsRefused() throws Exception {
        fails("tensor is null", () -> toOnnxTensor(null));
        fails("value is null", () -> toTensor(null));
        fails("result is null", () -> toTensors(null));
        fails("cannot make a tensor of uint32; cast it first", () -> toOnnxTensor(Tensor.ones(DType.UINT32, 2)));
        fails("float32[536870912] is too large", () -> toOnnxTensor(Tensor.scalar(1f).broadcastTo(1 << 29)));
        Tensor closed = Tensor.scalar(1);
        closed.close();
        fails("this Tensor was closed", () -> toOnnxTensor(closed));
        try (Fused fused = Fused.of(List.of("x"), List.of("y"), in -> List.of(toTensor(toOnnxTensor(in.get(0)))))) {
            fails("the function is traced once", () -> fused.call(Tensor.scalar(1f)));
        }

        try (OrtSession session = session("unreadable"); OnnxTensor x = toOnnxTensor(Tensor.of(floats(1, 2)))) {
            OrtSession.Result result = session.run(Map.of("x", x));
            OnnxValue plain = result.get("plain").orElseThrow();
            fails("the output listed is an OnnxSequence, not an OnnxTensor", () -> toTensors(result));
            fails("cannot read the dtype of the value", () -> toTensor(result.get("packed").orElseThrow()));
            result.close();
            fails("is closed; convert it before", () -> toTensor(plain));
            fails("is closed; convert it before", () -> toTensors(result));
        }
    }

    /** When this fails, OnnxTensors.bufferOf can go. */
    public static void ortStillThrowsForAnOutputWithNoBuffer() throws Exception {
        try (OrtSession session = session("negate");
                OnnxTensor x = OnnxTensor.createTensor(ort(), floats(1));
                OrtSession.Result result = session.run(Map.of("x", x))) {
            throw new AssertionError(((OnnxTensor) result.get(0)).getBufferRef());
        } catch (NullPointerException expected) {
            return;
        }
    }
}
