package org.eagerops;

import static org.eagerops.Require.noNulls;
import static org.eagerops.Require.nonNull;

import java.util.List;

/** The methods of {@link Tensor} that work along axes. A negative axis counts from the last. */
abstract class AlongAxes extends Elementwise {
    AlongAxes(Handle handle, long bytes) {
        super(handle, bytes);
    }

    /**
     * {@return the sum over these axes, or over all if there are none}
     *
     * @param axes the axes
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor sum(int... axes) {
        return Bridge.call("sum", this, allIfNone(axes));
    }

    /**
     * {@return the sum over an axis, which may stay with length one}
     *
     * @param axis the axis
     * @param keepDims whether the axis stays, with length one
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor sum(int axis, boolean keepDims) {
        return Bridge.call("sum:keepdims", this, axis, keepDims);
    }

    /**
     * {@return the product over these axes, or over all if there are none}
     *
     * @param axes the axes
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor prod(int... axes) {
        return Bridge.call("prod", this, allIfNone(axes));
    }

    /**
     * {@return the product over an axis, which may stay with length one}
     *
     * @param axis the axis
     * @param keepDims whether the axis stays, with length one
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor prod(int axis, boolean keepDims) {
        return Bridge.call("prod:keepdims", this, axis, keepDims);
    }

    /**
     * {@return the mean over these axes, or over all if there are none}
     *
     * @param axes the axes
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor mean(int... axes) {
        return Bridge.call("mean", this, allIfNone(axes));
    }

    /**
     * {@return the mean over an axis, which may stay with length one}
     *
     * @param axis the axis
     * @param keepDims whether the axis stays, with length one
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor mean(int axis, boolean keepDims) {
        return Bridge.call("mean:keepdims", this, axis, keepDims);
    }

    /**
     * {@return the population's standard deviation over these axes, or over all if there are none}
     *
     * @param axes the axes
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor std(int... axes) {
        return Bridge.call("std", this, allIfNone(axes));
    }

    /**
     * {@return the population's standard deviation over an axis, which may stay with length one}
     *
     * @param axis the axis
     * @param keepDims whether the axis stays, with length one
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor std(int axis, boolean keepDims) {
        return Bridge.call("std:keepdims", this, axis, keepDims);
    }

    /**
     * {@return the population's variance over these axes, or over all if there are none}
     *
     * @param axes the axes
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor variance(int... axes) {
        return Bridge.call("var", this, allIfNone(axes));
    }

    /**
     * {@return the population's variance over an axis, which may stay with length one}
     *
     * @param axis the axis
     * @param keepDims whether the axis stays, with length one
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor variance(int axis, boolean keepDims) {
        return Bridge.call("var:keepdims", this, axis, keepDims);
    }

    /**
     * {@return the greatest element over these axes, or over all if there are none}
     *
     * @param axes the axes
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor max(int... axes) {
        return Bridge.call("max", this, allIfNone(axes));
    }

    /**
     * {@return the greatest element over an axis, which may stay with length one}
     *
     * @param axis the axis
     * @param keepDims whether the axis stays, with length one
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor max(int axis, boolean keepDims) {
        return Bridge.call("max:keepdims", this, axis, keepDims);
    }

    /**
     * {@return the least element over these axes, or over all if there are none}
     *
     * @param axes the axes
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor min(int... axes) {
        return Bridge.call("min", this, allIfNone(axes));
    }

    /**
     * {@return the least element over an axis, which may stay with length one}
     *
     * @param axis the axis
     * @param keepDims whether the axis stays, with length one
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor min(int axis, boolean keepDims) {
        return Bridge.call("min:keepdims", this, axis, keepDims);
    }

    /**
     * {@return whether every element is true over these axes, or over all if there are none}
     *
     * @param axes the axes
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor all(int... axes) {
        return Bridge.call("all", this, allIfNone(axes));
    }

    /**
     * {@return whether every element is true over an axis, which may stay with length one}
     *
     * @param axis the axis
     * @param keepDims whether the axis stays, with length one
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor all(int axis, boolean keepDims) {
        return Bridge.call("all:keepdims", this, axis, keepDims);
    }

    /**
     * {@return whether any element is true over these axes, or over all if there are none}
     *
     * @param axes the axes
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor any(int... axes) {
        return Bridge.call("any", this, allIfNone(axes));
    }

    /**
     * {@return whether any element is true over an axis, which may stay with length one}
     *
     * @param axis the axis
     * @param keepDims whether the axis stays, with length one
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor any(int axis, boolean keepDims) {
        return Bridge.call("any:keepdims", this, axis, keepDims);
    }

    /**
     * {@return {@code log(sum(exp(this)))} over these axes, or over all if there are none}
     *
     * @param axes the axes
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor logSumExp(int... axes) {
        return Bridge.call("logsumexp", this, allIfNone(axes));
    }

    /**
     * {@return {@code log(sum(exp(this)))} over an axis, which may stay with length one}
     *
     * @param axis the axis
     * @param keepDims whether the axis stays, with length one
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor logSumExp(int axis, boolean keepDims) {
        return Bridge.call("logsumexp:keepdims", this, axis, keepDims);
    }

    /**
     * {@return the position of the first greatest element along an axis}
     *
     * @param axis the axis
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor argmax(int axis) {
        return Bridge.call("argmax", this, axis);
    }

    /**
     * {@return the position of the first greatest element along an axis, which may stay with length one}
     *
     * @param axis the axis
     * @param keepDims whether the axis stays, with length one
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor argmax(int axis, boolean keepDims) {
        return Bridge.call("argmax:keepdims", this, axis, keepDims);
    }

    /**
     * {@return the position of the first least element along an axis}
     *
     * @param axis the axis
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor argmin(int axis) {
        return Bridge.call("argmin", this, axis);
    }

    /**
     * {@return the position of the first least element along an axis, which may stay with length one}
     *
     * @param axis the axis
     * @param keepDims whether the axis stays, with length one
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor argmin(int axis, boolean keepDims) {
        return Bridge.call("argmin:keepdims", this, axis, keepDims);
    }

    /**
     * {@return the running sum along an axis}
     *
     * @param axis the axis
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor cumsum(int axis) {
        return Bridge.call("cumsum", this, axis);
    }

    /**
     * {@return probabilities along an axis}
     *
     * @param axis the axis
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor softmax(int axis) {
        return Bridge.call("softmax", this, axis);
    }

    /**
     * {@return log-probabilities along an axis}
     *
     * @param axis the axis
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor logSoftmax(int axis) {
        return Bridge.call("log_softmax", this, axis);
    }

    /**
     * {@return the Euclidean length along an axis}
     *
     * @param axis the axis
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor norm(int axis) {
        return Bridge.call("norm:axis", this, axis);
    }

    /**
     * {@return this tensor scaled to a Euclidean length of one along an axis}
     *
     * @param axis the axis
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor normalize(int axis) {
        return Bridge.call("normalize:axis", this, axis);
    }

    /**
     * {@return the matrix product, over any leading axes}
     *
     * @param other the right factor
     * @throws InvalidArgumentException if the shapes do not fit
     */
    public Tensor matmul(Tensor other) {
        return Bridge.call("matmul", this, nonNull(other, "other"));
    }

