package org.eagerops;

import java.util.Iterator;

/**
 * The steps of a generation, each as the new token of every row. Each step comes once, to one thread at a
 * time. A {@link Pipeline} runs a step only when it is asked for, and a {@link Batcher} runs some ahead.
 * Closing the stream ends the work, and frees its cache and its rows in a batch. After a failure or an
 * interrupt it cannot go on, and throws if it is read again.
 */
public final class TokenStream extends Resource implements Iterable<long[]> {
    private final Iterator<long[]> steps = new Lookahead<>(() -> Tokenizer.tokens(Bridge.call("next_tokens", this)));

    TokenStream(Handle handle) {
        super(handle, Model.NOMINAL_BYTES);
    }

    /** {@return the steps that have not been taken yet} */
    @Override
    public Iterator<long[]> iterator() {
        return steps;
    }
}
