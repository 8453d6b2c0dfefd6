import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.eagerops.*;

public class InterruptChecks extends Check {
    static final String NEGATING_BODY = "turn (int64 i, bool c, float[1] a) => (bool d, float[1] b) {d = Identity(c) b = Neg(a)}";

    /** Calls that end only when they are interrupted. */
    static Map<String, Runnable> endlessCalls() {
        Tensor one = Tensor.of(floats(1)), zero = Tensor.of(floats(0));
        Function<List<Tensor>, List<Tensor>> untilZero =
                in -> ControlFlow.whileLoop(s -> s.get(0).abs().gt(0), s -> List.of(s.get(0).neg()), in);
        Fused traced = Fused.of(List.of("x"), List.of("y"), untilZero);
        traced.call(zero);
        Model pair = Model.load(model("pair.onnx")), endless = Model.load(model("endless.onnx"));
        Fused overAModel = Fused.of(List.of("x"), List.of("y"), in -> ControlFlow.whileLoop(s -> s.get(0).gt(0),
                s -> List.of(pair.run(Map.of("x", Tensor.ones(DType.FLOAT32, 1, 2).mul(s.get(0)), "k", Tensor.of(longs(1)))).get("twice").min().sign().reshape(1)), in));
        overAModel.call(zero);
        Pipeline counter = Pipeline.load(model("counter"));
        Map<String, Tensor> prompt = Map.of("input_ids", Tensor.of(longs(1), 1, 1));
        Map<String, Object> forever = Map.of("max_new_tokens", 1_000_000, "min_new_tokens", 1_000_000);

        Map<String, Runnable> calls = new LinkedHashMap<>();
        calls.put("an eager loop", () -> untilZero.apply(List.of(one)));
        calls.put("a fused loop", () -> traced.call(one));
        calls.put("a loop that is being traced", () -> Fused.of(List.of("x"), List.of("y"), untilZero).call(one));
        calls.put("a fused loop over a model", () -> overAModel.call(one));
        calls.put("a model's loop", () -> endless.run(Map.of("x", one)));
        calls.put("the op Loop", () -> Op.create("Loop").attr("body", NEGATING_BODY).invoke(null, Tensor.scalar(true), one));
        calls.put("generate", () -> counter.generate(prompt, forever));
        calls.put("stream", () -> counter.stream(prompt, forever).forEach(tokens -> {}));
        Batcher batcher = Batcher.of(counter, 2);
        calls.put("a batcher", () -> batcher.generate(prompt, forever));
        return calls;
    }

    /** Completes with whether the call threw as it should, and left its thread interrupted. */
    static Runnable reporting(Runnable call, CompletableFuture<Boolean> outcome) {
        return () -> {
            try (Scope scope = Scope.open()) {
                call.run();
                outcome.complete(false);
            } catch (InterruptedCallException e) {
                outcome.complete(Thread.currentThread().isInterrupted());
            } catch (Throwable e) {
                outcome.completeExceptionally(e);
            }
        };
    }

    public static void anInterruptEndsALongCall() throws Exception {
        for (Map.Entry<String, Runnable> call : endlessCalls().entrySet()) {
            for (long millisBefore : longs(0, 150)) {
                CompletableFuture<Boolean> outcome = new CompletableFuture<>();
                Thread thread = new Thread(reporting(call.getValue(), outcome));
                thread.start();
                thread.join(millisBefore, 1);
                thread.interrupt();
                same(call.getKey() + outcome.completeOnTimeout(false, 60, TimeUnit.SECONDS).get(), call.getKey() + true);
            }
        }
    }

    /** The call starts with its thread interrupted, and must end for that reason. */
    static void endsAtOnce(Runnable call) {
        Thread.currentThread().interrupt();
        try {
            ExceptionChecks.throwsA(InterruptedCallException.class, call);
        } finally {
            same(Thread.interrupted(), true);
        }
    }

    public static void anInterruptedStreamDoesNotSeemComplete() {
        Pipeline counter = Pipeline.load(model("counter"));
        Map<String, Tensor> prompt = Map.of("input_ids", Tensor.of(longs(1), 1, 1));
        for (TokenStream steps : List.of(counter.stream(prompt, Map.of()), Batcher.of(counter, 1).stream(prompt, Map.of()))) {
            same(steps.iterator().next(), longs(2));
            endsAtOnce(steps.iterator()::hasNext);
            fails("this stream was cut short", steps.iterator()::hasNext);
        }
    }

    public static void anInterruptEndsAModelWhoseFileHasGone() throws Exception {
        Path copy = Files.copy(model("endless.onnx"), FusedChecks.file());
        Model endless = Model.load(copy);
        Files.delete(copy);
        endsAtOnce(() -> endless.run(Map.of("x", Tensor.of(floats(1)))));
    }

    public static void anInterruptEndsTheWaitForAnotherThreadsTrace() {
        CompletableFuture<Void> hasBegun = new CompletableFuture<>(), mayEnd = new CompletableFuture<>();
        Fused slow = FusedChecks.fused(x -> {
            hasBegun.complete(null);
            mayEnd.completeOnTimeout(null, 60, TimeUnit.SECONDS).join();
            return x.neg();
        });
        Tensor one = Tensor.scalar(1f);
        CompletableFuture<Float> first = CompletableFuture.supplyAsync(() -> slow.call(one).get(0).floatValue());
        hasBegun.join();
        endsAtOnce(() -> slow.call(one));
        mayEnd.complete(null);
        same(first.join(), -1f);
    }

    public static void anInterruptedThreadStillRunsOpsAndPlainModels() {
        Thread.currentThread().interrupt();
        try {
            Tensor x = Tensor.of(floats(1, 2), 1, 2).add(1);
            Model pair = Model.load(model("pair.onnx"));
            same(pair.run(Map.of("x", x, "k", Tensor.of(longs(1)))).get("twice").toFloatArray(), floats(4, 6));
        } finally {
            same(Thread.interrupted(), true);
        }
    }
}