    /**
     * {@return this tensor in ascending order along an axis}
     *
     * @param axis the axis
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor sort(int axis) {
        return Bridge.call("sort", this, axis);
    }

    /**
     * {@return the positions that sort an axis, with ties in their first order}
     *
     * @param axis the axis
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor argsort(int axis) {
        return Bridge.call("argsort", this, axis);
    }

    /**
     * {@return the same elements in this shape, of which one length may be -1}
     *
     * @param shape the length of each axis
     * @throws InvalidArgumentException if the shape has another number of elements
     */
    public Tensor reshape(long... shape) {
        return Bridge.call("reshape", this, nonNull(shape, "shape"));
    }

    /**
     * {@return the same elements in a shape whose lengths may be those of a trace, as from {@link Tensor#length}}
     *
     * @param shape the length of each axis, each an integer with no axes
     * @throws InvalidArgumentException if the shape has another number of elements
     */
    public Tensor reshape(List<Tensor> shape) {
        return Bridge.call("reshape", this, noNulls(shape, "shape"));
    }

    /** {@return the same elements along one axis} */
    public Tensor flatten() {
        return Bridge.call("ravel", this);
    }

    /**
     * {@return this tensor with its axes in this order, or reversed if there is none}
     *
     * @param axes the axes
     * @throws InvalidArgumentException if that is not an order of its axes
     */
    public Tensor transpose(int... axes) {
        return Bridge.call("transpose", this, allIfNone(axes));
    }

