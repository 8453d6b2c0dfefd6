"""`eagerops java` and `eagerops classpath`. No other command should pay for importing JPype."""

from __future__ import annotations

from collections.abc import Sequence


def run(words: Sequence[str]) -> None:
    from eagerops.java import _launcher  # noqa: PLC0415

    if words[:1] in (["-h"], ["--help"]):
        print(f"usage: {_launcher.USAGE}")
    else:
        _launcher.launch(words)


def print_classpath() -> None:
    from eagerops.java import classpath  # noqa: PLC0415

    print(classpath())
