"""Writing the nodes that are still needed as an ONNX graph."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import onnx

from eagerops import _dtypes as dt
from eagerops._trace.simplifier.cuts import cuts_of
from eagerops._trace.simplifier.terms import PLAIN_DTYPES, Body, Step, Term

# A subgraph has its own copy of a constant up to this size, since a capture costs time in each run.
_LARGEST_COPIED_BYTES = 1024


class Needs:
    """The values that some results need, and the nodes that have to run."""

    def __init__(self, steps: Sequence[Step], results: Sequence[Term]) -> None:
        self.terms: set[Term] = set()
        self.steps: set[Step] = set()
        self._mark(steps, results)

    def _mark(self, steps: Sequence[Step], results: Sequence[Term]) -> None:
        self.terms.update(results)
        for step in reversed(steps):
            if step.may_fail or not self.terms.isdisjoint(step.outputs):
                self.steps.add(step)
                self.terms.update(step.inputs)
                for body in (step.bodies or {}).values():
                    self._mark(body.steps, body.results)


class Writer:
    def __init__(self, needs: Needs) -> None:
        self._running = needs.steps
        self._names: dict[Term, str] = {}
        self._numbers = itertools.count()
        self._root = onnx.GraphProto()

    def root(self, body: Body) -> onnx.GraphProto:
        """Its inputs and outputs have the names that `body.source` declares."""
        self._fill(self._root, body, keeps_names=True)
        return self._root

    def _fill(self, graph: onnx.GraphProto, body: Body, keeps_names: bool = False) -> None:
        graph.name = self._new_name()
        graph.input.extend(body.source.input)
        graph.output.extend(body.source.output)
        for declared in () if keeps_names else (*graph.input, *graph.output):
            declared.name = self._new_name()
        self._names.update(zip(body.parameters, (x.name for x in graph.input), strict=True))
        steps = [*_with_splits([step for step in body.steps if step in self._running])]
        unclaimed = {y for step in steps for y in step.outputs}
        copies = []
        for declared, y in zip(graph.output, body.results, strict=True):
            if y in unclaimed:
                unclaimed.remove(y)
                self._names[y] = declared.name
            else:  # An input, a constant or a repeated value needs a node of its own.
                copies.append((y, declared.name))
        constants: dict[Term, str] = {}
        for step in steps:
            self._write(graph, step, [self._name(graph, x, constants) for x in step.inputs])
        for y, name in copies:
            graph.node.add(
                op_type="Identity", input=[self._name(graph, y, constants)], output=[name]
            )

    def _write(self, graph: onnx.GraphProto, step: Step, inputs: list[str]) -> None:
        if _follows_a_cast(step):
            apart = graph.node.add(op_type="Identity", input=inputs, output=[self._new_name()])
            inputs = [*apart.output]
        outputs = [self._names.setdefault(y, self._new_name()) for y in step.outputs]
        node = graph.node.add(op_type=step.op_type, input=inputs, output=outputs)
        node.attribute.extend(
            itertools.starmap(onnx.helper.make_attribute, step.attributes.items())
        )
        if step.source is None:
            return
        node.domain = step.source.domain
        node.output[:] = [old and new for old, new in zip(step.source.output, outputs, strict=True)]
        for attribute in step.source.attribute:
            if step.bodies and attribute.name in step.bodies:
                inner = node.attribute.add(name=attribute.name, type=attribute.type).g
                self._fill(inner, step.bodies[attribute.name])
            else:
                node.attribute.append(attribute)

    def _name(self, graph: onnx.GraphProto, x: Term | None, constants: dict[Term, str]) -> str:
        if x is None:
            return ""
        if x.constant is None:
            return self._names[x]
        if x.constant.nbytes > _LARGEST_COPIED_BYTES:
            graph, constants = self._root, self._names
        if x not in constants:
            constants[x] = self._new_name()
            graph.initializer.append(onnx.numpy_helper.from_array(x.constant, constants[x]))
        return constants[x]

    def _new_name(self) -> str:
        return f"/{next(self._numbers)}"


def _follows_a_cast(step: Step) -> bool:
    """ORT merges such pairs, and loses a rounding, or a value that a subgraph uses."""
    if step.op_type != "Cast" or not step.first.step:
        return False
    return step.first.step.op_type == "Cast" and step.first.dtype != dt.bool_


def _with_splits(steps: list[Step]) -> Iterator[Step]:
    """Slices that share most of an axis out among them are one Split, which is quicker."""
    runs: dict[tuple[Term, int], list[tuple[int, int, Step]]] = defaultdict(list)
    for step in steps:
        if step.op_type == "Slice" and not step.may_fail and step.first.dtype in PLAIN_DTYPES:
            cuts = cuts_of(step) or {}
            for axis, cut in cuts.items() if len(cuts) == 1 else ():
                length = step.first.dims[axis]
                if isinstance(length, int) and (places := cut.places(length)) and places.step == 1:
                    runs[step.first, axis].append((places.start, places.stop, step))
    splits: dict[Step, Step] = {}
    for (x, axis), parts in runs.items():
        if split := _split(x, axis, parts):
            splits.update((step, split) for _, _, step in parts)
    return iter(dict.fromkeys(splits.get(step, step) for step in steps))


def _split(x: Term, axis: int, parts: list[tuple[int, int, Step]]) -> Step | None:
    length, by_ends = x.dims[axis], {(start, stop): step.result for start, stop, step in parts}
    assert isinstance(length, int)
    pieces = [*itertools.pairwise(sorted({0, length}.union(*by_ends)))]
    if len(by_ends) < len(parts) or not by_ends.keys() <= {*pieces}:
        return None
    is_last = axis == len(x.dims) - 1  # There a Split of two copies faster than one Slice.
    if 2 * sum(stop - start for start, stop in by_ends) < length:
        return None
    if len(parts) < 2 and not (is_last and length == 2):
        return None
    sizes = np.array([stop - start for start, stop in pieces], dt.int64)
    outputs = tuple(by_ends.get(piece) or Term(x.dtype, None) for piece in pieces)
    inputs = x, Term(sizes.dtype, sizes.shape, constant=sizes)
    return Step("Split", inputs, {"axis": axis}, False, outputs)
