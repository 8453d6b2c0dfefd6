package org.eagerops;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * Any ONNX op by name, to create once and invoke often. An op never changes: each setter gives a
 * new one. It needs no closing, and threads may share it. {@link Ops} has typed methods.
 *
 * <pre>{@code
 * Op topK = Op.create("TopK").attr("axis", -1);
 * List<Tensor> best = topK.invoke(x, Tensor.of(new long[] {2}, 1));
 * }</pre>
 */
public final class Op {
    private static final int MOST_REMEMBERED = 2048;
    private static final int LONGEST_REMEMBERED_LIST = 16;
    private static final Set<String> WITH_BODIES = Set.of("If", "Loop", "Scan", "SequenceMap");
    // So that an op that is created anew for each call is still made only once in Python.
    private static final Map<Recipe, Callee> REMEMBERED = new ConcurrentHashMap<>();

    private record Recipe(String type, Map<String, Object> options, Map<String, Object> attributes) {
        Callee make() {
            return new Callee(Bridge.call("make_op", type, options, attributes));
        }
    }

    private final Recipe recipe;
    private final boolean mayLoop;
    private volatile Callee made;

    private Op(String type, Map<String, Object> options, Map<String, Object> attributes) {
        recipe = new Recipe(type, options, attributes);
        mayLoop = WITH_BODIES.contains(type);
    }

    /**
     * The op of this name, such as "Softmax". Its name and attributes are checked when it is first invoked.
     *
     * @param type its name in ONNX
     * @return the op
     */
    public static Op create(String type) {
        Require.nonNull(type, "type");
        return new Op(type, Map.of(), Map.of());
    }

    /**
     * With this attribute: a number, boolean, string, {@link DType} or {@link Tensor}, or an array or list of
     * them. A graph is a string in ONNX's text format, or the bytes of its protobuf. A tensor must stay open
     * until the op is first invoked.
     *
     * @param name the name of the attribute
     * @param value its value
     * @return the op
     */
    public Op attr(String name, Object value) {
        Require.nonNull(name, "name");
        Require.nonNull(value, "value");
        return new Op(recipe.type(), recipe.options(), plus(recipe.attributes(), name, snapshot(value)));
    }

    /**
     * From this domain, such as "com.microsoft".
     *
     * @param domain the domain
     * @return the op
     */
    public Op domain(String domain) {
        Require.nonNull(domain, "domain");
        return option("domain", domain);
    }

    /**
     * With the meaning that it has in this opset. The default is the newest.
     *
     * @param version the opset
     * @return the op
     */
    public Op opset(int version) {
        return option("opset", version);
    }

    /**
     * Giving this many outputs. The default is the required ones, and at least one.
     *
     * @param count the number of outputs
     * @return the op
     */
    public Op outputs(int count) {
        return option("outputs", count);
    }

    /**
     * Running on this device. The default is where its inputs are.
     *
     * @param device the device
     * @return the op
     */
    public Op on(Device device) {
        Require.nonNull(device, "device");
        return option("device", device);
    }

    /**
     * Runs the op, and gives its outputs. Null stands for an optional input that is left out.
     *
     * @param inputs the inputs, in the order of the op's schema
     * @return its outputs
     */
    public List<Tensor> invoke(Tensor... inputs) {
        return tensors((Object[]) inputs);
    }

    /**
     * Runs an op whose inputs or outputs are not all tensors. An ONNX sequence is a {@link List}, a map is a
     * {@link Map}, and an empty optional is null. A number or a primitive array may stand for a tensor, and
     * takes the dtype that the op asks for.
     *
     * @param inputs the inputs, in the order of the op's schema
     * @return its outputs
     */
    public List<Object> invokeValues(Object... inputs) {
        Object result = run(Require.nonNull(inputs, "inputs"));
        return result instanceof Object[] several
                ? Collections.unmodifiableList(Arrays.asList(several))
                : Collections.singletonList(result);
    }

    /** The op's name and attributes. */
    @Override
    public String toString() {
        return recipe.type() + (recipe.attributes().isEmpty() ? "" : recipe.attributes());
    }

    List<Tensor> tensors(Object... inputs) {
        List<Object> outputs = invokeValues(inputs);
        for (Object output : outputs) {
            if (!(output instanceof Tensor)) {
                throw new InvalidArgumentException(recipe.type() + " gives more than tensors; use invokeValues");
            }
        }
        return Wire.cast(outputs);
    }

    /** One output comes back bare, and several as an array. */
    <T> T run(Object... inputs) {
        Callee op = made;
        if (op == null) {
            made = op = make(recipe);
        }
        return op.call(inputs, mayLoop);
    }

    private Op option(String name, Object value) {
        return new Op(recipe.type(), plus(recipe.options(), name, value), recipe.attributes());
    }

    private static Callee make(Recipe recipe) {
        if (!recipe.attributes().values().stream().allMatch(Op::isSmall)) {
            return recipe.make();
        }
        Callee known = REMEMBERED.get(recipe);
        if (known == null) {
            if (REMEMBERED.size() >= MOST_REMEMBERED) {
                REMEMBERED.clear();
            }
            REMEMBERED.put(recipe, known = recipe.make());
        }
        return known;
    }

    private static boolean isSmall(Object value) {
        if (value instanceof List<?> items) {
            return items.size() <= LONGEST_REMEMBERED_LIST && items.stream().allMatch(Op::isSmall);
        }
        return !(value instanceof Tensor || value instanceof byte[]);
    }

    /** A copy that compares by value, and that the caller cannot change. */
    private static Object snapshot(Object value) {
        if (value instanceof byte[] bytes) {
            return bytes.clone();
        }
        if (value instanceof Collection<?> items) {
            return new ArrayList<>(items);
        }
        if (value != null && value.getClass().isArray()) {
            return IntStream.range(0, Array.getLength(value)).mapToObj(i -> Array.get(value, i)).toList();
        }
        return value instanceof CharSequence ? value.toString() : value;
    }

    private static Map<String, Object> plus(Map<String, Object> map, String name, Object value) {
        Map<String, Object> copy = new HashMap<>(map);
        copy.put(name, value);
        return copy;
    }
}
