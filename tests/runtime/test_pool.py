from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import eagerops as eo
from eagerops import ops
from tests.helpers import run_python

x = np.float32([-1, 2])


@pytest.fixture(autouse=True)
def empty_pool():
    eo.clear_cache()
    yield
    eo.configure(cache_size=1024, threads=0)


def test_models_are_keyed_on_dtype_and_rank_but_not_shape():
    for shape in (1,), (5,), (100_000,), (1, 1):
        ops.Neg(np.ones(shape, np.float32))
    ops.Neg(np.ones(1, np.int32))
    assert eo.cache_info() == (2, 3, 0, 3, 1024)
    eo.clear_cache()
    assert eo.cache_info() == (0, 0, 0, 0, 1024)


def test_every_spelling_shares_a_session_but_one_and_true_do_not():
    ops.Softmax(x), eo.call("Softmax", x), eo.op("Softmax", axis=-1)(eo.asarray(x))
    assert eo.cache_info().misses == 1
    ops.CumSum(x, 0, reverse=1), ops.CumSum(x, 0, reverse=True)
    assert eo.cache_info().misses == 3


def test_the_least_recently_used_goes_first():
    eo.configure(cache_size=2)
    for op in ops.Neg, ops.Abs, ops.Neg, ops.Exp, ops.Neg:
        op(x)
    assert eo.cache_info() == (2, 3, 1, 2, 2)
    eo.configure(cache_size=1)
    ops.Neg(x)
    assert eo.cache_info() == (3, 3, 2, 1, 1)


@pytest.mark.parametrize("limits", [{"cache_size": 0}, {"threads": -1}, {"threads": 1.5}])
def test_bad_limits(limits):
    with pytest.raises(eo.Error, match=next(iter(limits))):
        eo.configure(**limits)


def test_many_threads_with_evictions(device):
    eo.configure(cache_size=3)

    def work(number):
        slope, size = number % 7, 70_000 if number % 5 == 0 else 2
        if number % 50 == 0:
            eo.clear_cache()
        result = ops.LeakyRelu(np.full(size, -1, np.float32), alpha=float(slope), device=device)
        return (result.numpy() == -slope).all()

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(400)))
    assert eo.cache_info().size <= 3


@pytest.mark.cpu_only
def test_threads_and_memory_are_bounded_and_nothing_spins():
    child = run_python(
        """
        import psutil, time
        process, large = psutil.Process(), np.ones(4_000_000, np.float32)
        eo.configure(threads=3)
        start = process.num_threads()
        ops.Neg(large[:100])
        assert process.num_threads() == start
        ops.Neg(large)
        assert process.num_threads() == start + 2
        memory = process.memory_info().rss
        for slope in range(40):
            ops.LeakyRelu(large, alpha=float(slope))
        assert process.num_threads() == start + 8 * 2
        assert process.memory_info().rss - memory < 60e6
        held = [ops.Neg(large) for _ in range(8)]
        peak = process.memory_info().rss
        del held
        eo.clear_cache()
        assert process.num_threads() == start
        assert peak - process.memory_info().rss > 100e6

        import onnx
        text = '<ir_version: 8, opset_import: ["": 17]> m (float[N] x) => (float[N] y) {y = Exp(x)}'
        unused, model = (eo.load(onnx.parser.parse_model(text)) for _ in range(2))
        ops.Neg(model(large)[0])
        busy = time.process_time()
        time.sleep(0.3)
        assert time.process_time() - busy < 0.02
        """
    )
    assert child.stderr == ""
