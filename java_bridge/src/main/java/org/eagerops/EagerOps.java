package org.eagerops;

import java.nio.file.Path;

/** What holds for the whole process: providers, custom ops, threads and the cache of compiled ops. */
public final class EagerOps {
    private EagerOps() {}

    /** Counts since the cache was last cleared. Each miss compiled one op. */
    public record CacheInfo(long hits, long misses, long evictions, long size, long maxSize) {}

    /** Makes an execution provider's shared library the {@link Device} of this name. */
    public static void registerProvider(String name, Path library) {
        Bridge.call("register_provider", name, library);
    }

    /** Makes the ops of a custom-op library work in {@link Op} and {@link Model}. */
    public static void loadOpLibrary(Path library) {
        Bridge.call("load_op_library", library);
    }

    /** Sets how many threads a large op, or a model loaded from now on, may use. 0 is one for each core. */
    public static void setThreads(int threads) {
        Bridge.call("configure:threads", threads);
    }

    /** Sets how many compiled ops each device keeps. */
    public static void setCacheSize(int size) {
        Bridge.call("configure:cache_size", size);
    }

    /** The state of a device's cache. */
    public static CacheInfo cacheInfo(Device device) {
        Object[] counts = Bridge.call("cache_info", device);
        return new CacheInfo((Long) counts[0], (Long) counts[1], (Long) counts[2], (Long) counts[3], (Long) counts[4]);
    }

    /** Drops every compiled op, and gives its memory back. */
    public static void clearCache() {
        Bridge.call("clear_cache");
    }
}
