package org.eagerops;

import static org.eagerops.Require.nonNull;

/**
 * The elementwise methods of {@link Tensor}. Operands broadcast, and dtypes promote, as in NumPy 2: a
 * Java number takes the tensor's dtype unless it is a float and the tensor's is not.
 */
abstract class Elementwise extends Resource {
    Elementwise(Handle handle, long bytes) {
        super(handle, bytes);
    }

    /**
     * {@return {@code this + other}}
     *
     * @param other the other operand
     * @throws InvalidArgumentException if the shapes do not broadcast, or the dtypes do not fit
     */
    public Tensor add(Tensor other) {
        return Bridge.call("add", this, nonNull(other, "other"));
    }

    /**
     * {@return {@code this + other}}
     *
     * @param other the other operand
     */
    public Tensor add(long other) {
        return Bridge.call("add", this, other);
    }

    /**
     * {@return {@code this + other}}
     *
     * @param other the other operand
     */
    public Tensor add(double other) {
        return Bridge.call("add", this, other);
    }

    /**
     * {@return {@code this - other}}
     *
     * @param other the other operand
     * @throws InvalidArgumentException if the shapes do not broadcast, or the dtypes do not fit
     */
    public Tensor sub(Tensor other) {
        return Bridge.call("subtract", this, nonNull(other, "other"));
    }

    /**
     * {@return {@code this - other}}
     *
     * @param other the other operand
     */
    public Tensor sub(long other) {
        return Bridge.call("subtract", this, other);
    }

    /**
     * {@return {@code this - other}}
     *
     * @param other the other operand
     */
    public Tensor sub(double other) {
        return Bridge.call("subtract", this, other);
    }

    /**
     * {@return {@code this * other}}
     *
     * @param other the other operand
     * @throws InvalidArgumentException if the shapes do not broadcast, or the dtypes do not fit
     */
    public Tensor mul(Tensor other) {
        return Bridge.call("multiply", this, nonNull(other, "other"));
    }

    /**
     * {@return {@code this * other}}
     *
     * @param other the other operand
     */
    public Tensor mul(long other) {
        return Bridge.call("multiply", this, other);
    }

    /**
     * {@return {@code this * other}}
     *
     * @param other the other operand
     */
    public Tensor mul(double other) {
        return Bridge.call("multiply", this, other);
    }

    /**
     * {@return {@code this / other}, in floating point}
     *
     * @param other the other operand
     * @throws InvalidArgumentException if the shapes do not broadcast, or the dtypes do not fit
     */
    public Tensor div(Tensor other) {
        return Bridge.call("divide", this, nonNull(other, "other"));
    }

    /**
     * {@return {@code this / other}, in floating point}
     *
     * @param other the other operand
     */
    public Tensor div(long other) {
        return Bridge.call("divide", this, other);
    }

    /**
     * {@return {@code this / other}, in floating point}
     *
     * @param other the other operand
     */
    public Tensor div(double other) {
        return Bridge.call("divide", this, other);
    }

    /**
     * {@return {@code floor(this / other)}}
     *
     * @param other the other operand
     * @throws InvalidArgumentException if the shapes do not broadcast, or the dtypes do not fit
     */
    public Tensor floorDiv(Tensor other) {
        return Bridge.call("floor_divide", this, nonNull(other, "other"));
    }

    /**
     * {@return {@code floor(this / other)}}
     *
     * @param other the other operand
     */
    public Tensor floorDiv(long other) {
        return Bridge.call("floor_divide", this, other);
    }

    /**
     * {@return {@code floor(this / other)}}
     *
     * @param other the other operand
     */
    public Tensor floorDiv(double other) {
        return Bridge.call("floor_divide", this, other);
    }

    /**
     * {@return {@code this - other * floor(this / other)}}
     *
     * @param other the other operand
     * @throws InvalidArgumentException if the shapes do not broadcast, or the dtypes do not fit
     */
    public Tensor mod(Tensor other) {
        return Bridge.call("remainder", this, nonNull(other, "other"));
    }

    /**
     * {@return {@code this - other * floor(this / other)}}
     *
     * @param other the other operand
     */
    public Tensor mod(long other) {
        return Bridge.call("remainder", this, other);
    }

    /**
     * {@return {@code this - other * floor(this / other)}}
     *
     * @param other the other operand
     */
    public Tensor mod(double other) {
        return Bridge.call("remainder", this, other);
    }

    /**
     * {@return {@code this ** other}}
     *
     * @param other the other operand
     * @throws InvalidArgumentException if the shapes do not broadcast, or the dtypes do not fit
     */
    public Tensor pow(Tensor other) {
        return Bridge.call("pow", this, nonNull(other, "other"));
    }

