"""Where a device's own kernels are less exact than the CPU's. docs/devices.md tells users."""

_EITHER_VALUE = "an element that is assigned twice in one call gets either value"

DIFFERENCES = {
    "cuda": {
        r"test_assigning": _EITHER_VALUE,
        r"test_case\[attention_4d(_causal)?_fp16\]": "the fused kernel rounds float16 its own way",
        r"test_probabilities\[0-log_softmax\]": "the kernel's error is relative to the largest input",
    },
    "webgpu": {
        r"unary_on_special_values\[a?(sin|cos|tan)h?\]|special_values\[pow\]|test_case\[mish\]": (
            "WGSL's built-in functions are accurate to about 1e-4, over a limited range"
        ),
        r"special_values\[multiply\]": "subnormal numbers are flushed to zero",
        r"test_long_float32_reductions": "there is no float64 to add up in",
    },
}
