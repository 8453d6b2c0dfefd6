"""What NumPy refuses, we refuse with an error of our own."""

import numpy
import pytest

import eagerops as eo
import eagerops.numpy
from tests.numpy.oracle import function_of, in_numpy, inputs

CALLS = """
np.arange("a")
np.linspace(0, 1, (3, 4))
np.linspace(0, 1, 3, axis=2)
np.mgrid[3]
np.r_["x", v]
np.float32(1, 2)
np.frombuffer(b"abc", np.int16)
a.reshape(-1, order=1)
np.rot90(t, 1, (1,))
np.concatenate(a, a)
np.block([(1, 2)])
np.delete(v, True)
np.delete(v, None)
np.insert(v, 1.5, 0)
np.ravel_multi_index((3, 1), (4, 4), mode=("clip",))
np.ravel_multi_index(3, (4,))
np.place(a, a == a, [])
np.copyto(v, 0, where=v.argsort())
np.sum(v, where=v.argsort())
np.sqrt(v, where=v.argsort())
np.sum(a, initial=v)
np.add(v, 1, casting="x")
np.add.accumulate(a, None)
np.add.reduceat(v, 1)
np.digitize(v * 1j, [0])
np.vectorize(abs)([])
np.vectorize(3)
a.fill(a[0])
a.sort(None)
del a[0]; a
""".strip().splitlines()


@pytest.mark.cpu_only
@pytest.mark.parametrize("call", CALLS)
def test_refused(call):
    function, arrays = function_of(call), inputs("float32")
    with pytest.raises((AttributeError, IndexError, TypeError, ValueError)):
        in_numpy(function, *arrays)
    with pytest.raises(eo.Error):
        function(eagerops.numpy, *map(eo.asarray, arrays))


def test_a_big_endian_view_is_refused():
    with pytest.raises(eo.UnsupportedError, match="little-endian"):
        eo.asarray(numpy.zeros(4, "u1")).view(">u2")
