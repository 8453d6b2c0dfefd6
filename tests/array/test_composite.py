import eagerops as eo


def test_growing_shapes_compile_nothing_new():
    def step(length):
        x = eo.ones((2, length, 4), eo.float32)
        x[:, length - 1] = 2
        joined = eo.concat([x, x[:, -1:]], axis=1).reshape(2, -1)
        return eo.topk(eo.softmax(joined), length).values.mean(-1) + eo.arange(length).sum()

    step(2)
    before = eo.cache_info().misses
    for length in range(3, 30):
        step(length)
    assert eo.cache_info().misses == before


def test_a_function_of_several_ops_is_one_call():
    x = eo.ones(3, eo.float32)
    before = eo.cache_info()
    eo.logsumexp(x)
    after = eo.cache_info()
    assert after.hits + after.misses == before.hits + before.misses + 1
