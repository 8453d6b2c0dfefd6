package org.eagerops;

import static org.eagerops.Require.noNulls;
import static org.eagerops.Require.nonNull;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Where tensors live and ops run. There is one instance for each provider, index and set of options. */
public final class Device {
    private static final Map<Long, Device> KNOWN = new ConcurrentHashMap<>();

    final Handle handle;
    private final String name;
    private final String provider;
    private final Map<String, String> options;

    private Device(Object[] described) {
        handle = new Handle((Long) described[0]);
        name = (String) described[1];
        provider = (String) described[2];
        options = Wire.cast(described[3]);
    }

    /** {@return the CPU} */
    public static Device cpu() {
        return of("cpu");
    }

    /**
     * Finds a device by its name.
     *
     * @param name "cpu", "cuda", "cuda:1", "webgpu" and so on, or "auto" for the best that works
     * @return the device
     * @throws DeviceException if there is no such device, or it does not work
     */
    public static Device of(String name) {
        return of(name, Map.of());
    }

    /**
     * Finds a device by its name, with options for its provider.
     *
     * @param name as for {@link #of(String)}
     * @param options the provider's options, by ONNX Runtime's names
     * @return the device
     * @throws DeviceException if there is no such device, or it does not work with these options
     */
    public static Device of(String name, Map<String, ?> options) {
        return from(Bridge.call("open_device", nonNull(name, "name"), noNulls(options, "options")));
    }

    /** {@return the devices that really run an op on this machine, the CPU first} */
    public static List<Device> available() {
        return Bridge.<List<Object[]>>call("all_devices").stream().map(Device::from).toList();
    }

    static Device holding(Resource resource) {
        return from(Bridge.call("device_of", resource));
    }

    private static Device from(Object[] described) {
        return KNOWN.computeIfAbsent((Long) described[0], id -> new Device(described));
    }

    /** {@return ONNX Runtime's name for the execution provider} */
    public String provider() {
        return provider;
    }

    /** {@return the provider options} */
    public Map<String, String> options() {
        return options;
    }

    /** {@return its name, such as "cpu" or "cuda:0"} */
    @Override
    public String toString() {
        return name;
    }
}
