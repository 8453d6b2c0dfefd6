"""Where a device differs from the CPU. docs/devices.md tells users, and docs/development.md us."""

from typing import NamedTuple

# Tests that must fail an assertion on a device: a pattern in their ids, and the reason.
DIFFERENCES = {
    "cuda": {
        r"test_case\[attention_4d(_causal)?_fp16\]": "the fused kernel rounds float16 its own way",
        r"test_sessions_take_little_gpu_memory": "a session takes 10 MB, not 4",
        r"test_eigen.py::test_all_ways_agree": "a real eigenvector's sign depends on rounding",
        r"test_least_squares.py::test_(all_ways_agree|a_constant_matrix_exports)": (
            "the residuals of an exact fit are rounding errors"
        ),
    },
    "webgpu": {
        r"special_values\[(asin|acos|atan|atan2|pow)\]": (
            "WGSL's built-in functions are accurate to about 1e-4"
        ),
        r"test_case\[dft(_rfft)?(_opset19)?\]": "float32 leaves noise where the spectrum is 0",
        r"special_values\[multiply\]": "subnormal numbers are flushed to zero",
        r"test_long_float32_reductions\[(?!shape0-axes0-ReduceLogSum|.*LogSumExp)": (
            "there is no float64 to add up in"
        ),
    },
}


class Fallback(NamedTuple):
    """Calls that may run on the CPU. A call must fit each field that is given."""

    reason: str
    # The names of ops and array functions, as the warning gives them; "load" for a whole model.
    ops: str = ""
    # Patterns to find in the inputs' types ("float32, int64"), the warning's cause, the test's id.
    inputs: str = ""
    cause: str = ""
    test: str = ""


_NO_KERNEL = "no kernel for"
_ON_ANY_DEVICE = [
    Fallback("GPU kernels mishandle empty tensors", cause="an empty input|null or empty"),
    Fallback("sequences, maps and strings stay on the host", inputs="sequence|map|string"),
    Fallback(
        "a GPU answers for an index into an empty tensor",
        "assign at index take_along_axis Gather GatherElements GatherND ScatterElements ScatterND",
        cause="inputs wrong",
    ),
    Fallback("its rule says which inputs the kernel gets wrong", "Pad", cause="inputs wrong"),
]

