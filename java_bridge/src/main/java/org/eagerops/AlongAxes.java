package org.eagerops;

import java.util.List;
import java.util.stream.Stream;

/** The methods of {@link Tensor} that work along axes. A negative axis counts from the last. */
abstract class AlongAxes extends Elementwise {
    AlongAxes(Handle handle, long bytes) {
        super(handle, bytes);
    }

    /** The sum over these axes, or over all if there are none. */
    public Tensor sum(int... axes) {
        return Bridge.call("sum", this, allIfNone(axes));
    }

    /** The sum over an axis, which may stay with length one. */
    public Tensor sum(int axis, boolean keepDims) {
        return Bridge.call("sum:keepdims", this, axis, keepDims);
    }

    /** The product over these axes, or over all if there are none. */
    public Tensor prod(int... axes) {
        return Bridge.call("prod", this, allIfNone(axes));
    }

    /** The product over an axis, which may stay with length one. */
    public Tensor prod(int axis, boolean keepDims) {
        return Bridge.call("prod:keepdims", this, axis, keepDims);
    }

    /** The mean over these axes, or over all if there are none. */
    public Tensor mean(int... axes) {
        return Bridge.call("mean", this, allIfNone(axes));
    }

    /** The mean over an axis, which may stay with length one. */
    public Tensor mean(int axis, boolean keepDims) {
        return Bridge.call("mean:keepdims", this, axis, keepDims);
    }

    /** The population's standard deviation over these axes, or over all if there are none. */
    public Tensor std(int... axes) {
        return Bridge.call("std", this, allIfNone(axes));
    }

    /** The population's standard deviation over an axis, which may stay with length one. */
    public Tensor std(int axis, boolean keepDims) {
        return Bridge.call("std:keepdims", this, axis, keepDims);
    }

    /** The population's variance over these axes, or over all if there are none. */
    public Tensor variance(int... axes) {
        return Bridge.call("var", this, allIfNone(axes));
    }

    /** The population's variance over an axis, which may stay with length one. */
    public Tensor variance(int axis, boolean keepDims) {
        return Bridge.call("var:keepdims", this, axis, keepDims);
    }

    /** The greatest element over these axes, or over all if there are none. */
    public Tensor max(int... axes) {
        return Bridge.call("max", this, allIfNone(axes));
    }

    /** The greatest element over an axis, which may stay with length one. */
    public Tensor max(int axis, boolean keepDims) {
        return Bridge.call("max:keepdims", this, axis, keepDims);
    }

    /** The least element over these axes, or over all if there are none. */
    public Tensor min(int... axes) {
        return Bridge.call("min", this, allIfNone(axes));
    }

    /** The least element over an axis, which may stay with length one. */
    public Tensor min(int axis, boolean keepDims) {
        return Bridge.call("min:keepdims", this, axis, keepDims);
    }

    /** Whether every element is true over these axes, or over all if there are none. */
    public Tensor all(int... axes) {
        return Bridge.call("all", this, allIfNone(axes));
    }

    /** Whether every element is true over an axis, which may stay with length one. */
    public Tensor all(int axis, boolean keepDims) {
        return Bridge.call("all:keepdims", this, axis, keepDims);
    }

    /** Whether any element is true over these axes, or over all if there are none. */
    public Tensor any(int... axes) {
        return Bridge.call("any", this, allIfNone(axes));
    }

    /** Whether any element is true over an axis, which may stay with length one. */
    public Tensor any(int axis, boolean keepDims) {
        return Bridge.call("any:keepdims", this, axis, keepDims);
    }

    /** {@code log(sum(exp(this)))} over these axes, or over all if there are none. */
    public Tensor logSumExp(int... axes) {
        return Bridge.call("logsumexp", this, allIfNone(axes));
    }

    /** {@code log(sum(exp(this)))} over an axis, which may stay with length one. */
    public Tensor logSumExp(int axis, boolean keepDims) {
        return Bridge.call("logsumexp:keepdims", this, axis, keepDims);
    }

    /** The position of the first greatest element along an axis. */
    public Tensor argmax(int axis) {
        return Bridge.call("argmax", this, axis);
    }

    /** The position of the first greatest element along an axis, which may stay with length one. */
    public Tensor argmax(int axis, boolean keepDims) {
        return Bridge.call("argmax:keepdims", this, axis, keepDims);
    }

    /** The position of the first least element along an axis. */
    public Tensor argmin(int axis) {
        return Bridge.call("argmin", this, axis);
    }

    /** The position of the first least element along an axis, which may stay with length one. */
    public Tensor argmin(int axis, boolean keepDims) {
        return Bridge.call("argmin:keepdims", this, axis, keepDims);
    }

    /** The running sum along an axis. */
    public Tensor cumsum(int axis) {
        return Bridge.call("cumsum", this, axis);
    }

    /** Probabilities along an axis. */
    public Tensor softmax(int axis) {
        return Bridge.call("softmax", this, axis);
    }

    /** Log-probabilities along an axis. */
    public Tensor logSoftmax(int axis) {
        return Bridge.call("log_softmax", this, axis);
    }

