"""Running a fused function on each kind of graph, and seeing which nodes those have."""

from collections import Counter
from unittest import mock

import numpy as np

import eagerops as eo
import eagerops.numpy as enp
from eagerops._compiler.graph import subgraphs
from eagerops._trace import program, variants
from tests.helpers import assert_same


def ramp(*shape, dtype=np.float32):
    return np.arange(1, np.prod(shape) + 1).astype(dtype).reshape(shape)


def nodes_of(graph):
    for node in graph.node:
        yield node
        for body in subgraphs(node):
            yield from nodes_of(body)


class Graphs(list):
    """The ops of each graph that is made inside the block. None may fail to load, or to run."""

    def __enter__(self):
        make_plan, as_one_graph = variants.make_plan, program._Fused.as_one_graph

        def recorded(function, *arguments):
            ops = Counter(node.op_type for node in nodes_of(function._models[0].graph))
            try:
                plan = make_plan(function, *arguments)
            except eo.Error as error:
                raise AssertionError(error) from None
            self.append(ops)
            return plan

        def counted(*arguments):
            variant, outputs = as_one_graph(*arguments)
            self.failed_runs += variant is None
            return variant, outputs

        self.failed_runs = 0
        self._patches = [
            mock.patch.object(variants, "make_plan", recorded),
            mock.patch.object(program._Fused, "as_one_graph", counted),
        ]
        for patch in self._patches:
            patch.start()
        return self

    def __exit__(self, *exception):
        for patch in self._patches:
            patch.stop()


def graphs_for(function, *calls, ulps=0):
    """Of `function(np, *arrays)`, which is compared with NumPy in each call."""
    fused = eo.fuse(lambda *tensors: function(enp, *tensors))
    with Graphs() as graphs:
        for call in calls:
            expected = function(np, *(x.copy() for x in call))
            assert_same(fused(*(eo.asarray(x.copy()) for x in call)), expected, ulps)
    assert not graphs.failed_runs
    return graphs


def specialized(function, *arrays, ulps=0):
    """The ops of the graph for just these lengths."""
    return graphs_for(function, *[arrays] * 3, ulps=ulps)[-1]


def general(function, *arrays, ulps=0):
    """The ops of the graph for any lengths. It is traced on arrays that are one longer."""
    longer = [np.pad(x, (0, 1), "edge") if x.ndim else x for x in arrays]
    (ops,) = graphs_for(function, longer, arrays, ulps=ulps)
    return ops
