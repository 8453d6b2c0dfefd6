"""`Rule`, the record of all that we know about one op, and the parts that it is made of."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from eagerops import _dtypes as dt
from eagerops._compiler.graph import Graph
from eagerops._compiler.input_class import InputClass
from eagerops._compiler.node import Node
from eagerops._compiler.target import Providers
from eagerops._compiler.value import Value
from eagerops._compiler.widening import Widening
from eagerops._dtypes import DType
from eagerops._errors import Error
from eagerops._runtime import binding

FLOATS = (dt.float16, dt.bfloat16, dt.float32, dt.float64)

# A call's data: arrays, a device's buffers, lists for sequences, and None for omitted inputs.
Inputs: TypeAlias = Sequence[Any]
Shapes: TypeAlias = Sequence[tuple[int, ...]]
# A version of ORT, such as (1, 32).
Release: TypeAlias = tuple[int, int]
# Returns the node's outputs, or None to leave this node to the next means.
Build: TypeAlias = Callable[[Graph, Node], Value | Sequence[Value] | None]


@dataclass(frozen=True, eq=False)
class Rewrite:
    """A small graph that takes the place of a node. Make one with `rewrite` or `fallback`."""

    build: Build
    dtypes: Collection[DType] | None = None
    on: Providers = Providers.ALL
    before: Release | None = None
    fault: bool = False
    strict_only: bool = False
    any_version: bool = False

    @property
    def is_tuning(self) -> bool:
        return not self.fault and self.on is not Providers.ALL

    def applies(self, graph: Graph, node: Node) -> bool:
        return (
            (graph.target.is_portable or _is_before(self.before))
            and graph.provider_of(node) in self.on
            and not (graph.target.is_portable and self.is_tuning)
            and (node.strict or not self.strict_only)
            and (self.dtypes is None or node.present[0].type.dtype in self.dtypes)
        )

    def __call__(self, graph: Graph, node: Node) -> list[Value] | None:
        built = self.build(graph, node)
        if built is None:
            return None
        return [built] if isinstance(built, Value) else list(built[: node.outputs])


def rewrite(
    *,
    dtypes: Collection[DType] | None = None,
    on: Providers = Providers.ALL,
    before: Release | None = None,
    fault: bool = True,
    strict_only: bool = False,
    any_version: bool = False,
) -> Callable[[Build], Rewrite]:
    """A graph to use although there is a kernel. The nodes that it emits are not handed back to it.

    Args:
        dtypes: Those of the node's first input that it is for; by default all.
        on: The providers that it is for.
        before: The release of ORT from which it is no longer needed. Exports keep it.
        fault: Whether it answers a fault of ORT, which a test must then show to be still there.
        strict_only: Whether it only cares for NaN, signed zeros or the last bit; see `Node.strict`.
        any_version: Whether it also takes versions of the op that mean something else than the
            newest. Otherwise it is given the node in the newest form.
    """
    return lambda build: Rewrite(build, dtypes, on, before, fault, strict_only, any_version)


def fallback(*, dtypes: Collection[DType] | None = None) -> Callable[[Build], Rewrite]:
    """A graph to use only where the provider has no kernel."""
    return lambda build: Rewrite(build, dtypes)


@dataclass(frozen=True)
class Check:
    """A refusal of inputs that ORT would answer wrongly or die of. Make one with `check`."""

    run: Callable[..., None]
    before: Release | None
    breaks_fusion: bool


def check(
    *, before: Release | None = None, breaks_fusion: bool = False
) -> Callable[[Callable[..., None]], Check]:
    """A function of the node and its input data, which is called before each run and may raise.

    With `breaks_fusion`, a fused graph stops before the op so that the check is made there too.
    That is for kernels that die of such input, and that take far longer than a run of their own.
    """
    return lambda run: Check(run, before, breaks_fusion)


@dataclass(frozen=True, kw_only=True)
class Rule:
    """The fields are used from top to bottom, and the items of each from first to last."""

    # Once, when the op is given its attributes.

    # The values that an attribute may have, where ORT would take any other for the default.
    choices: Mapping[str, tuple[str | int, ...]] = field(default_factory=dict)
    check_attributes: Callable[[Node], None] | None = None
    # The number of outputs, where the attributes imply it, or else where the inputs do.
    outputs_by_attributes: Callable[[Node], int | None] | None = None
    outputs_by_inputs: Callable[[Sequence[Value | None], InputClass], int] | None = None

    # For each call, to choose its model. Nothing has checked the inputs yet.

    classify: Callable[[Node, Inputs], InputClass] | None = None

    # When that model is compiled; see `legalize`.

    # Whether it draws on `Node.random_input`.
    is_random: bool = False
    rewrites: Sequence[Rewrite] = ()
    # Changes of meaning that a comparison of signatures cannot see: the version that brought each,
    # and which nodes it touches. ORT accepts a restamped node and computes something else.
    changed_in: Mapping[int, Callable[[Node], bool]] = field(default_factory=dict)
    fallbacks: Sequence[Rewrite] = ()
    widening: Widening | Callable[[Node], Widening] = Widening.ARITHMETIC
    # Whether its kernels multiply matrices.
    multiplies: bool = False
    # Whether its kernels log a false alarm as they are made, past the session's log level.
    logs_warnings: bool = False

    # Before each run.

    checks: Sequence[Check] = ()
    # Why these shapes do not fit, or "", where ORT may not notice. A fused graph tests it too.
    shape_misfit: Callable[[Node, Shapes], str] | None = None
    # Whether a device's kernel would get these inputs wrong without saying so.
    needs_cpu: Callable[[Node, Inputs], bool] | None = None

    # After a run has failed: the cause, where it can be told better than ORT tells it.

    explain: Callable[[Node, Inputs], Error | None] | None = None

    @property
    def active_checks(self) -> list[Check]:
        return [each for each in self.checks if _is_before(each.before)]

    def widening_of(self, node: Node) -> Widening:
        return self.widening if isinstance(self.widening, Widening) else self.widening(node)


def always(node: Node) -> bool:
    return True


def when(name: str, *values: str) -> Callable[[Node], bool]:
    """Whether a node's attribute has one of these values."""
    return lambda node: node[name] in values


def _is_before(release: Release | None) -> bool:
    return release is None or release > binding.RELEASE