    /**
     * {@return this tensor with two axes exchanged}
     *
     * @param axis the axis
     * @param other the other axis
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor swapAxes(int axis, int other) {
        return Bridge.call("swapaxes", this, axis, other);
    }

    /**
     * {@return this tensor with a new axis of length one}
     *
     * @param axis its position in the result
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor expandDims(int axis) {
        return Bridge.call("expand_dims", this, axis);
    }

    /**
     * {@return this tensor without these axes of length one, or without all such if there are none}
     *
     * @param axes the axes
     * @throws InvalidArgumentException if such an axis is missing or longer
     */
    public Tensor squeeze(int... axes) {
        return Bridge.call("squeeze", this, allIfNone(axes));
    }

    /**
     * {@return this tensor stretched to this shape}
     *
     * @param shape the length of each axis
     * @throws InvalidArgumentException if it cannot be stretched so
     */
    public Tensor broadcastTo(long... shape) {
        return Bridge.call("broadcast_to", this, nonNull(shape, "shape"));
    }

    /**
     * {@return this tensor stretched to a shape whose lengths may be those of a trace}
     *
     * @param shape the length of each axis, each an integer with no axes
     * @throws InvalidArgumentException if it cannot be stretched so
     */
    public Tensor broadcastTo(List<Tensor> shape) {
        return Bridge.call("broadcast_to", this, noNulls(shape, "shape"));
    }

    /**
     * {@return this tensor reversed along these axes, or along all if there are none}
     *
     * @param axes the axes
     * @throws InvalidArgumentException if there is no such axis
     */
    public Tensor flip(int... axes) {
        return Bridge.call("flip", this, allIfNone(axes));
    }

    /**
     * {@return the whole, repeated this many times along each axis}
     *
     * @param repetitions a count for each axis
     * @throws InvalidArgumentException if a count is negative
     */
    public Tensor tile(long... repetitions) {
        return Bridge.call("tile", this, nonNull(repetitions, "repetitions"));
    }

    /**
     * {@return the whole, repeated by counts that may be lengths of a trace}
     *
     * @param repetitions a count for each axis, each an integer with no axes
     * @throws InvalidArgumentException if a count is negative
     */
    public Tensor tile(List<Tensor> repetitions) {
        return Bridge.call("tile", this, noNulls(repetitions, "repetitions"));
    }

    /**
     * {@return this tensor with each element repeated along an axis}
     *
     * @param repeats how many times
     * @param axis the axis
     * @throws InvalidArgumentException if there is no such axis, or a count is negative
     */
    public Tensor repeat(long repeats, int axis) {
        return Bridge.call("repeat", this, repeats, axis);
    }

    /**
     * {@return this tensor with each element repeated along an axis, by one count for all or a count for each position}
     *
     * @param repeats how many times
     * @param axis the axis
     * @throws InvalidArgumentException if there is no such axis, or a count is negative
     */
    public Tensor repeat(Tensor repeats, int axis) {
        return Bridge.call("repeat", this, nonNull(repeats, "repeats"), axis);
    }

    /**
     * {@return this tensor and then another, along an axis}
     *
     * @param other the tensor that comes second
     * @param axis the axis
     * @throws InvalidArgumentException if the shapes differ along another axis
     */
    public Tensor concat(Tensor other, int axis) {
        return Bridge.call("concat", new Object[] {this, nonNull(other, "other")}, axis);
    }

    /**
     * {@return the slices at these positions of an axis}
     *
     * @param positions the positions, as integers
     * @param axis the axis
     * @throws InvalidArgumentException if an axis or a position is out of bounds
     */
    public Tensor take(Tensor positions, int axis) {
        return Bridge.call("take", this, nonNull(positions, "positions"), axis);
    }

    /**
     * {@return one element for each position, as {@link #argsort} and {@link #topK(long)} give them}
     *
     * @param positions the positions, as integers
     * @param axis the axis
     * @throws InvalidArgumentException if an axis or a position is out of bounds
     */
    public Tensor takeAlongAxis(Tensor positions, int axis) {
        return Bridge.call("take_along_axis", this, nonNull(positions, "positions"), axis);
    }

    /**
     * {@return the selection {@code this[key]}}
     *
     * @param key the selection
     * @throws InvalidArgumentException if the key is malformed or out of bounds
     */
    public Tensor get(Index... key) {
        return Bridge.call("index", this, noNulls(key, "key"));
    }

    /**
     * {@return the selection that NumPy writes as this key, such as {@code ":, -1"} or {@code "..., 1:5:2, None"}}
     *
     * @param key the selection
     * @throws InvalidArgumentException if the key is malformed or out of bounds
     */
    public Tensor get(String key) {
        return get(Index.parse(nonNull(key, "key")));
    }

