"""Where a device's own kernels are less exact than the CPU's. docs/devices.md tells users."""

DIFFERENCES = {
    "webgpu": {
        r"unary_on_special_values\[a?(sin|cos|tan)h?\]|special_values\[pow\]|test_case\[mish\]": (
            "WGSL's built-in functions are accurate to about 1e-4, over a limited range"
        ),
        r"special_values\[multiply\]": "subnormal numbers are flushed to zero",
        r"test_long_float32_reductions": "there is no float64 to add up in",
    },
}
