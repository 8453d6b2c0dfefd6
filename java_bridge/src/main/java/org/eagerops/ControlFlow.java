package org.eagerops;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Branches and loops that a {@link Fused} function can trace. Outside one they are plain Java.
 *
 * <p>A loop's state keeps its number of tensors, their dtypes and their ranks. Their lengths may change,
 * as a cache's do. The lambdas may capture tensors and models. In a trace each lambda is called to record
 * it, and not once for each turn, so it should have no other effect. Each call of a lambda has a
 * {@link Scope} of its own: the tensors that it makes and does not return are closed.
 */
public final class ControlFlow {
    /**
     * What one turn of {@link #scan} gives, and what the whole of it gives.
     *
     * @param state the state after the turn, or after the last one
     * @param outputs the turn's outputs, or those of all turns, each stacked along a new first axis
     */
    public record Step(List<Tensor> state, List<Tensor> outputs) {
        /**
         * Copies the two lists.
         *
         * @param state the state
         * @param outputs the outputs
         */
        public Step {
            state = List.copyOf(Require.noNulls(state, "state"));
            outputs = List.copyOf(Require.noNulls(outputs, "outputs"));
        }
    }

    /** Gives the next state, or null to end the loop. */
    private interface Turn {
        List<Tensor> apply(long number, List<Tensor> state);
    }

    private ControlFlow() {}

    /**
     * Computes {@code predicate ? ifTrue.apply(operands) : ifFalse.apply(operands)}. Only the branch that
     * is chosen runs. Both must give as many tensors, of the same dtypes and ranks.
     *
     * @param predicate a tensor of one element, which is true unless it is zero
     * @param ifTrue the first branch
     * @param ifFalse the second branch
     * @param operands what the branch is given
     * @return what the chosen branch gives
     */
    public static List<Tensor> cond(
            Tensor predicate,
            Function<List<Tensor>, List<Tensor>> ifTrue,
            Function<List<Tensor>, List<Tensor>> ifFalse,
            List<Tensor> operands) {
        Require.nonNull(predicate, "predicate");
        Function<List<Tensor>, List<Tensor>> first = checked(ifTrue, "ifTrue"), second = checked(ifFalse, "ifFalse");
        List<Tensor> given = List.copyOf(Require.noNulls(operands, "operands"));
        if (isTracing(given, predicate)) {
            return Conversation.call("trace_cond", List.of(lambda(first), lambda(second)), predicate, given);
        }
        try (Scope branch = Scope.open()) {
            return branch.keep((isTrue(predicate) ? first : second).apply(given));
        }
    }

    /**
     * Computes {@code while (condition.apply(state)) state = body.apply(state);}.
     *
     * @param condition gives a tensor of one element, which is true unless it is zero
     * @param body gives the next state
     * @param state the first state
     * @return the last state
     * @throws InterruptedCallException if the thread is interrupted
     */
    public static List<Tensor> whileLoop(
            Function<List<Tensor>, Tensor> condition, Function<List<Tensor>, List<Tensor>> body, List<Tensor> state) {
        Function<List<Tensor>, Tensor> goesOn =
                Require.nonNull(condition, "condition").andThen(truth -> Require.nonNull(truth, "the result of condition"));
        Function<List<Tensor>, List<Tensor>> next = checked(body, "body");
        List<Tensor> first = List.copyOf(Require.noNulls(state, "state"));
        if (isTracing(first)) {
            return Conversation.call("trace_while", List.of(lambda(goesOn), lambda(next)), first);
        }
        return repeat(first, (number, now) -> isTrue(goesOn.apply(now)) ? next.apply(now) : null);
    }

    /**
     * Computes {@code for (i = lower; i < upper; i++) state = body.apply(i, state);}.
     *
     * @param lower the first value of {@code i}
     * @param upper the value that {@code i} stops before
     * @param body takes {@code i}, as an int64 tensor with no axes, and gives the next state
     * @param state the first state
     * @return the last state
     * @throws InterruptedCallException if the thread is interrupted
     */
    public static List<Tensor> foriLoop(long lower, long upper, BiFunction<Tensor, List<Tensor>, List<Tensor>> body, List<Tensor> state) {
        return countedLoop(lower, upper, body, state);
    }

    /**
     * Computes {@code for (i = lower; i < upper; i++) state = body.apply(i, state);}.
     *
     * @param lower the first value of {@code i}
     * @param upper an integer tensor with no axes, such as a {@link Tensor#length}
     * @param body takes {@code i}, as an int64 tensor with no axes, and gives the next state
     * @param state the first state
     * @return the last state
     * @throws InterruptedCallException if the thread is interrupted
     */
    public static List<Tensor> foriLoop(long lower, Tensor upper, BiFunction<Tensor, List<Tensor>, List<Tensor>> body, List<Tensor> state) {
        return countedLoop(lower, upper, body, state);
    }

    /**
     * Computes {@code for (i = lower; i < upper; i++) state = body.apply(i, state);}.
     *
     * @param lower an integer tensor with no axes
     * @param upper an integer tensor with no axes
     * @param body takes {@code i}, as an int64 tensor with no axes, and gives the next state
     * @param state the first state
     * @return the last state
     * @throws InterruptedCallException if the thread is interrupted
     */
    public static List<Tensor> foriLoop(Tensor lower, Tensor upper, BiFunction<Tensor, List<Tensor>, List<Tensor>> body, List<Tensor> state) {
        return countedLoop(lower, upper, body, state);
    }

