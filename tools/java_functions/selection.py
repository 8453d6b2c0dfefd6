"""Where each of Python's public names is in Java. One that is not named here is generated."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import eagerops as eo
import eagerops.numpy as enp
from eagerops import generation
from eagerops._core.profile import Profile

# By Java class: Python's namespaces, by their path below `eagerops`. The first with a name wins.
NAMESPACES: dict[str, dict[str, Any]] = {
    "Tensors": {"": eo, "numpy.": enp},
    "Linalg": {"linalg.": eo.linalg, "numpy.linalg.": enp.linalg},
    "Fft": {"fft.": eo.fft, "numpy.fft.": enp.fft},
    "Rng": {"numpy.random.Generator.": enp.random.Generator, "numpy.random.": enp.random},
    "Logits": {"generation.": generation},
}
# Each has a class in Java that is written by hand, with members of the same names.
CLASSES = {
    "Batcher": generation.Batcher,
    "Decoder": generation.Decoder,
    "Pipeline": generation.Pipeline,
    "Profile": Profile,
    "Tokenizer": generation.Tokenizer,
}


def _table(text: str) -> dict[str, str]:
    """From lines such as `Tensor: abs subtract=sub`, where Java's name is that after the sign."""
    table = {}
    for owner, _, entries in (line.strip().partition(": ") for line in text.strip().splitlines()):
        for name, renamed, java in (entry.partition("=") for entry in entries.split()):
            table[name] = f"{owner}.{java if renamed else name}".strip(".")
    return table


# By generated class: the names that Java has as another member, or as a class.
ELSEWHERE = {
    "Tensors": _table("""
        Tensor: abs absolute=abs fabs=abs add multiply=mul maximum minimum negative=neg
        Tensor: equal=eq not_equal=ne less=lt less_equal=le greater=gt greater_equal=ge
        Tensor: floor_divide=floorDiv mod remainder=mod sign sqrt square reciprocal exp log sin cos
        Tensor: tanh sigmoid floor ceil isnan=isNaN isfinite=isFinite astype=cast matmul
        Tensor: bitwise_invert=not bitwise_not=not invert=not reshape ravel=flatten tile flip
        Tensor: transpose permute_dims=transpose swapaxes=swapAxes squeeze broadcast_to=broadcastTo
        Tensor: nonzero where einsum concat concatenate=concat stack ndim shape size
        Tensor: zeros ones full empty=zeros array=of asarray=of asanyarray=of frombuffer=of
        Tensors: amax=max amin=min around=round rint=round fix=trunc power=pow true_divide=divide
        Tensors: arccos=acos arccosh=acosh arcsin=asin arcsinh=asinh arctan=atan arctan2=atan2
        Tensors: arctanh=atanh conjugate=conj degrees=rad2deg radians=deg2rad row_stack=vstack
        Tensors: left_shift=bitwiseLeftShift right_shift=bitwiseRightShift empty_like=zerosLike
        Tensors: unique=uniqueValues rollaxis=moveaxis
        DType: bfloat16=BFLOAT16 bool=BOOL bool_=BOOL
        DType: float16=FLOAT16 float32=FLOAT32 float64=FLOAT64 int8=INT8 int16=INT16 int32=INT32
        DType: int64=INT64 uint8=UINT8 uint16=UINT16 uint32=UINT32 uint64=UINT64 dtype=
        EagerOps: cache_info=cacheInfo clear_cache=clearCache configure=setThreads
        EagerOps: load_op_library=loadOpLibrary register_provider=registerProvider
        ControlFlow: cond scan fori_loop=foriLoop while_loop=whileLoop
        Device: Device= device=of devices=available
        Fused: fuse=of export
        Index: newaxis=NEW_AXIS s_= index_exp=
        Model: Model= load Outputs=run
        Op: Op= op=create call=invoke
        Profile: profile=start
        Scope: default_device=open
        : Tensor ndarray=Tensor ops=Ops linalg=Linalg fft=Fft random=Rng Error=EagerOpsException
        : DeviceError=DeviceException UnsupportedError=UnsupportedException
        : TraceError=UnsupportedException
    """),
    "Linalg": _table("""
        Tensor: matmul
        Tensors: matrix_transpose=matrixTranspose vecdot tensordot outer
        : LinAlgError=InvalidArgumentException
    """),
    "Fft": {},
    "Rng": _table("""
        Rng: seed=create shuffle=permutation rand=random random_sample=random ranf=random
        Rng: sample=random randn=standardNormal randint=integers Generator= RandomState=
    """),
    "Logits": _table("""
        Pipeline: Pipeline= load
        : Batcher Decoder Tokenizer Generated=Pipeline$Generated QueueFullError=QueueFullException
        : ClosedError=InvalidArgumentException Segment=Pipeline$Segment
    """),
}

