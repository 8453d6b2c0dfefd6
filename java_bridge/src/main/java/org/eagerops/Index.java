package org.eagerops;

import java.util.Arrays;
import java.util.function.Consumer;

/** What to take along one axis, with the meaning that it has in NumPy. Negative positions count from the end. */
public final class Index {
    /** The whole axis: {@code :}. */
    public static final Index ALL = slice(null, null, null);
    /** As many whole axes as are left over: {@code ...}. */
    public static final Index ELLIPSIS = new Index(out -> out.word(Wire.ELLIPSIS));
    /** A new axis of length one: {@code None}. */
    public static final Index NEW_AXIS = value(null);

    private final Consumer<Mailbox> writer;

    private Index(Consumer<Mailbox> writer) {
        this.writer = writer;
    }

    /**
     * One position, which removes the axis.
     *
     * @param position the position
     * @return the index
     */
    public static Index at(long position) {
        return value(position);
    }

    /**
     * {@code start:stop}.
     *
     * @param start the first position
     * @param stop the position to stop before
     * @return the index
     */
    public static Index range(long start, long stop) {
        return slice(start, stop, null);
    }

    /**
     * {@code start:stop:step}.
     *
     * @param start the first position
     * @param stop the position to stop before
     * @param step the distance between positions
     * @return the index
     */
    public static Index range(long start, long stop, long step) {
        return slice(start, stop, step);
    }

    /**
     * {@code start:}.
     *
     * @param start the first position
     * @return the index
     */
    public static Index from(long start) {
        return slice(start, null, null);
    }

    /**
     * {@code :stop}.
     *
     * @param stop the position to stop before
     * @return the index
     */
    public static Index until(long stop) {
        return slice(null, stop, null);
    }

    /**
     * {@code start:stop}, where each is an integer tensor with no axes.
     *
     * @param start the first position
     * @param stop the position to stop before
     * @return the index
     */
    public static Index range(Tensor start, Tensor stop) {
        Require.nonNull(start, "start");
        Require.nonNull(stop, "stop");
        return slice(start, stop, null);
    }

    /**
     * {@code start:}, where that is an integer tensor with no axes.
     *
     * @param start the first position
     * @return the index
     */
    public static Index from(Tensor start) {
        Require.nonNull(start, "start");
        return slice(start, null, null);
    }

    /**
     * {@code :stop}, where that is an integer tensor with no axes.
     *
     * @param stop the position to stop before
     * @return the index
     */
    public static Index until(Tensor stop) {
        Require.nonNull(stop, "stop");
        return slice(null, stop, null);
    }

    /**
     * {@code ::step}, so -1 reverses the axis.
     *
     * @param step the distance between positions
     * @return the index
     */
    public static Index every(long step) {
        return slice(null, null, step);
    }

    /**
     * The positions in an integer tensor, or those where a bool tensor is true.
     *
     * @param positionsOrMask an integer or bool tensor
     * @return the index
     */
    public static Index of(Tensor positionsOrMask) {
        Require.nonNull(positionsOrMask, "positionsOrMask");
        return value(positionsOrMask);
    }

    static Index[] parse(String key) {
        try {
            return Arrays.stream(key.split(",", -1)).map(String::strip).map(Index::parseOne).toArray(Index[]::new);
        } catch (NumberFormatException e) {
            throw new InvalidArgumentException('"' + key + "\" is not an index such as \":, -1\" or \"..., 1:5:2, None\"");
        }
    }

    void writeTo(Mailbox out) {
        writer.accept(out);
    }

    private static Index parseOne(String text) {
        if (text.equals("...") || text.equals("None")) {
            return text.equals("None") ? NEW_AXIS : ELLIPSIS;
        }
        if (!text.contains(":")) {
            return at(Long.parseLong(text));
        }
        Long[] bounds = Arrays.stream(text.split(":", 3))
                .map(bound -> bound.isBlank() ? null : Long.valueOf(bound.strip()))
                .toArray(Long[]::new);
        return slice(bounds[0], bounds[1], bounds.length > 2 ? bounds[2] : null);
    }

    private static Index value(Object value) {
        return new Index(out -> Wire.write(value, out));
    }

    private static Index slice(Object start, Object stop, Long step) {
        return new Index(out -> {
            Wire.write(start, out.word(Wire.SLICE).word(3));
            Wire.write(stop, out);
            Wire.write(step, out);
        });
    }
}