    /**
     * Loops over the rows of some tensors, carrying a state and stacking what each turn gives.
     *
     * <pre>{@code
     * Tensor runningSums = ControlFlow.scan((state, row) -> {
     *     List<Tensor> sum = List.of(state.get(0).add(row.get(0)));
     *     return new ControlFlow.Step(sum, sum);
     * }, List.of(Tensor.scalar(0f)), List.of(x)).outputs().get(0);
     * }</pre>
     *
     * @param body takes the state and one row of each of {@code inputs}
     * @param state the first state
     * @param inputs at least one tensor, all with a first axis of the same length
     * @return the last state, and the stacked outputs
     * @throws InterruptedCallException if the thread is interrupted
     */
    public static Step scan(BiFunction<List<Tensor>, List<Tensor>, Step> body, List<Tensor> state, List<Tensor> inputs) {
        BiFunction<List<Tensor>, List<Tensor>, Step> step =
                Require.nonNull(body, "body").andThen(result -> Require.nonNull(result, "the result of body"));
        List<Tensor> first = List.copyOf(Require.noNulls(state, "state"));
        Require.noNulls(inputs, "inputs");
        if (!isTracing(first, inputs.toArray()) && haveTheSameRows(inputs)) {
            return scanInJava(step, first, inputs);
        }
        // Python also works out the shapes when there are no rows, and explains inputs that do not fit.
        Conversation.Lambda turn = question -> {
            Step result = step.apply(Wire.cast(question[1]), Wire.cast(question[2]));
            return new Object[] {result.state(), result.outputs()};
        };
        Object[] result = Conversation.call("trace_scan", List.of(turn), first, inputs);
        return new Step(Wire.cast(result[0]), Wire.cast(result[1]));
    }

    private static List<Tensor> countedLoop(Object lower, Object upper, BiFunction<Tensor, List<Tensor>, List<Tensor>> body, List<Tensor> state) {
        Require.nonNull(lower, "lower");
        Require.nonNull(upper, "upper");
        BiFunction<Tensor, List<Tensor>, List<Tensor>> next =
                Require.nonNull(body, "body").andThen(result -> List.copyOf(Require.noNulls(result, "the result of body")));
        List<Tensor> first = List.copyOf(Require.noNulls(state, "state"));
        if (isTracing(first, lower, upper)) {
            Conversation.Lambda turn = question -> next.apply((Tensor) question[1], Wire.cast(question[2]));
            return Conversation.call("trace_fori", List.of(turn), lower, upper, first);
        }
        long start = lower instanceof Tensor bound ? bound.longValue() : (Long) lower;
        long stop = upper instanceof Tensor bound ? bound.longValue() : (Long) upper;
        return repeat(first, (number, now) -> start + number < stop ? next.apply(Tensor.scalar(start + number), now) : null);
    }

    private static Step scanInJava(BiFunction<List<Tensor>, List<Tensor>, Step> body, List<Tensor> state, List<Tensor> inputs) {
        long count = inputs.get(0).shape(0);
        List<List<Tensor>> rows = new ArrayList<>();
        try (Scope whole = Scope.open()) {
            List<Tensor> last = repeat(state, (number, now) -> {
                if (number == count) {
                    return null;
                }
                Step step = body.apply(now, inputs.stream().map(input -> input.get(number)).toList());
                // New tensors, since an output may also be in the state, which the loop closes.
                List<Tensor> row = step.outputs().stream().map(output -> output.expandDims(0)).toList();
                row.forEach(output -> output.passTo(whole));
                rows.add(row);
                requireAsMany(rows.get(0), row, "outputs");
                return step.state();
            });
            List<Tensor> stacked = IntStream.range(0, rows.get(0).size())
                    .mapToObj(at -> Tensor.concat(rows.stream().map(row -> row.get(at)).toList(), 0))
                    .toList();
            return new Step(whole.keep(last), whole.keep(stacked));
        }
    }

    private static List<Tensor> repeat(List<Tensor> state, Turn turn) {
        try (Scope loop = Scope.open()) {
            for (long number = 0; ; number++) {
                Interruption.check();
                try (Scope step = Scope.open()) {
                    List<Tensor> next = turn.apply(number, state);
                    if (next == null) {
                        return loop.keep(state);
                    }
                    requireAsMany(state, step.keep(next), "state");
                    for (Tensor earlier : state) {
                        if (earlier.scope == loop && !next.contains(earlier)) {
                            earlier.release();
                        }
                    }
                    state = next;
                }
            }
        }
    }

    /** A lambda may hand its tensors to other threads, as a parallel stream does. */
    private static boolean isTracing(List<Tensor> state, Object... others) {
        return Conversation.isUnderWay()
                || Stream.concat(state.stream(), Stream.of(others)).anyMatch(value -> value instanceof Tensor tensor && tensor.isTraced());
    }

    private static boolean haveTheSameRows(List<Tensor> inputs) {
        return !inputs.isEmpty()
                && inputs.stream().allMatch(input -> input.ndim() > 0 && input.shape(0) > 0 && input.shape(0) == inputs.get(0).shape(0));
    }

    private static void requireAsMany(List<Tensor> before, List<Tensor> after, String what) {
        if (before.size() != after.size()) {
            throw new InvalidArgumentException("a loop's " + what + " must keep " + before.size() + " tensors, but a turn gives " + after.size());
        }
    }

    private static boolean isTrue(Tensor predicate) {
        return Bridge.call("truth", predicate);
    }

    private static Function<List<Tensor>, List<Tensor>> checked(Function<List<Tensor>, List<Tensor>> function, String name) {
        String result = "the result of " + name;
        return Require.nonNull(function, name).andThen(tensors -> List.copyOf(Require.noNulls(tensors, result)));
    }

    private static Conversation.Lambda lambda(Function<List<Tensor>, ?> function) {
        return question -> function.apply(Wire.cast(question[1]));
    }
}
