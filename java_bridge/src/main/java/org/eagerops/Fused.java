package org.eagerops;

import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;

/**
 * A lambda over tensors that is traced once, and then runs as one call or exports as one ONNX file.
 *
 * <pre>{@code
 * Fused grow = Fused.of(List.of("x"), List.of("y"), in ->
 *         ControlFlow.whileLoop(s -> s.get(0).sum().lt(100), s -> List.of(s.get(0).mul(2f)), in));
 * List<Tensor> y = grow.call(x);
 * grow.export(Path.of("grow.onnx"), x);
 * }</pre>
 *
 * <p>The lambda may call models and other fused functions. Whatever it captures is a constant of the
 * trace. It cannot read the values of its tensors, so it branches and loops with {@link ControlFlow}.
 * {@link Tensor#length} gives a length that may differ from call to call. The lambda is traced again
 * for inputs of other dtypes, ranks or devices, and when a length that it read with {@link Tensor#shape}
 * changes. What it throws comes out as itself, and the tensors that it makes are closed when it returns.
 *
 * <p>Threads may share one. No {@link Scope} closes it, so it can be kept in a static field.
 */
public final class Fused extends Resource {
    private final List<String> inputNames;
    private final List<String> outputNames;
    private final Function<List<Tensor>, List<Tensor>> body;
    private final Lock tracing = new ReentrantLock();
    private volatile long traces;

    private Fused(List<String> inputNames, List<String> outputNames, Function<List<Tensor>, List<Tensor>> body) {
        super(Bridge.call("make_fused", Conversation.usersLine().getMethodName()), 0);
        this.inputNames = inputNames;
        this.outputNames = outputNames;
        this.body = body;
    }

    /**
     * Makes a fused function. Nothing is traced until it is called or exported.
     *
     * @param inputNames the names of the tensors that it takes, in order
     * @param outputNames the names of the tensors that it gives, in order
     * @param body takes the inputs and gives the outputs
     * @return the function
     * @throws InvalidArgumentException if there is no output, or a name is empty or is used twice
     */
    public static Fused of(List<String> inputNames, List<String> outputNames, Function<List<Tensor>, List<Tensor>> body) {
        List<String> inputs = List.copyOf(Require.noNulls(inputNames, "inputNames"));
        List<String> outputs = List.copyOf(Require.noNulls(outputNames, "outputNames"));
        Require.nonNull(body, "body");
        if (outputs.isEmpty()) {
            throw new InvalidArgumentException("outputNames is empty; a function must give at least one tensor");
        }
        Set<String> taken = new HashSet<>(Set.of(""));
        for (Object name : OpBuilder.joined(outputs.toArray(), inputs.toArray())) {
            if (!taken.add((String) name)) {
                throw new InvalidArgumentException("each input and output needs a name of its own, which \"" + name + "\" is not");
            }
        }
        return Scope.detach(new Fused(inputs, outputs, body));
    }

    /**
     * Runs the function.
     *
     * @param inputs one tensor for each input name
     * @return one tensor for each output name
     * @throws UnsupportedException if the lambda does something that cannot be traced
     * @throws InterruptedCallException if the thread is interrupted during a loop, a model's run or
     *     a wait for another thread's trace
     */
    public List<Tensor> call(Tensor... inputs) {
        return call(List.of(Require.noNulls(inputs, "inputs")));
    }

    /**
     * Runs the function.
     *
     * @param inputs one tensor for each input name
     * @return one tensor for each output name
     * @throws UnsupportedException if the lambda does something that cannot be traced
     * @throws InterruptedCallException if the thread is interrupted during a loop, a model's run or
     *     a wait for another thread's trace
     */
    public List<Tensor> call(List<Tensor> inputs) {
        requireCount(Require.noNulls(inputs, "inputs"), inputNames, "the function takes");
        if (Conversation.isUnderWay()) {
            return apply(List.copyOf(inputs)); // It becomes part of the trace around it.
        }
        Object[] arguments = new Object[inputs.size() + 1];
        arguments[0] = this;
        for (int i = 0; i < inputs.size(); i++) {
            arguments[i + 1] = inputs.get(i);
        }
        List<Tensor> outputs = null;
        while (outputs == null) {
            long seen = traces;
            outputs = Bridge.call("call_fused", arguments);
            if (outputs == null) {
                outputs = traceUnlessChanged(seen, arguments);
            }
        }
        return outputs;
    }

