"""Looking at, emptying and limiting the session pools."""

from __future__ import annotations

from eagerops._errors import InvalidTypeError, InvalidValueError
from eagerops._runtime.device import DeviceLike, chosen_or_default, opened
from eagerops._runtime.pool import CacheInfo, limits

_MOST_THREADS = 1024


def cache_info(device: DeviceLike | None = None) -> CacheInfo:
    """Hits, misses, evictions and size of a device's pool; by default, the default device's."""
    return chosen_or_default(device)._pool.info()


def clear_cache() -> None:
    """Drop every device's op sessions, give their memory back, and reset the counts."""
    for device in [*opened.values()]:
        device._clear()


def configure(*, cache_size: int | None = None, threads: int | None = None) -> None:
    """Set the limits. One that is not given stays as it is.

    `cache_size` is the number of compiled ops that each device keeps, 1024 at first.
    `threads` is the number that a large op, or a model loaded from now on, may use; 0, the
    initial value, means one for each physical core that the process may use.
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