# By reason: the names that Java lacks.
LEFT_OUT = {
    "It names a type for Python's annotations, or is part of Python's own machinery": """
        DTypeLike DeviceLike ShapeLike TensorLike __array_namespace_info__ __version__ dtypes
        exceptions lib typing ufunc from_dlpack iterable isscalar ChatOptions ExportOptions
        GenerateOptions
    """,
    "Java prints warnings, and has no classes for them": """
        ExportWarning FallbackWarning HabitWarning LostWriteWarning errstate geterr seterr
    """,
    "Java's Math, Double, Boolean and ByteOrder have the constants": """
        e euler_gamma inf nan pi False_ True_ little_endian
    """,
    "It is one of NumPy's scalar types, and Java has DType alone": """
        byte cdouble complexfloating csingle double floating generic half inexact int_ intc integer
        intp long longlong number short signedinteger single ubyte uint uintc uintp ulong ulonglong
        unsignedinteger ushort
    """,
    "A complex tensor has the DType of its parts, and Tensor.complex makes one": """
        complex64 complex128
    """,
    "It asks about dtypes or shapes, and computes no tensor": """
        broadcast_shapes can_cast common_type finfo iinfo iscomplexobj isdtype isrealobj issubdtype
        min_scalar_type promote_types result_type
    """,
    "A Java tensor never changes; Tensor.with and Ops.scatterElements give a changed copy": """
        copy copyto fill_diagonal place positive put put_along_axis putmask
    """,
    "It is about the layout of memory, which Java does not see": """
        asarray_chkfinite ascontiguousarray asfortranarray require
    """,
    "It reads or writes files or text, which Java's own libraries do": """
        array2string array_repr array_str base_repr binary_repr format_float_positional
        format_float_scientific fromfile fromstring genfromtxt get_printoptions loadtxt
        printoptions save savetxt savez savez_compressed set_printoptions
    """,
    "It takes a Python function, or takes or gives a Python iterator; in Java, write the loop": """
        apply_along_axis apply_over_axes fromfunction fromiter mask_indices ndenumerate ndindex
        piecewise vectorize
    """,
    "It is written with Python's brackets or nested lists; meshgrid and concat do its work": """
        block c_ mgrid ogrid r_
    """,
    "Its result has no one form; expandDims and histogram2d do most of its work": """
        atleast_3d histogramdd
    """,
}
_LEFT_OUT = {name for names in LEFT_OUT.values() for name in names.split()}


def public_names(namespace: Any) -> list[str]:
    names = getattr(namespace, "__all__", None) or dir(namespace)
    return [name for name in names if name in _LEFT_OUT or not name.startswith("_")]


def generated(owner: str) -> Iterator[tuple[str, Any]]:
    """The functions of a generated class, each with its path below `eagerops`."""
    found: dict[str, tuple[str, Any]] = {}
    for prefix, namespace in NAMESPACES[owner].items():
        for name in public_names(namespace):
            if name not in ELSEWHERE[owner] and name not in _LEFT_OUT:
                found.setdefault(name, (prefix + name, getattr(namespace, name)))
    for path, python in found.values():
        if isinstance(python, type) or not callable(python):
            raise TypeError(f"eagerops.{path} is no function; say where Java has it in {__file__}")
    return (found[name] for name in sorted(found))
