"""The `eagerops` command."""

from __future__ import annotations

import argparse
import io
import sys
from collections.abc import Sequence

import eagerops
from eagerops._cli import doctor, java, ops
from eagerops._errors import Error, InvalidValueError


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="eagerops", description=eagerops.__doc__)
    parser.add_argument("--version", action="version", version=eagerops.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    listing = commands.add_parser("ops", help="list the ops, or show how one runs for each dtype")
    listing.add_argument("name", nargs="?", metavar="NAME")
    listing.add_argument("--domain", help="such as ai.onnx.ml or com.microsoft")
    listing.add_argument("--device", default="cpu")
    listing.set_defaults(run=lambda given: ops.run(given.name, given.domain, given.device))

    checking = commands.add_parser("doctor", help="show which devices work, and why others do not")
    checking.set_defaults(run=lambda given: doctor.run())

    # Every word after "java" is the JVM's or the program's, "--" and "-h" included.
    words = [*(sys.argv[1:] if arguments is None else arguments)]
    ours = 1 if words[:1] == ["java"] else len(words)
    launching = commands.add_parser("java", help="run a Java program that uses org.eagerops")
    launching.set_defaults(run=lambda given: java.run(words[ours:]))

    locating = commands.add_parser("classpath", help="print the path of the jar, building it once")
    locating.set_defaults(run=lambda given: java.print_classpath())

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="surrogateescape")  # A path is printed as the bytes it is.
    given = parser.parse_args(words[:ours])
    try:
        _check_encoding(words)
        return int(given.run(given) or 0)
    except Error as error:
        print(f"eagerops: {error}", file=sys.stderr)
        return 1


def _check_encoding(words: Sequence[str]) -> None:
    """Neither onnx nor the JVM can be given bytes that the locale does not decode."""
    for word in words:
        try:
            word.encode()
        except UnicodeEncodeError:
            raise InvalidValueError(f"{word!r} is not valid text in this locale") from None
