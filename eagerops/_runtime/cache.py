"""Looking at, emptying and limiting the session pools."""

from __future__ import annotations

from eagerops._errors import InvalidTypeError, InvalidValueError
from eagerops._runtime.device import DeviceLike, chosen_or_default, opened
from eagerops._runtime.pool import CacheInfo, limits

_MOST_THREADS = 1024


def cache_info(device: DeviceLike | None = None) -> CacheInfo:
    """The counts of a device's cache of compiled ops.

    An op is compiled for its dtypes and ranks, and not for its lengths.

    Args:
        device: Whose cache to look at; by default, the default device's.

    Returns:
        Its `hits`, `misses`, `evictions`, `size` and `max_size`.

    Examples:
        >>> eo.clear_cache()
        >>> for length in 1, 2, 3:
        ...     y = eo.exp(np.ones(length))
        >>> eo.cache_info().misses
        1
    """
    return chosen_or_default(device)._pool.info()


def clear_cache() -> None:
    """Drop every device's compiled ops, give their memory back, and reset the counts.

    Tensors and loaded models stay as they are.
    """
    for device in [*opened.values()]:
        device._clear()


def configure(*, cache_size: int | None = None, threads: int | None = None) -> None:
    """Set limits for the whole process. One that is not given stays as it is.

    Args:
        cache_size: The number of compiled ops that each device keeps, 1024 at first.
        threads: The number that a large op, or a model loaded from now on, may use. The initial
            value, 0, means one for each physical core that the process may use.

    Examples:
        >>> eo.configure(cache_size=1024)
        >>> eo.cache_info().max_size
        1024
    """
    _check_count("cache_size", cache_size, 1, 2**31)
    check_threads(threads)
    pools = [device._pool for device in opened.values()]
    if cache_size is not None:
        limits.cache_size = cache_size
        for pool in pools:
            pool.trim()
    if threads is not None:
        limits.threads = threads
        for pool in pools:
            pool.drop_threads()


def check_threads(threads: int | None) -> None:
    _check_count("threads", threads, 0, _MOST_THREADS)


def _check_count(name: str, value: int | None, least: int, most: int) -> None:
    if value is None:
        return
    if not isinstance(value, int) or isinstance(value, bool):
        raise InvalidTypeError(f"{name} must be an integer, not {type(value).__name__}")
    if not least <= value <= most:
        raise InvalidValueError(f"{name} must be from {least} to {most}, not {value}")
