package org.eagerops;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** An ONNX model on a device. Threads may share one. */
public final class Model extends Resource {
    /** Its real size is unknown. This is enough for closing it to take effect at once. */
    static final long NOMINAL_BYTES = 2 << 20;
    private static final int MOST_RUNNERS = 64;

    /**
     * An input or output of a model.
     *
     * @param dtype null for a sequence, a map or an optional
     * @param shape -1 for each length that is not fixed
     * @param dimensionNames the name of each length, or an empty string
     */
    public record Spec(DType dtype, List<Long> shape, List<String> dimensionNames) {}

    private final List<String> allOutputs;
    /** By the names of a run's inputs and outputs. */
    private final Map<List<List<String>>, Callee> runners = new ConcurrentHashMap<>();

    private Model(Handle handle) {
        super(handle, NOMINAL_BYTES);
        allOutputs = List.copyOf(outputs().keySet());
    }

    /**
     * Loads a file onto the device of the current {@link Scope}, or else the CPU.
     *
     * @param file an ONNX file
     * @return the model
     */
    public static Model load(Path file) {
        return load(file, null);
    }

    /**
     * Loads a file onto this device.
     *
     * @param file an ONNX file
     * @param device where to run it, or null for the default
     * @return the model
     */
    public static Model load(Path file, Device device) {
        Require.nonNull(file, "file");
        return new Model(Bridge.call("load", file, device));
    }

    /**
     * Loads a serialized model onto the device of the current {@link Scope}, or else the CPU.
     *
     * @param model the bytes of an ONNX file
     * @return the model
     */
    public static Model load(byte[] model) {
        return load(model, null);
    }

    /**
     * Loads a serialized model onto this device.
     *
     * @param model the bytes of an ONNX file
     * @param device where to run it, or null for the default
     * @return the model
     */
    public static Model load(byte[] model, Device device) {
        Require.nonNull(model, "model");
        return new Model(Bridge.call("load", model, device));
    }

    /**
     * Runs the model, computing only the named outputs if there are any. An input is cast to the dtype that
     * the model declares, unless that would turn floats into integers or overflow.
     *
     * @param inputs the inputs by name
     * @param outputs the names of the outputs to compute, or none for all
     * @return the outputs by name, in order
     * @throws InvalidArgumentException if an input is missing or does not fit the model
     * @throws InterruptedCallException if the model has a loop, and the thread is interrupted
     */
    public Map<String, Tensor> run(Map<String, Tensor> inputs, String... outputs) {
        Map<String, Object> results = runValues(Require.noNulls(inputs, "inputs"), outputs);
        results.forEach((name, value) -> {
            if (!(value instanceof Tensor)) {
                throw new InvalidArgumentException("the output '" + name + "' is not a tensor; use runValues, or name the others");
            }
        });
        return Wire.cast(results);
    }

    /**
     * Like {@link #run}, for a model that has sequences, maps or optionals; see {@link Op#invokeValues}.
     *
     * @param inputs the inputs by name
     * @param outputs the names of the outputs to compute, or none for all
     * @return the outputs by name, in order
     */
    public Map<String, Object> runValues(Map<String, ?> inputs, String... outputs) {
        Require.nonNull(inputs, "inputs");
        Require.noNulls(outputs, "outputs");
        List<String> names = new ArrayList<>(inputs.size());
        List<Object> arguments = new ArrayList<>(List.of(this));
        inputs.forEach((name, value) -> {
            names.add(Require.nonNull(name, "a name in inputs"));
            arguments.add(value);
        });
        List<String> wanted = outputs.length == 0 ? allOutputs : Stream.of(outputs).distinct().toList();
        if (runners.size() > MOST_RUNNERS) {
            runners.clear();
        }
        // Not computeIfAbsent, whose lock would keep a waiting virtual thread on its carrier.
        Callee runner = runners.get(List.of(names, wanted));
        if (runner == null) {
            runners.put(List.of(names, wanted), runner = new Callee(Bridge.call("model_runner", names, wanted)));
        }
        List<Object> values = runner.call(arguments.toArray(), true);
        Map<String, Object> results = new LinkedHashMap<>();
        for (int i = 0; i < wanted.size(); i++) {
            results.put(wanted.get(i), values.get(i));
        }
        return Collections.unmodifiableMap(results);
    }

    /** {@return the inputs by name, in order} */
    public Map<String, Spec> inputs() {
        return specs("inputs");
    }

    /** {@return the outputs by name, in order} */
    public Map<String, Spec> outputs() {
        return specs("outputs");
    }

    /** {@return where it runs} */
    public Device device() {
        return Device.holding(this);
    }

    private Map<String, Spec> specs(String which) {
        Map<String, Spec> specs = new LinkedHashMap<>();
        Bridge.<Map<String, Object[]>>call("attribute", this, which).forEach((name, spec) -> {
            Object[] lengths = (Object[]) spec[1];
            specs.put(name, new Spec(
                    (DType) spec[0],
                    Stream.of(lengths).map(length -> length instanceof Long fixed ? fixed : -1L).toList(),
                    Stream.of(lengths).map(length -> length instanceof String named ? named : "").toList()));
        });
        return Collections.unmodifiableMap(specs);
    }
}
