package org.eagerops;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * Closes every tensor, model and other {@link Resource} that its thread makes while it is open.
 * Scopes nest, and each belongs to the thread that opened it.
 *
 * <pre>{@code
 * Tensor state = Tensor.zeros(DType.FLOAT32, 1, 512);
 * for (int i = 0; i < steps; i++) {
 *     try (Scope step = Scope.open(); Tensor old = state) {
 *         state = step.keep(old.matmul(weights).tanh());
 *     }
 * }
 * }</pre>
 */
public final class Scope implements AutoCloseable {
    private static final int FIRST_SWEEP = 256;

    /** Null for the default. */
    final Device device;
    private final ThreadState thread = ThreadState.current();
    private final Scope parent = thread.scope;
    private final List<Resource> made = new ArrayList<>();
    private int sweepAt = FIRST_SWEEP;
    private volatile boolean closed;

    private Scope(Device device) {
        this.device = device == null && parent != null ? parent.device : device;
        thread.scope = this;
    }

    /**
     * Opens a scope on this thread.
     *
     * @return the scope, to be closed on this thread
     */
    public static Scope open() {
        return new Scope(null);
    }

    /**
     * Opens a scope in which new tensors and models go to this device.
     *
     * @param device the device
     * @return the scope, to be closed on this thread
     */
    public static Scope open(Device device) {
        Require.nonNull(device, "device");
        return new Scope(device);
    }

    /**
     * Lets a resource outlive this scope. It passes to the enclosing scope or, if there is none, to the
     * caller. One that would outlive this scope anyway stays as it is.
     *
     * @param <T> its type
     * @param resource a tensor, a model or another resource
     * @return the same resource
     */
    public <T extends Resource> T keep(T resource) {
        Require.nonNull(resource, "resource");
        checkUsable();
        resource.handle();
        for (Scope inner = thread.scope; inner != parent; inner = inner.parent) {
            if (resource.scope == inner) {
                resource.passTo(parent);
                break;
            }
        }
        return resource;
    }

    /**
     * Keeps each of these.
     *
     * @param <C> its type
     * @param resources the resources
     * @return the same collection
     */
    public <C extends Collection<? extends Resource>> C keep(C resources) {
        Require.noNulls(resources, "resources");
        resources.forEach(this::keep);
        return resources;
    }

    /**
     * Keeps each value of this map, such as the outputs of a model.
     *
     * @param <M> its type
     * @param resources the resources
     * @return the same map
     */
    public <M extends Map<?, ? extends Resource>> M keep(M resources) {
        Require.noNulls(resources, "resources");
        keep(resources.values());
        return resources;
    }

    /**
     * Takes a resource out of whichever scope has it, so that the caller must close it.
     *
     * @param <T> its type
     * @param resource a tensor, a model or another resource
     * @return the same resource
     */
    public static <T extends Resource> T detach(T resource) {
        Require.nonNull(resource, "resource");
        resource.handle();
        resource.passTo(null);
        return resource;
    }

    /** Closes what was made in this scope and not kept, and any inner scope that is still open. */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        checkUsable();
        while (thread.scope != this) {
            thread.scope.close();
        }
        closed = true;
        thread.scope = parent;
        for (Resource resource : made) {
            if (resource.scope == this) {
                resource.release();
            }
        }
        made.clear();
        Ledger.flushIfHeavy();
    }

    boolean isClosed() {
        return closed;
    }

    void adopt(Resource resource) {
        if (made.size() == sweepAt) {
            // A scope around a long loop would otherwise remember all that the loop has closed.
            made.removeIf(other -> other.scope != this || other.isClosed());
            sweepAt = 2 * made.size() + FIRST_SWEEP;
        }
        made.add(resource);
    }

    private void checkUsable() {
        if (closed) {
            throw new InvalidArgumentException("this Scope is closed");
        }
        if (ThreadState.current() != thread) {
            throw new InvalidArgumentException("a Scope belongs to the thread that opened it");
        }
    }
}