    /**
     * {@return the slice at this position of the first axis}
     *
     * @param position the position, which counts from the end if it is negative
     * @throws InvalidArgumentException if the position is out of bounds
     */
    public Tensor get(long position) {
        return Bridge.call("index", this, position);
    }

    /**
     * {@return a copy after {@code copy[key] = value}}
     *
     * @param value the value, which is broadcast to the selection
     * @param key the selection
     * @throws InvalidArgumentException if the key is malformed or out of bounds, or the value does not fit it
     */
    public Tensor with(Tensor value, Index... key) {
        return Bridge.call("assigned", this, noNulls(key, "key"), nonNull(value, "value"));
    }

    /**
     * {@return a copy after {@code copy[key] = value}, with a key as for {@link #get(String)}}
     *
     * @param value the value, which is broadcast to the selection
     * @param key the selection
     * @throws InvalidArgumentException if the key is malformed or out of bounds, or the value does not fit it
     */
    public Tensor with(Tensor value, String key) {
        return with(value, Index.parse(nonNull(key, "key")));
    }

    /**
     * {@return a copy after {@code copy[key] = value}}
     *
     * @param value the value, which is broadcast to the selection
     * @param key the selection
     * @throws InvalidArgumentException if the key is malformed or out of bounds, or the value does not fit it
     */
    public Tensor with(long value, Index... key) {
        return Bridge.call("assigned", this, noNulls(key, "key"), value);
    }

    /**
     * {@return a copy after {@code copy[key] = value}, with a key as for {@link #get(String)}}
     *
     * @param value the value, which is broadcast to the selection
     * @param key the selection
     * @throws InvalidArgumentException if the key is malformed or out of bounds, or the value does not fit it
     */
    public Tensor with(long value, String key) {
        return with(value, Index.parse(nonNull(key, "key")));
    }

    /**
     * {@return a copy after {@code copy[key] = value}}
     *
     * @param value the value, which is broadcast to the selection
     * @param key the selection
     * @throws InvalidArgumentException if the key is malformed or out of bounds, or the value does not fit it
     */
    public Tensor with(double value, Index... key) {
        return Bridge.call("assigned", this, noNulls(key, "key"), value);
    }

    /**
     * {@return a copy after {@code copy[key] = value}, with a key as for {@link #get(String)}}
     *
     * @param value the value, which is broadcast to the selection
     * @param key the selection
     * @throws InvalidArgumentException if the key is malformed or out of bounds, or the value does not fit it
     */
    public Tensor with(double value, String key) {
        return with(value, Index.parse(nonNull(key, "key")));
    }

    /**
     * {@return the {@code k} greatest elements along the last axis, the greatest first}
     *
     * @param k how many to take
     * @throws InvalidArgumentException if the axis has fewer elements
     */
    public Tensor.TopK topK(long k) {
        return topK(k, -1);
    }

    /**
     * {@return the {@code k} greatest elements along an axis, the greatest first}
     *
     * @param k how many to take
     * @param axis the axis
     * @throws InvalidArgumentException if the axis has fewer elements
     */
    public Tensor.TopK topK(long k, int axis) {
        return Results.topK(Bridge.call("topk", this, k, axis));
    }

    /**
     * {@return the {@code k} greatest elements along the last axis, where {@code k} may be computed in a trace}
     *
     * @param k how many to take, as an integer with no axes
     * @throws InvalidArgumentException if the axis has fewer elements
     */
    public Tensor.TopK topK(Tensor k) {
        return topK(k, -1);
    }

    /**
     * {@return the {@code k} greatest elements along an axis, where {@code k} may be computed in a trace}
     *
     * @param k how many to take, as an integer with no axes
     * @param axis the axis
     * @throws InvalidArgumentException if the axis has fewer elements
     */
    public Tensor.TopK topK(Tensor k, int axis) {
        return Results.topK(Bridge.call("topk", this, nonNull(k, "k"), axis));
    }

    /**
     * {@return equal parts along an axis}
     *
     * @param parts the number of parts
     * @param axis the axis
     * @throws InvalidArgumentException if the number of parts does not divide the length
     */
    public List<Tensor> split(int parts, int axis) {
        return Bridge.call("split", this, parts, axis);
    }

    /** {@return for each axis, the positions of the elements that are not zero} */
    public List<Tensor> nonzero() {
        return Results.tensors(Bridge.call("nonzero", this));
    }

    private static int[] allIfNone(int[] axes) {
        return nonNull(axes, "axes").length == 0 ? null : axes;
    }
}
