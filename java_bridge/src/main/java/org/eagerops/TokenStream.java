package org.eagerops;

import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;

/**
 * The steps of a generation, each as the new token of every row. A step runs only when it is asked
 * for, so leaving the loop ends the work. Each step comes once, to one thread at a time.
 */
public final class TokenStream extends Resource implements Iterable<long[]> {
    private long[] ahead;

    TokenStream(Handle handle) {
        super(handle, Model.NOMINAL_BYTES);
    }

    /** The steps that have not been taken yet. */
    @Override
    public Iterator<long[]> iterator() {
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                if (ahead == null) {
                    List<Long> tokens = Bridge.call("next_tokens", TokenStream.this);
                    ahead = tokens == null ? null : tokens.stream().mapToLong(Long::longValue).toArray();
                }
                return ahead != null;
            }

            @Override
            public long[] next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                long[] tokens = ahead;
                ahead = null;
                return tokens;
            }
        };
    }
}
