import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.eagerops.*;

/** Each program is run eagerly, fused and from its file, and compared with values worked out in plain Java. */
public class FusedChecks extends Check {
    static final List<String> X = List.of("x"), Y = List.of("y");

    static Fused fused(Function<Tensor, Tensor> body) {
        return Fused.of(X, Y, in -> List.of(body.apply(in.get(0))));
    }

    static Path file() {
        return model("exported " + System.nanoTime() + ".onnx");
    }

    static float[] ramp(int length) {
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
            values[i] = i % 2 == 0 ? i + 1 : -i;
        }
        return values;
    }

    /** Traced on the first length, and never again. */
    static void agrees(Function<Tensor, Tensor> body, Function<float[], float[]> oracle, int... lengths) {
        AtomicInteger traces = new AtomicInteger();
        Fused fused = fused(x -> {
            traces.incrementAndGet();
            return body.apply(x);
        });
        Path file = file();
        fused.export(file, Tensor.of(ramp(lengths[0])));
        Model exported = Model.load(file);
        traces.set(0);
        for (int length : lengths) {
            Tensor x = Tensor.of(ramp(length));
            float[] expected = oracle.apply(ramp(length));
            same(body.apply(x).toFloatArray(), expected);
            same(fused.call(x).get(0).toFloatArray(), expected);
            same(exported.run(Map.of("x", x)).get("y").toFloatArray(), expected);
        }
        same(traces.get(), 1);
    }

    static float sum(float[] values) {
        return (float) IntStream.range(0, values.length).mapToDouble(i -> values[i]).sum();
    }

    public static void whileLoop() {
        agrees(x -> ControlFlow.whileLoop(s -> s.get(0).abs().sum().lt(100), s -> List.of(s.get(0).mul(2f)), List.of(x)).get(0), x -> {
            float total = 0;
            for (float value : x) {
                total += Math.abs(value);
            }
            for (; total < 100; total *= 2) {
                for (int i = 0; i < x.length; i++) {
                    x[i] *= 2;
                }
            }
            return x;
        }, 3, 1, 7, 30);
    }

    public static void lengthsStaySymbolic() {
        agrees(x -> {
            Tensor half = x.length(0).sub(2);
            return Tensor.concat(List.of(x.get(Index.from(half)), Tensor.ones(DType.FLOAT32, List.of(half)),
                    Tensor.arange(0, x.length(-1)).cast(DType.FLOAT32).get(Index.until(half))), 0);
        }, x -> {
            int rest = x.length - 2;
            float[] y = new float[2 + 2 * rest];
            System.arraycopy(x, rest, y, 0, 2);
            for (int i = 0; i < rest; i++) {
                y[2 + i] = 1;
                y[2 + rest + i] = i;
            }
            return y;
        }, 5, 2, 9);
    }

    public static void aBranchInACountedLoopWhoseStateGrows() {
        agrees(x -> ControlFlow.foriLoop(0, x.length(0), (i, state) -> {
            Tensor value = x.get(Index.of(i));
            return ControlFlow.cond(value.gt(0), kept -> List.of(kept.get(0).concat(value.reshape(1), 0)), kept -> kept, state);
        }, List.of(Tensor.zeros(DType.FLOAT32, 0))).get(0), x -> {
            float[] positive = new float[(x.length + 1) / 2];
            for (int i = 0; i < positive.length; i++) {
                positive[i] = x[2 * i];
            }
            return positive;
        }, 4, 0, 1, 9);
    }

    public static void scan() {
        agrees(x -> {
            ControlFlow.Step result = ControlFlow.scan((state, row) -> {
                List<Tensor> sum = List.of(state.get(0).add(row.get(0)));
                return new ControlFlow.Step(sum, sum);
            }, List.of(Tensor.scalar(0f)), List.of(x));
            return result.outputs().get(0).concat(result.state().get(0).reshape(1), 0);
        }, x -> {
            float[] sums = new float[x.length + 1];
            for (int i = 0; i < sums.length; i++) {
                sums[i] = sum(java.util.Arrays.copyOf(x, i + 1));
            }
            return sums;
        }, 3, 0, 1, 6);
    }

    public static void modelsAndFusedFunctionsInALoop() {
        Model pair = Model.load(model("pair.onnx"));
        Fused plusOne = fused(x -> x.add(1));
        agrees(x -> ControlFlow.foriLoop(0, 3, (i, state) -> {
            Tensor twice = pair.run(Map.of("x", state.get(0), "k", i.reshape(1))).get("twice");
            return plusOne.call(twice);
        }, List.of(x.reshape(-1, 2))).get(0), x -> {
            for (int i = 0; i < x.length; i++) {
                x[i] = 8 * x[i] + 7;
            }
            return x;
        }, 4, 2, 10);
    }

    public static void aDecoderInALoop() {
        Pipeline counter = Pipeline.load(model("counter"));
        Fused count = fused(prompt -> {
            Decoder decoder = counter.start(Map.of());
            Tensor first = decoder.step(prompt).get(":, -1:").argmax(-1);
            return ControlFlow.whileLoop(s -> s.get(0).get(":, -1").lt(5), s -> {
                Tensor next = decoder.step(s.get(0).get(":, -1:")).argmax(-1);
                return List.of(s.get(0).concat(next, 1));
            }, List.of(first)).get(0);
        });
        same(count.call(Tensor.of(longs(1), 1, 1)).get(0).toLongArray(), longs(2, 3, 4, 5));
        same(count.call(Tensor.of(longs(0, 3), 1, 2)).get(0).toLongArray(), longs(4, 5));
    }

    public static void aSamplingLoopOverADecoderThatHasTakenNoStep() {
        Pipeline counter = Pipeline.load(model("counter"));
        Function<Tensor, Tensor> sampled = seed -> {
            Decoder decoder = counter.start(Map.of());
            Rng rng = Rng.create(seed);
            return ControlFlow.foriLoop(0, 12, (i, s) -> {
                Tensor logits = Logits.topK(decoder.step(s.get(0).get(":, -1:")).get(":, -1"), 8);
                return List.of(s.get(0).concat(Logits.sample(logits, rng, o -> o.temperature(5).topP(0.9)).expandDims(1), 1));
            }, List.of(Tensor.zeros(DType.INT64, 1, 1))).get(0);
        };
        Fused fused = fused(sampled);
        Path file = file();
        fused.export(file, Tensor.scalar(0L));
        Model exported = Model.load(file);
        for (Tensor seed : List.of(Tensor.scalar(1L), Tensor.scalar(2L))) {
            long[] expected = sampled.apply(seed).toLongArray();
            same(fused.call(seed).get(0).toLongArray(), expected);
            same(exported.run(Map.of("x", seed)).get("y").toLongArray(), expected);
        }
        same(Tensors.arrayEqual(sampled.apply(Tensor.scalar(1L)), sampled.apply(Tensor.scalar(2L))), false);
    }

    public static void anotherThreadMayBranchAndLoopOnTracedTensors() {
        agrees(x -> CompletableFuture.supplyAsync(() -> {
            List<Tensor> signed = ControlFlow.cond(x.length(0).gt(2), s -> List.of(s.get(0).neg()), s -> s, List.of(x));
            return ControlFlow.foriLoop(0, x.length(0), (i, s) -> List.of(s.get(0).add(1)), signed).get(0).sum().reshape(1);
        }).join(), x -> floats((x.length > 2 ? -sum(x) : sum(x)) + x.length * x.length), 2, 3);
    }

    static Tensor doubledUntilLarge(Tensor x) {
        return ControlFlow.cond(x.lt(9), s -> List.of(doubledUntilLarge(s.get(0).mul(2))), s -> s, List.of(x)).get(0);
    }

    public static void aRecursionThroughABranchIsExplained() {
        fails("use ControlFlow.whileLoop", () -> fused(FusedChecks::doubledUntilLarge).call(Tensor.scalar(1f)));
    }

    public static void anErrorAfterATraceNamesNoLineOfTheBridge() {
        List<Tensor> kept = new ArrayList<>();
        fused(x -> {
            kept.add(Scope.detach(x));
            return x;
        }).call(Tensor.scalar(1f));
        try (Tensor escaped = kept.get(0)) {
            escaped.neg();
            throw new AssertionError("expected a failure");
        } catch (UnsupportedException e) {
            same(e.getMessage().substring(0, 19), "this value was made");
        }
    }

    public static void aLengthThatJavaReadsIsGuarded() {
        for (Function<Tensor, Long> read : List.<Function<Tensor, Long>>of(x -> x.shape(0), x -> x.shape()[0], x -> x.neg().size())) {
            Fused scaled = fused(x -> x.mul(read.apply(x)));
            same(scaled.call(Tensor.of(floats(1, 2))).get(0).toFloatArray(), floats(2, 4));
            same(scaled.call(Tensor.of(floats(1, 2, 3))).get(0).toFloatArray(), floats(3, 6, 9));
        }
        agrees(x -> x.sum().mul(x.ndim()).reshape(1), x -> floats(sum(x)), 2, 5);
    }

    /** The warning goes to stderr, which test_api.py reads. */
    public static void anExportThatReadsALengthWarnsAndRefusesOthers() {
        Path file = file();
        fused(x -> x.mul(x.shape(0))).export(file, Tensor.of(floats(1, 2)));
        Model exported = Model.load(file);
        same(exported.run(Map.of("x", Tensor.of(floats(3, 4)))).get("y").toFloatArray(), floats(6, 8));
        fails("takes x: float32[2]", () -> exported.run(Map.of("x", Tensor.of(floats(1, 2, 3)))));
    }

    public static void inputsAndOutputsHaveTheirNames() {
        Fused both = Fused.of(List.of("z", "a b.0"), List.of("sum", "0", "same"), in -> List.of(in.get(0).add(in.get(1)), in.get(0).sub(in.get(1)), in.get(0)));
        Map<String, Tensor> inputs = Map.of("z", Tensor.of(floats(5)), "a b.0", Tensor.of(floats(2)));
        Path file = file();
        both.export(file, 13, inputs.get("z"), inputs.get("a b.0"));
        Model exported = Model.load(file);
        same(List.copyOf(exported.inputs().keySet()), List.of("z", "a b.0"));
        for (Map<String, Tensor> outputs : List.of(both.run(inputs), exported.run(inputs))) {
            same(List.copyOf(outputs.keySet()), List.of("sum", "0", "same"));
            same(outputs.values().stream().map(Tensor::floatValue).toList(), List.of(7f, 3f, 5f));
        }
        fails("takes [z, a b.0], not [z]", () -> both.run(Map.of("z", inputs.get("z"))));
        fails("a tensor for each of [z, a b.0], not 1", () -> both.call(inputs.get("z")));
        fails("a name of its own", () -> Fused.of(X, X, in -> in));
        fails("must give a tensor for each of [y], not 0", () -> Fused.of(X, Y, in -> List.of()).call(inputs.get("z")));
        fails("the lambda's result is null", () -> Fused.of(X, Y, in -> null).call(inputs.get("z")));
    }

    public static void anExceptionComesOutAsItself() {
        Tensor x = Tensor.of(floats(1, 2));
        for (Throwable thrown : List.of(new IllegalStateException("mine"), new StackOverflowError("mine too"))) {
            AtomicInteger failuresLeft = new AtomicInteger(2);
            Fused failing = fused(input -> ControlFlow.foriLoop(0, 2, (i, state) -> ControlFlow.cond(i.gt(0), s -> {
                if (failuresLeft.getAndDecrement() > 0) {
                    if (thrown instanceof Error error) {
                        throw error;
                    }
                    throw (RuntimeException) thrown;
                }
                return List.of(s.get(0).neg());
            }, s -> s, state), List.of(input)).get(0));
            for (Runnable use : List.<Runnable>of(() -> failing.call(x), () -> failing.export(file(), x))) {
                Throwable caught = null;
                try {
                    use.run();
                } catch (Throwable e) {
                    caught = e;
                }
                same(caught == thrown, true);
            }
            same(failing.call(x).get(0).toFloatArray(), floats(-1, -2));
        }
    }

    public static void aLambdaMayCatchAFailedCall() {
        Fused careful = fused(x -> {
            try {
                return x.sum(3);
            } catch (InvalidArgumentException e) {
                return x.sum();
            }
        });
        same(careful.call(Tensor.of(floats(1, 2))).get(0).floatValue(), 3f);
    }

    public static void readingAValueIsExplainedInJavasTerms() {
        Fused reading = fused(x -> x.sum().floatValue() > 0 ? x : x.neg());
        int line = new Throwable().getStackTrace()[0].getLineNumber() - 1;
        fails("FusedChecks.java:" + line + ": Java cannot use the value", () -> reading.call(Tensor.of(floats(1))));
        fails("ControlFlow.cond", () -> reading.call(Tensor.of(floats(1))));
    }

    public static void aLoopKeepsTheFormOfItsState() {
        Function<Tensor, Tensor> losing = x -> ControlFlow.foriLoop(0, 2, (i, state) -> state.subList(0, 1), List.of(x, x)).get(0);
        fails("state", () -> losing.apply(Tensor.of(floats(1))));
        fails("state", () -> fused(losing).call(Tensor.of(floats(1))));
        fails("number of turns", () -> ControlFlow.scan(ControlFlow.Step::new, List.of(), List.of(Tensor.of(floats(1)), Tensor.of(floats(1, 2)))));
    }

    public static void anEagerLoopClosesOnlyWhatItMade() {
        Tensor start = Tensor.of(floats(1)), captured = Tensor.of(floats(2));
        List<Tensor> made = new ArrayList<>();
        List<Tensor> last = ControlFlow.foriLoop(0, 3, (i, state) -> {
            made.add(state.get(0).add(1));
            return List.of(made.get(made.size() - 1), captured, state.get(0));
        }, List.of(start, start, start));
        same(made.stream().map(Tensor::isClosed).toList(), List.of(true, false, false));
        same(last.stream().map(Tensor::floatValue).toList(), List.of(4f, 2f, 3f));
        same(start.floatValue(), 1f);
    }

    public static void threadsShareOneTraceAndNoScopeClosesIt() throws InterruptedException {
        AtomicInteger traces = new AtomicInteger(), right = new AtomicInteger();
        Fused shared;
        try (Scope scope = Scope.open()) {
            shared = fused(x -> x.mul(traces.incrementAndGet() + 1));
        }
        List<Thread> threads = IntStream.range(0, 6).mapToObj(i -> new Thread(() -> {
            try (Scope scope = Scope.open()) {
                right.addAndGet(shared.call(Tensor.of(floats(i))).get(0).floatValue() == 2 * i ? 1 : 0);
            }
        })).toList();
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
        same(List.of(traces.get(), right.get()), List.of(1, 6));
        shared.close();
        fails("this Fused was closed", () -> shared.call(Tensor.of(floats(1))));
    }
}