    /**
     * Runs the function as a {@link Model} is run.
     *
     * @param inputs a tensor for each input name
     * @return the outputs by name, in order
     * @throws InvalidArgumentException if the names are not those of the inputs
     */
    public Map<String, Tensor> run(Map<String, Tensor> inputs) {
        if (!Require.noNulls(inputs, "inputs").keySet().equals(Set.copyOf(inputNames))) {
            throw new InvalidArgumentException("the function takes " + inputNames + ", not " + inputs.keySet());
        }
        return named(outputNames, call(inputNames.stream().map(inputs::get).toList()));
    }

    /**
     * Saves the function, with its loops and the models that it calls, as one plain ONNX file.
     *
     * <p>The file's inputs and outputs have the function's names, and their lengths are dynamic. It is
     * run once on the examples, as a check. A warning on stderr says if it then gives other values, or
     * if it is less general than the function. Weights of more than 2 GB go to a second file, whose name
     * ends in {@code .data}.
     *
     * @param file where to save it
     * @param examples one tensor for each input name, of the dtype and rank that the file is to take
     * @throws UnsupportedException if the lambda does something that cannot be traced or exported
     */
    public void export(Path file, Tensor... examples) {
        exportAt(null, file, examples);
    }

    /**
     * Saves the function as {@link #export(Path, Tensor...)} does, for a runtime that needs an older opset.
     *
     * @param file where to save it
     * @param opset the version of ONNX's ops, from 13 on
     * @param examples one tensor for each input name
     * @throws UnsupportedException if that opset cannot express the function
     */
    public void export(Path file, int opset, Tensor... examples) {
        exportAt(opset, file, examples);
    }

    private void exportAt(Integer opset, Path file, Tensor[] examples) {
        Require.nonNull(file, "file");
        List<Tensor> inputs = requireCount(List.of(Require.noNulls(examples, "examples")), inputNames, "the function takes");
        requireOpen();
        Conversation.call("export_lambda", List.of(this::answer), file, opset, named(inputNames, inputs), outputNames);
    }

    /** Gives null if another thread has made a trace meanwhile, which may fit. */
    private List<Tensor> traceUnlessChanged(long seen, Object[] arguments) {
        Interruption.await(tracing::tryLock, tracing::lockInterruptibly);
        try {
            if (traces != seen) {
                return null;
            }
            List<Tensor> outputs = Conversation.call("call_fused", List.of(this::answer), arguments);
            traces++;
            return outputs;
        } finally {
            tracing.unlock();
        }
    }

    private Object answer(Object[] question) {
        return apply(Wire.cast(question[1]));
    }

    private List<Tensor> apply(List<Tensor> inputs) {
        requireOpen();
        return requireCount(Require.noNulls(body.apply(inputs), "the lambda's result"), outputNames, "the lambda must give");
    }

    /** For uses that do not send its handle, which would check that. */
    private void requireOpen() {
        handle();
    }

    private static List<Tensor> requireCount(List<Tensor> tensors, List<String> names, String subject) {
        if (tensors.size() != names.size()) {
            throw new InvalidArgumentException(subject + " a tensor for each of " + names + ", not " + tensors.size());
        }
        return tensors;
    }

    private static Map<String, Tensor> named(List<String> names, List<Tensor> tensors) {
        Map<String, Tensor> byName = new LinkedHashMap<>();
        for (int i = 0; i < names.size(); i++) {
            byName.put(names.get(i), tensors.get(i));
        }
        return Collections.unmodifiableMap(byName);
    }
}
