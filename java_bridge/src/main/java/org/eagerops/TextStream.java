package org.eagerops;

import java.util.Iterator;

/**
 * A reply in pieces, as it is written. A piece has only whole characters, and no part of a stop string.
 * Each piece comes once, to one thread at a time. Closing the stream ends the work, and frees its rows in
 * a batch. After a failure or an interrupt it cannot go on, and throws if it is read again.
 *
 * <pre>{@code
 * try (TextStream reply = llm.streamChat(messages, Map.of())) {
 *     reply.forEach(System.out::print);
 * }
 * }</pre>
 */
public final class TextStream extends Resource implements Iterable<String> {
    private final Iterator<String> pieces = new Lookahead<>(() -> Bridge.call("next_text", this));

    TextStream(Handle handle) {
        super(handle, Model.NOMINAL_BYTES);
    }

    /** {@return the pieces that have not been taken yet} */
    @Override
    public Iterator<String> iterator() {
        return pieces;
    }
}