    /**
     * {@return {@code this ** other}}
     *
     * @param other the other operand
     */
    public Tensor pow(long other) {
        return Bridge.call("pow", this, other);
    }

    /**
     * {@return {@code this ** other}}
     *
     * @param other the other operand
     */
    public Tensor pow(double other) {
        return Bridge.call("pow", this, other);
    }

    /**
     * {@return {@code max(this, other)}}
     *
     * @param other the other operand
     * @throws InvalidArgumentException if the shapes do not broadcast, or the dtypes do not fit
     */
    public Tensor maximum(Tensor other) {
        return Bridge.call("maximum", this, nonNull(other, "other"));
    }

    /**
     * {@return {@code max(this, other)}}
     *
     * @param other the other operand
     */
    public Tensor maximum(long other) {
        return Bridge.call("maximum", this, other);
    }

    /**
     * {@return {@code max(this, other)}}
     *
     * @param other the other operand
     */
    public Tensor maximum(double other) {
        return Bridge.call("maximum", this, other);
    }

    /**
     * {@return {@code min(this, other)}}
     *
     * @param other the other operand
     * @throws InvalidArgumentException if the shapes do not broadcast, or the dtypes do not fit
     */
    public Tensor minimum(Tensor other) {
        return Bridge.call("minimum", this, nonNull(other, "other"));
    }

    /**
     * {@return {@code min(this, other)}}
     *
     * @param other the other operand
     */
    public Tensor minimum(long other) {
        return Bridge.call("minimum", this, other);
    }

    /**
     * {@return {@code min(this, other)}}
     *
     * @param other the other operand
     */
    public Tensor minimum(double other) {
        return Bridge.call("minimum", this, other);
    }

    /**
     * {@return {@code this == other}}
     *
     * @param other the other operand
     * @throws InvalidArgumentException if the shapes do not broadcast, or the dtypes do not fit
     */
    public Tensor eq(Tensor other) {
        return Bridge.call("equal", this, nonNull(other, "other"));
    }

    /**
     * {@return {@code this == other}}
     *
     * @param other the other operand
     */
    public Tensor eq(long other) {
        return Bridge.call("equal", this, other);
    }

    /**
     * {@return {@code this == other}}
     *
     * @param other the other operand
     */
    public Tensor eq(double other) {
        return Bridge.call("equal", this, other);
    }

    /**
     * {@return {@code this != other}}
     *
     * @param other the other operand
     * @throws InvalidArgumentException if the shapes do not broadcast, or the dtypes do not fit
     */
    public Tensor ne(Tensor other) {
        return Bridge.call("not_equal", this, nonNull(other, "other"));
    }

    /**
     * {@return {@code this != other}}
     *
     * @param other the other operand
     */
    public Tensor ne(long other) {
        return Bridge.call("not_equal", this, other);
    }

    /**
     * {@return {@code this != other}}
     *
     * @param other the other operand
     */
    public Tensor ne(double other) {
        return Bridge.call("not_equal", this, other);
    }

    /**
     * {@return {@code this < other}}
     *
     * @param other the other operand
     * @throws InvalidArgumentException if the shapes do not broadcast, or the dtypes do not fit
     */
    public Tensor lt(Tensor other) {
        return Bridge.call("less", this, nonNull(other, "other"));
    }

    /**
     * {@return {@code this < other}}
     *
     * @param other the other operand
     */
    public Tensor lt(long other) {
        return Bridge.call("less", this, other);
    }

    /**
     * {@return {@code this < other}}
     *
     * @param other the other operand
     */
    public Tensor lt(double other) {
        return Bridge.call("less", this, other);
    }

    /**
     * {@return {@code this <= other}}
     *
     * @param other the other operand
     * @throws InvalidArgumentException if the shapes do not broadcast, or the dtypes do not fit
     */
    public Tensor le(Tensor other) {
        return Bridge.call("less_equal", this, nonNull(other, "other"));
    }

    /**
     * {@return {@code this <= other}}
     *
     * @param other the other operand
     */
    public Tensor le(long other) {
        return Bridge.call("less_equal", this, other);
    }

    /**
     * {@return {@code this <= other}}
     *
     * @param other the other operand
     */
    public Tensor le(double other) {
        return Bridge.call("less_equal", this, other);
    }

    /**
     * {@return {@code this > other}}
     *
     * @param other the other operand
     * @throws InvalidArgumentException if the shapes do not broadcast, or the dtypes do not fit
     */
    public Tensor gt(Tensor other) {
        return Bridge.call("greater", this, nonNull(other, "other"));
    }

    /**
     * {@return {@code this > other}}
     *
     * @param other the other operand
     */
    public Tensor gt(long other) {
        return Bridge.call("greater", this, other);
    }

