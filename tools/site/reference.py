"""The pages of the Python reference, which mkdocstrings fills from the docstrings."""

import json
from importlib import import_module

import eagerops
from eagerops import _array

MODULES = (
    "fft linalg random generation backend java ops ops.ml "
    "numpy numpy.fft numpy.linalg numpy.random numpy.lib.stride_tricks"
).split()


def reference_pages() -> dict[str, str]:
    """The Markdown of each page, by its address. Every public name is on one of them."""
    functions = sorted(_array.__all__)
    rest = sorted({*eagerops.__all__} - {*functions, *MODULES, "Tensor"}, key=str.lower)
    pages = {
        "eagerops": _page("eagerops", "eagerops", rest),
        "tensor": _page("The Tensor class", "eagerops", ["Tensor"]),
        "array-functions": _page("Array functions", "eagerops", functions),
    }
    for name in MODULES:
        module = f"eagerops.{name}"
        names = [x for x in import_module(module).__all__ if f"{name}.{x}" not in MODULES]
        pages[name] = _page(module, module, sorted(names, key=str.lower))
    return {f"reference/{name}.md": text for name, text in pages.items()}


def _page(title: str, module: str, names: list[str]) -> str:
    summary = import_module(module).__doc__ if title == module else ""
    options = json.dumps({"options": {"heading_level": 2}})
    entries = [f"::: {module}.{name}\n    {options}" for name in names]
    return "\n\n".join([f"# {title}", summary or "", *entries])
