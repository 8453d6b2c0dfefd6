"""Makes the calls in the docstrings' examples through each Java overload that can express them.

It starts a JVM, so test_functions.py runs it in a process of its own. It prints each fault, and
then the number of calls. Python's results are the oracle, and their own is NumPy.
"""

import ast
import doctest
import inspect
import numbers
import warnings

import jpype
import numpy as np

import eagerops as eo
import eagerops.numpy
from eagerops import java
from tests.test_docstrings import PACKAGE, scope_for
from tools.java_functions import selection, signatures, sources
from tools.java_functions.signatures import java_name

SEED = 7
WHOLE, REAL, MATRIX = [12, -18, 5], [0.25, -0.5, 0.75], [[1.0, 2.0], [3.0, 5.0]]
# For the functions whose docstrings have no example that Java can follow.
ARGUMENTS = {
    **dict.fromkeys("asinh atanh cbrt cosh deg2rad exp2 frexp modf rad2deg sinh".split(), (REAL,)),
    **dict.fromkeys("acosh isneginf isposinf isreal spacing".split(), ([1.5, np.inf, -np.inf],)),
    **dict.fromkeys("diag_indices_from fliplr flipud".split(), (MATRIX,)),
    **dict.fromkeys("tril_indices_from triu_indices_from vsplit".split(), (MATRIX, 1)),
    **dict.fromkeys("divmod float_power fmax fmin fmod gcd heaviside".split(), (WHOLE, 4)),
    **dict.fromkeys("lcm ldexp logaddexp2".split(), (WHOLE, 4)),
    **dict.fromkeys("beta laplace logistic lognormal".split(), (2.0, 3.0, (2, 2))),
    **dict.fromkeys("chisquare geometric poisson standard_gamma standard_t".split(), (0.5, (3,))),
    "bad_words": (MATRIX, [[0], [1]], [[0, 1]]),
    "bitwise_count": (WHOLE,),
    "dsplit": ([MATRIX], 2),
    "ediff1d": (REAL, 1.0, 2.0),
    "gradient": (MATRIX,),
    "identity": (2,),
    "matvec": (MATRIX, [1.0, -1.0]),
    "standard_exponential": ((3,),),
    "vecmat": ([1.0, -1.0], MATRIX),
}
# These give or take a generator, so FunctionChecks.java has them.
ELSEWHERE = {"default_rng", "sample"}
PRIMITIVES = {
    "boolean": (jpype.JBoolean, bool),
    "double": (jpype.JDouble, numbers.Real),
    "int": (jpype.JInt, numbers.Integral),
    "long": (jpype.JLong, numbers.Integral),
    "String": (jpype.JString, str),
}


def java_class(name):
    return jpype.JClass(f"org.eagerops.{name}")


def examples_of(function):
    """The arguments of each call of it in its docstring."""
    if function.name in ARGUMENTS:
        yield ARGUMENTS[function.name], {"axis": 1} if function.name == "gradient" else {}
        return
    is_numpy = function.path.startswith("numpy.")
    scope = scope_for(PACKAGE / "numpy" if is_numpy else PACKAGE)
    for example in doctest.DocTestParser().get_examples(inspect.getdoc(function.python)):
        if example.exc_msg:
            continue
        for node in ast.walk(ast.parse(example.source)):
            if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == function.name:
                node.func = ast.Name("arguments")
                yield eval(ast.unparse(node), {**scope, "arguments": lambda *a, **k: (a, k)})
        exec(example.source, scope)


def converted(value, kind, types):
    """A Python value as this Java type, or None if it cannot be one."""
    is_listed = isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0
    base, depth = kind.replace("[]", ""), kind.count("[]")
    if kind == "List<Tensor>":
        is_lone_length = not is_listed and "long[]" in types and "long" not in types
        items = value if is_listed else [value] * is_lone_length
        return jpype.java.util.ArrayList([*map(java.to_java, items)]) if len(items) else None
    if kind == "Tensor":
        is_size = "long" in types and "long[]" in types
        return (
            None
            if isinstance(value, str | slice) or (is_listed and is_size)
            else java.to_java(value)
        )
    if kind == "DType":
        return java_class("DType").valueOf(np.dtype(value).name.upper())
    if kind == "Device":
        return java_class("Device").of(str(value))
    primitive, python = PRIMITIVES[base]
    if not depth:
        return primitive(value) if isinstance(value, python) else None
    table = np.array(value if is_listed or base in types else [value], object)
    if table.ndim != depth or not all(isinstance(each, python) for each in table.flat):
        return None
    return jpype.JArray(primitive, depth)(table.tolist())


