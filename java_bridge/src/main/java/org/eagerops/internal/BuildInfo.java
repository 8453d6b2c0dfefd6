package org.eagerops.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.eagerops.SetupException;

/** What {@code _jar.py} or Maven wrote beside this class when it built the jar. */
final class BuildInfo {
    private BuildInfo() {}

    /** The version, and a digest of the sources. It equals {@code build_id()} of the matching package. */
    static String id() {
        return read("build.txt").orElseThrow(() -> new SetupException("this jar lacks org/eagerops/internal/build.txt;"
                + " keep that file when you repackage the jar"));
    }

    /** The Python that built the jar. Maven's has none. */
    static Optional<String> python() {
        return read("python.txt");
    }

    private static Optional<String> read(String name) {
        try (InputStream in = BuildInfo.class.getResourceAsStream(name)) {
            return in == null ? Optional.empty() : Optional.of(new String(in.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