    /** The Euclidean length along an axis. */
    public Tensor norm(int axis) {
        return Bridge.call("norm:axis", this, axis);
    }

    /** Scaled to a Euclidean length of one along an axis. */
    public Tensor normalize(int axis) {
        return Bridge.call("normalize:axis", this, axis);
    }

    /** The matrix product, over any leading axes. */
    public Tensor matmul(Tensor other) {
        return Bridge.call("matmul", this, other);
    }

    /** In ascending order along an axis. */
    public Tensor sort(int axis) {
        return Bridge.call("sort", this, axis);
    }

    /** The positions that sort an axis, with ties in their first order. */
    public Tensor argsort(int axis) {
        return Bridge.call("argsort", this, axis);
    }

    /** The same elements in this shape. One length may be -1. */
    public Tensor reshape(long... shape) {
        return Bridge.call("reshape", this, shape);
    }

    /** The same elements along one axis. */
    public Tensor flatten() {
        return Bridge.call("ravel", this);
    }

    /** With its axes in this order, or reversed if there is none. */
    public Tensor transpose(int... axes) {
        return Bridge.call("transpose", this, allIfNone(axes));
    }

    /** With two axes exchanged. */
    public Tensor swapAxes(int axis, int other) {
        return Bridge.call("swapaxes", this, axis, other);
    }

    /** With a new axis of length one. */
    public Tensor expandDims(int axis) {
        return Bridge.call("expand_dims", this, axis);
    }

    /** Without these axes of length one, or without all such if there are none. */
    public Tensor squeeze(int... axes) {
        return Bridge.call("squeeze", this, allIfNone(axes));
    }

    /** Stretched to this shape. */
    public Tensor broadcastTo(long... shape) {
        return Bridge.call("broadcast_to", this, shape);
    }

    /** Reversed along these axes, or along all if there are none. */
    public Tensor flip(int... axes) {
        return Bridge.call("flip", this, allIfNone(axes));
    }

    /** The whole, repeated this many times along each axis. */
    public Tensor tile(long... repetitions) {
        return Bridge.call("tile", this, repetitions);
    }

    /** With each element repeated along an axis. */
    public Tensor repeat(long repeats, int axis) {
        return Bridge.call("repeat", this, repeats, axis);
    }

    /** This and then another, along an axis. */
    public Tensor concat(Tensor other, int axis) {
        return Bridge.call("concat", new Object[] {this, other}, axis);
    }

    /** The slices at these positions of an axis. */
    public Tensor take(Tensor positions, int axis) {
        return Bridge.call("take", this, positions, axis);
    }

    /** One element for each position, as {@link #argsort} and {@link #topK(long)} give them. */
    public Tensor takeAlongAxis(Tensor positions, int axis) {
        return Bridge.call("take_along_axis", this, positions, axis);
    }

    /** The selection {@code this[key]}. */
    public Tensor get(Index... key) {
        return Bridge.call("index", this, key);
    }

    /** The selection that NumPy writes as this key, such as {@code ":, -1"} or {@code "..., 1:5:2, None"}. */
    public Tensor get(String key) {
        return get(Index.parse(key));
    }

    /** The slice at this position of the first axis. */
    public Tensor get(long position) {
        return Bridge.call("index", this, position);
    }

    /** A copy after {@code copy[key] = value}. */
    public Tensor with(Tensor value, Index... key) {
        return Bridge.call("assigned", this, key, value);
    }

    /** A copy after {@code copy[key] = value}, with a key as for {@link #get(String)}. */
    public Tensor with(Tensor value, String key) {
        return with(value, Index.parse(key));
    }

    /** A copy after {@code copy[key] = value}. */
    public Tensor with(long value, Index... key) {
        return Bridge.call("assigned", this, key, value);
    }

    /** A copy after {@code copy[key] = value}, with a key as for {@link #get(String)}. */
    public Tensor with(long value, String key) {
        return with(value, Index.parse(key));
    }

    /** A copy after {@code copy[key] = value}. */
    public Tensor with(double value, Index... key) {
        return Bridge.call("assigned", this, key, value);
    }

    /** A copy after {@code copy[key] = value}, with a key as for {@link #get(String)}. */
    public Tensor with(double value, String key) {
        return with(value, Index.parse(key));
    }

    /** The {@code k} greatest elements along the last axis, the greatest first. */
    public Tensor.TopK topK(long k) {
        return topK(k, -1);
    }

    /** The {@code k} greatest elements along an axis, the greatest first. */
    public Tensor.TopK topK(long k, int axis) {
        Object[] parts = Bridge.call("topk", this, k, axis);
        return new Tensor.TopK((Tensor) parts[0], (Tensor) parts[1]);
    }

    /** This many equal parts along an axis. */
    public List<Tensor> split(int parts, int axis) {
        return Bridge.call("split", this, parts, axis);
    }

    /** For each axis, the positions of the elements that are not zero. */
    public List<Tensor> nonzero() {
        return Stream.of(Bridge.<Object[]>call("nonzero", this)).map(Tensor.class::cast).toList();
    }

    private static int[] allIfNone(int[] axes) {
        return axes.length == 0 ? null : axes;
    }
}