FALLBACKS = {
    "cuda": [
        *_ON_ANY_DEVICE,
        Fallback(
            "there is no kernel",
            cause=rf"{_NO_KERNEL} (A(cos|sin|tan)h?|Cosh|Sinh|Tan|ArrayFeatureExtractor|BitCast"
            r"|Col2Im|ConvInteger|DFT|Det|MaxUnpool|MelWeightMatrix|Optional\w*|Pack|QLinear\w+"
            r"|STFT|TfIdfVectorizer|TreeEnsemble|Unique|Unpack|ZipMap)\(",
        ),
        Fallback(
            "the kernel takes no such integers",
            cause=rf"{_NO_KERNEL} (ArgM(ax|in)\(u?int64|(Einsum|Gemm|MatMul\w*)\(u?int)",
        ),
        Fallback(
            "the kernel lacks some narrow types",
            "Cast CastLike DequantizeLinear Identity QuantizeLinear Transpose",
            cause=_NO_KERNEL,
        ),
        Fallback(
            "the kernel takes only some attributes",
            "ArgMax ArgMin ConvTranspose GRU LSTM LabelEncoder RNN",
            cause=_NO_KERNEL,
        ),
        Fallback(
            "the kernel refuses these types or attributes when it runs",
            "Cast CastLike DequantizeLinear QuantizeLinear ScatterND scatter",
            cause="must define saturate|Unsupported quantization|NumDimensions|not implemented",
        ),
        Fallback(
            "the kernel takes only some shapes and zero points",
            "MatMulInteger QLinearMatMul",
            cause="CUBLAS failure 15|zero point must be a scalar",
        ),
        Fallback("the kernel takes no scalar", "GeGLU Gelu", cause="1 or more dimensions"),
        Fallback(
            "parts that do not fit are stopped before Concat",
            cause="cannot be reshaped",
            test="test_shapes_are_checked_in_every_call|test_an_empty_part_that_does_not_fit",
        ),
        Fallback("the kernel reduces no empty axis", cause="Can't reduce on dim with value of 0"),
        Fallback("ORT's function body squeezes a batch of 1", "AffineGrid", cause="valid range"),
    ],
    "webgpu": [
        *_ON_ANY_DEVICE,
        Fallback(
            "WGSL has no such types",
            inputs=r"^int64|uint64|float64|complex128|bfloat16|float[468]_|int(2|4|8|16)\b",
        ),
        Fallback(
            "the result has a type that WGSL lacks",
            "Cast CastLike astype fft Bernoulli Multinomial count_nonzero QuantizeLinear",
            cause=_NO_KERNEL,
        ),
        Fallback(
            "NumPy computes this in int8, int64 or float64",
            inputs=r"^(bool|u?int32)",
            cause=rf"{_NO_KERNEL} (Cast\(|\w+\(int64)",
        ),
        Fallback(
            "a float and a wide integer meet in float64",
            """add subtract multiply divide floor_divide remainder equal less maximum Pow concat
            digitize isin ldexp searchsorted tensordot""",
            inputs=r"^float\d+, u?int",
        ),
        Fallback(
            "few kernels take integers or bools",
            inputs=r"^(bool|u?int32)",
            cause=rf"{_NO_KERNEL} (Abs|Bit\w+|CumProd|Einsum|GatherElements|GatherND|MatMul|Mod|Neg"
            r"|Sign|Slice|TopK|Unpack|Where)\(",
        ),
        Fallback(
            "there is no kernel",
            """AffineGrid ArrayFeatureExtractor Attention Binarizer BitCast Col2Im Compress
            DeformConv Det DynamicQuantizeLinear FlexAttention GlobalLpPool GroupedMatMul Hardmax
            IsInf LRN LpPool MaxUnpool MelWeightMatrix Mod NegativeLogLikelihoodLoss
            NonMaxSuppression NonZero OptionalGetElement OptionalHasElement RNN ReverseSequence
            RoiAlign Round STFT Scatter Selu SequenceEmpty Size SoftmaxCrossEntropyLoss
            SplitToSequence TensorScatter TfIdfVectorizer TreeEnsemble Unique Upsample ZipMap""",
        ),
        Fallback(
            "the kernel takes only some versions, attributes or indices",
            "Dropout GridSample OneHot ScatterElements ScatterND",
            cause=_NO_KERNEL,
        ),
        Fallback(
            "they need BitCast, Mod, Round or STFT",
            "nextafter floor_divide fmod remainder rint round stft view",
            cause=rf"{_NO_KERNEL} (BitCast|Mod|Round|STFT)\(",
        ),
        Fallback("they compute in float64", "bessel_i0 frexp", cause=rf"{_NO_KERNEL} Cast\("),
        Fallback("the sum is asked for in float64", "sum", test="test_like_numpy.statistics"),
        Fallback("an operand is int64", "broadcast_arrays", inputs="int64"),
        Fallback("they are a Loop", "convolve polyval", cause=_NO_KERNEL),
        Fallback("there is no NonMaxSuppression", "nms", cause=_NO_KERNEL),
        Fallback("the fill is an int64 tensor", "pad", test="test_a_scalar_tensor_serves"),
        Fallback("a mask needs NonZero", "index", inputs="^complex64, bool"),
        Fallback("the fused graph has a Loop", test="test_ctrl_c_stops_models_and_loops"),
        Fallback(
            "they compute positions, which are int64",
            """assign index isin nonzero repeat searchsorted sliding_window_view sort
            take_along_axis unique""",
            cause=rf"{_NO_KERNEL} (NonZero\(|\w+\(int64)",
        ),
        Fallback(
            "there is no control flow",
            "If Loop Scan GRU LSTM RNN CumProd LogCumSumExp LinearAttention accumulate prod",
            cause=rf"{_NO_KERNEL} (If|Loop|Scan|Optional)\b",
        ),
        Fallback(
            "they loop in float64",
            """cholesky det eig eigh eigvals eigvalsh inv lstsq matrix_rank pinv qr slogdet solve
            svd svdvals""",
            cause=_NO_KERNEL,
        ),
        Fallback(
            "the kernel refuses these attributes when it runs",
            "BatchNormalization ConvTranspose MaxPool Resize ScatterND",
            cause=r"its kernel failed.*(not supported|NOT implemented|Only Conv2d)",
        ),
        Fallback(
            "the kernel does not broadcast its scale or bias",
            "LayerNormalization RMSNormalization",
            cause="Size of scale",
        ),
        Fallback(
            "the kernel fails where there is no element or no axis to work on",
            "MaxPool Tile",
            cause="Invalid dispatch group size|uniform variable must be greater than 0",
        ),
        Fallback("the kernel takes no scalar", "OneHot", cause="must have rank >= 1"),
        Fallback("the kernel makes no empty parts", "Split", cause="Invalid num_outputs"),
        Fallback("the kernel takes only a small k", "Trilu", cause="k is out of range"),
        Fallback("optionals stay on the host", "Optional", cause=_NO_KERNEL),
        Fallback(
            "the kernel cannot give an empty result",
            "AveragePool MaxPool",
            cause=r"Invalid dispatch group size \(0",
        ),
        Fallback(
            "what the kernel cannot take is a Loop", "GRU LSTM", cause=rf"{_NO_KERNEL} \w+\(int64"
        ),
        Fallback("its indices are int64", "MaxPool", cause=rf"{_NO_KERNEL} \w+\(int64"),
        Fallback(
            "before opset 13, the kernel fails on an axis that is not the last",
            "Softmax",
            cause="Cannot reduce shape",
        ),
        Fallback(
            "these models have only types that WGSL lacks",
            "load",
            test="test_a_models_integers_must_fit|test_sizes_beyond_numpy|dtypes_that_run_cannot",
        ),
    ],
}