    /**
     * {@return {@code this > other}}
     *
     * @param other the other operand
     */
    public Tensor gt(double other) {
        return Bridge.call("greater", this, other);
    }

    /**
     * {@return {@code this >= other}}
     *
     * @param other the other operand
     * @throws InvalidArgumentException if the shapes do not broadcast, or the dtypes do not fit
     */
    public Tensor ge(Tensor other) {
        return Bridge.call("greater_equal", this, nonNull(other, "other"));
    }

    /**
     * {@return {@code this >= other}}
     *
     * @param other the other operand
     */
    public Tensor ge(long other) {
        return Bridge.call("greater_equal", this, other);
    }

    /**
     * {@return {@code this >= other}}
     *
     * @param other the other operand
     */
    public Tensor ge(double other) {
        return Bridge.call("greater_equal", this, other);
    }

    /**
     * {@return {@code this & other}, for bools or integers}
     *
     * @param other the other operand
     * @throws InvalidArgumentException if the shapes do not broadcast, or the dtypes do not fit
     */
    public Tensor and(Tensor other) {
        return Bridge.call("bitwise_and", this, nonNull(other, "other"));
    }

    /**
     * {@return {@code this | other}, for bools or integers}
     *
     * @param other the other operand
     * @throws InvalidArgumentException if the shapes do not broadcast, or the dtypes do not fit
     */
    public Tensor or(Tensor other) {
        return Bridge.call("bitwise_or", this, nonNull(other, "other"));
    }

    /**
     * {@return {@code this ^ other}, for bools or integers}
     *
     * @param other the other operand
     * @throws InvalidArgumentException if the shapes do not broadcast, or the dtypes do not fit
     */
    public Tensor xor(Tensor other) {
        return Bridge.call("bitwise_xor", this, nonNull(other, "other"));
    }

    /** {@return the opposite of each bool, or the complement of each integer} */
    public Tensor not() {
        return Bridge.call("bitwise_invert", this);
    }

    /** {@return {@code -this}} */
    public Tensor neg() {
        return Bridge.call("negative", this);
    }

    /** {@return the absolute value} */
    public Tensor abs() {
        return Bridge.call("abs", this);
    }

    /** {@return -1, 0 or 1} */
    public Tensor sign() {
        return Bridge.call("sign", this);
    }

    /** {@return the square root} */
    public Tensor sqrt() {
        return Bridge.call("sqrt", this);
    }

    /** {@return the square} */
    public Tensor square() {
        return Bridge.call("square", this);
    }

    /** {@return {@code 1 / this}} */
    public Tensor reciprocal() {
        return Bridge.call("reciprocal", this);
    }

    /** {@return the exponential} */
    public Tensor exp() {
        return Bridge.call("exp", this);
    }

    /** {@return the natural logarithm} */
    public Tensor log() {
        return Bridge.call("log", this);
    }

    /** {@return the sine} */
    public Tensor sin() {
        return Bridge.call("sin", this);
    }

    /** {@return the cosine} */
    public Tensor cos() {
        return Bridge.call("cos", this);
    }

    /** {@return the hyperbolic tangent} */
    public Tensor tanh() {
        return Bridge.call("tanh", this);
    }

    /** {@return {@code 1 / (1 + exp(-this))}} */
    public Tensor sigmoid() {
        return Bridge.call("sigmoid", this);
    }

    /** {@return this tensor rounded down} */
    public Tensor floor() {
        return Bridge.call("floor", this);
    }

    /** {@return this tensor rounded up} */
    public Tensor ceil() {
        return Bridge.call("ceil", this);
    }

    /** {@return this tensor rounded to the nearest whole number, and halves to the even one} */
    public Tensor round() {
        return Bridge.call("round", this);
    }

    /** {@return whether each element is NaN} */
    public Tensor isNaN() {
        return Bridge.call("isnan", this);
    }

    /** {@return whether each element is neither NaN nor infinite} */
    public Tensor isFinite() {
        return Bridge.call("isfinite", this);
    }

    /**
     * {@return each element, brought into this range}
     *
     * @param min the least value
     * @param max the greatest value
     */
    public Tensor clip(long min, long max) {
        return Bridge.call("clip", this, min, max);
    }

    /**
     * {@return each element, brought into this range}
     *
     * @param min the least value
     * @param max the greatest value
     */
    public Tensor clip(double min, double max) {
        return Bridge.call("clip", this, min, max);
    }

    /**
     * {@return the values in another dtype}
     *
     * @param dtype the dtype
     */
    public Tensor cast(DType dtype) {
        return Bridge.call("astype", this, nonNull(dtype, "dtype"));
    }
}
