package org.eagerops;

import static org.eagerops.Require.nonNull;

import java.nio.file.Path;

/** What holds for the whole process: providers, custom ops, threads and the cache of compiled ops. */
public final class EagerOps {
    private EagerOps() {}

    /**
     * Counts since the cache was last cleared.
     *
     * @param hits how often an op was found compiled
     * @param misses how often one had to be compiled
     * @param evictions how many were dropped to make room
     * @param size how many it has now
     * @param maxSize how many it may have
     */
    public record CacheInfo(long hits, long misses, long evictions, long size, long maxSize) {}

    /**
     * Makes an execution provider a {@link Device}.
     *
     * @param name the device's name
     * @param library the provider's shared library
     * @throws EagerOpsException if the library cannot be loaded
     */
    public static void registerProvider(String name, Path library) {
        Bridge.call("register_provider", nonNull(name, "name"), nonNull(library, "library"));
    }

    /**
     * Makes custom ops work in {@link Op} and {@link Model}.
     *
     * @param library the shared library that has them
     * @throws EagerOpsException if the library cannot be loaded
     */
    public static void loadOpLibrary(Path library) {
        Bridge.call("load_op_library", nonNull(library, "library"));
    }

    /**
     * Sets how many threads a large op, or a model loaded from now on, may use.
     *
     * @param threads their number, or 0 for one on each core
     * @throws InvalidArgumentException if it is negative
     */
    public static void setThreads(int threads) {
        Bridge.call("configure:threads", threads);
    }

    /**
     * Sets how many compiled ops each device keeps.
     *
     * @param size their number
     * @throws InvalidArgumentException if it is less than 1
     */
    public static void setCacheSize(int size) {
        Bridge.call("configure:cache_size", size);
    }

    /**
     * {@return the state of a device's cache}
     *
     * @param device the device
     */
    public static CacheInfo cacheInfo(Device device) {
        Object[] counts = Bridge.call("cache_info", nonNull(device, "device"));
        return new CacheInfo((Long) counts[0], (Long) counts[1], (Long) counts[2], (Long) counts[3], (Long) counts[4]);
    }

    /** Drops every compiled op, and gives its memory back. */
    public static void clearCache() {
        Bridge.call("clear_cache");
    }
}
