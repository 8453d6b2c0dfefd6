package org.eagerops;

import static org.eagerops.Require.nonNull;

import java.nio.file.Path;
import java.util.List;

/**
 * Records every op, model run and copy, on all threads, until it is stopped or closed. It prints as a table.
 * The times are those of the work in Python and ONNX Runtime, without the crossing from Java.
 *
 * <pre>{@code
 * try (Profile profile = Profile.start()) {
 *     x.matmul(weights).softmax(-1);
 *     System.out.println(profile);
 * }
 * }</pre>
 */
public final class Profile extends Resource {
    /**
     * The totals of one op, array function, fused function or model, on one device.
     *
     * @param name what ran
     * @param device where it ran
     * @param calls how often it ran
     * @param seconds how long that took
     * @param sessionsBuilt how many sessions were compiled for it
     * @param bytesToDevice how much was copied to the device
     * @param bytesToHost how much was copied back
     */
    public record Row(String name, String device, long calls, double seconds, long sessionsBuilt, long bytesToDevice, long bytesToHost) {}

    private Profile(Handle handle) {
        super(handle, Model.NOMINAL_BYTES);
    }

    /**
     * Starts recording.
     *
     * @return the profile, which is empty so far
     */
    public static Profile start() {
        return new Profile(Bridge.call("start_profile"));
    }

    /** Stops recording, and keeps what was recorded. Any thread may do so, more than once. */
    public void stop() {
        Bridge.call("stop_profile", this);
    }

    /** {@return the totals so far, the slowest first} */
    public List<Row> rows() {
        return Bridge.<List<Object[]>>call("profile_rows", this).stream()
                .map(row -> new Row((String) row[0], (String) row[1], (Long) row[2], (Double) row[3], (Long) row[4], (Long) row[5], (Long) row[6]))
                .toList();
    }

    /**
     * Writes the events so far as a Chrome trace, which Perfetto opens.
     *
     * @param file where to write it
     * @throws EagerOpsException if the file cannot be written
     */
    public void save(Path file) {
        Bridge.call("save_profile", this, nonNull(file, "file"));
    }
}
