package org.eagerops.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.eagerops.SetupException;

/** A Python that has eagerops, and the shared library of that very Python. */
record PythonInstallation(String executable, String library) {
    private static final String PROPERTY = "eagerops.python";
    private static final String MARK = "eagerops:";
    private static final String PROBE = """
            import importlib.util, os, sys, sysconfig
            sys.path[:] = filter(None, sys.path)  # The hosted Python will not look in this folder.
            if importlib.util.find_spec("eagerops") is None:
                sys.exit("eagerops is not installed there")
            setting = lambda name: sysconfig.get_config_var(name) or ""
            stem = "libpython" + setting("LDVERSION")
            folders = os.path.join(sys.base_prefix, "lib"), setting("LIBDIR")
            paths = [os.path.join(folder, stem + end) for folder in folders for end in (".so.1.0", ".so", ".dylib")]
            library = next(filter(os.path.isfile, paths), "")
            sys.stdout.buffer.write(os.fsencode("\\neagerops:" + sys.executable + "\\neagerops:" + library))
            """;

    static PythonInstallation find() {
        List<String> reasons = new ArrayList<>();
        for (String candidate : candidates()) {
            try {
                return probe(candidate);
            } catch (IOException e) {
                reasons.add(candidate + ": " + e.getMessage());
            }
        }
        throw new SetupException("found no Python that has eagerops; install the Python package (`pip install` its"
                + " wheel or its checkout) with Python 3.11 or later, and run java with -D" + PROPERTY + "=PATH, naming that"
                + " Python or its virtual environment. Tried " + String.join("; ", reasons));
    }

    private static List<String> candidates() {
        String chosen = System.getProperty(PROPERTY);
        if (chosen != null) {
            return List.of(Files.isDirectory(Path.of(chosen)) ? inside(chosen) : chosen);
        }
        List<String> candidates = new ArrayList<>();
        BuildInfo.python().ifPresent(candidates::add);
        for (String variable : List.of("VIRTUAL_ENV", "CONDA_PREFIX")) {
            if (System.getenv(variable) != null) {
                candidates.add(inside(System.getenv(variable)));
            }
        }
        candidates.add("python3");
        return candidates;
    }

    private static String inside(String environment) {
        return Path.of(environment, "bin", "python").toString();
    }

    private static PythonInstallation probe(String python) throws IOException {
        Process process = new ProcessBuilder(python, "-c", PROBE).redirectErrorStream(true).start();
        process.getOutputStream().close();
        String output;
        try (InputStream in = process.getInputStream()) {
            output = new String(in.readAllBytes(), UTF_8);
        }
        List<String> answers = output.lines().filter(line -> line.startsWith(MARK)).map(line -> line.substring(MARK.length())).toList();
        if (answers.size() != 2) {
            throw new IOException(output.isBlank() ? "it is not Python" : output.strip());
        }
        if (answers.get(1).isEmpty()) {
            throw new SetupException(python + " has no shared library (libpython), so plain `java` cannot host it; install"
                    + " your system's libpython package, use a Python built with --enable-shared, or run the program"
                    + " with `eagerops java`");
        }
        return new PythonInstallation(answers.get(0), answers.get(1));
    }
}