def java_calls(function, given):
    """Each way to pass these arguments: the parameters with their types, and then the options."""
    optional = [each for each in function.optional if each.name in given]
    for form in function.overloads():
        if {each.name for each, _ in form} == given.keys():
            yield form, []
        if function.has_options and len(form) == len(function.required):
            for at in range(max((len(each.types) for each in optional), default=1)):
                yield form, [(each, each.types[at % len(each.types)]) for each in optional]


def changes_kind(value, kind):
    """A number has no dtype of its own, and a tensor has."""
    if kind == "Tensor":
        return isinstance(value, numbers.Number)
    return kind.startswith("double") and np.asarray(value).dtype.kind != "f"


def parts_of(result):
    if isinstance(result, java_class("Tensor")):
        return [java.from_java(result).numpy()]
    if isinstance(result, jpype.JClass("java.lang.Record")):
        result = [
            each.getAccessor().invoke(result) for each in result.getClass().getRecordComponents()
        ]
    if isinstance(result, list | tuple | jpype.java.util.List):
        return [part for each in result for part in parts_of(each)]
    return [np.asarray(result)]


def check(owner, function, arguments, keywords):
    """Yields once for each call from Java."""
    own = [eo.numpy.random.default_rng(SEED)] * function.is_method
    bound = signatures.python_signature(function.python).bind(*own, *arguments, **keywords)
    given = {name: x for name, x in bound.arguments.items() if name != "self"}
    defaults = {
        each.name: each.default
        for each in function.parameters
        if type(each.default) in (bool, int, float, str)
    }
    required = {each.name for each in function.required}
    given = {**{name: defaults[name] for name in required & defaults.keys()}, **given}
    nones = {each.name for each in function.optional if each.default is None}
    given = {name: x for name, x in given.items() if x is not None or name not in nones}
    if any(x is None or name in function.dropped for name, x in given.items()):
        return
    if not required <= given.keys():
        return
    expected = parts_of(function.python(*own, *arguments, **keywords))
    # An option that is set to its default must change nothing, which tries the other setters.
    for values in (given, {**defaults, **given}):
        for form, options in java_calls(function, values):
            made = {x.name: converted(values[x.name], kind, x.types) for x, kind in form + options}
            if any(each is None for each in made.values()):
                continue
            passed = [made[each.name] for each, _ in form]
            if function.has_options and (options or len(form) == len(required)):
                settings = {java_name(each.name): made[each.name] for each, _ in options}
                passed.append(lambda o, all=settings: [getattr(o, k)(v) for k, v in all.items()])
            target = java_class(owner).create(SEED) if function.is_method else java_class(owner)
            place = f"{function.name}{[(each.name, kind) for each, kind in form + options]}"
            try:
                found = parts_of(getattr(target, java_name(function.name))(*passed))
                is_exact = not any(changes_kind(values[x.name], kind) for x, kind in form + options)
                for ours, theirs in zip(found, expected, strict=True):
                    assert ours.shape == theirs.shape
                    np.testing.assert_allclose(ours, theirs, rtol=1e-6, strict=is_exact)
            except Exception as error:
                print(place, " ".join(f"{type(error).__name__} {error}".split())[:300])
            yield


def main():
    warnings.simplefilter("ignore")
    java.start("-XX:TieredStopAtLevel=1")
    total = 0
    for owner in selection.NAMESPACES:
        for function in sources.functions_of(owner):
            if function.name not in ELSEWHERE:
                with java_class("Scope").open():
                    cases = examples_of(function)
                    count = sum(1 for case in cases for _ in check(owner, function, *case))
                if not count:
                    print(f"{function.name} has no example that Java can follow; add ARGUMENTS")
                total += count
    print(total)
