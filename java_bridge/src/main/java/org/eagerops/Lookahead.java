package org.eagerops;

import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Supplier;

/** An iterator over a source that gives null at its end. It asks for an item only when one is needed. */
final class Lookahead<T> implements Iterator<T> {
    private final Supplier<T> source;
    private T ahead;

    Lookahead(Supplier<T> source) {
        this.source = source;
    }

    @Override
    public boolean hasNext() {
        if (ahead == null) {
            ahead = source.get();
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
