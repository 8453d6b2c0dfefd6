package org.eagerops;

import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Supplier;

/** An iterator over a source that gives null at its end. It asks for an item only when one is needed. */
final class Lookahead<T> implements Iterator<T> {
    private final Supplier<T> source;
    private T ahead;
    private EagerOpsException failure;

    Lookahead(Supplier<T> source) {
        this.source = source;
    }

    @Override
    public boolean hasNext() {
        // Python's iterator is at its end after a failure, which would pass for a whole reply.
        if (failure != null) {
            InvalidArgumentException refusal = new InvalidArgumentException("this stream was cut short: " + failure.getMessage());
            refusal.initCause(failure);
            throw refusal;
        }
        if (ahead == null) {
            try {
                ahead = source.get();
            } catch (EagerOpsException e) {
                throw failure = e;
            }
        }
        return ahead != null;
    }

    @Override
    public T next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        T item = ahead;
        ahead = null;
        return item;
    }
}
