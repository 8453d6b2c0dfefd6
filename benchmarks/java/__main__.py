"""Java beside Python on each host, and the same glue in eagerops, DJL and ORT's Java API."""

import argparse
import json
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.java import bridge, glue
from benchmarks.java.turns import PROGRAMS, Jvm
from eagerops.java import _jdk
from tests.helpers import DATA, ROOT
from tests.java import hosts
from tools.export_models import export

PARTS = ("ops", "t5", "glue", "memory")
SOURCES = *PROGRAMS.glob("*.java"), ROOT / "examples" / "java" / "Translate.java"
HOSTS = (
    ("plain `java`", hosts.PLAIN),
    ("launcher", hosts.JPYPE_NEW),
    ("launcher", hosts.JPYPE),
    ("JNA", hosts.JNA),
)


def start_hosts(running: ExitStack, classes: Path, *arguments: object) -> dict[str, Jvm]:
    return {
        f"{name}, JDK {_jdk.version(Path(host.env['JAVA_HOME']))}": running.enter_context(
            Jvm(host.command(classes, "Contenders", *arguments), host.env)
        )
        for name, host in HOSTS
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parts = parser.parse_args().parts or PARTS
    if unknown := {*parts} - {*PARTS}:
        parser.error(f"there is no part {unknown.pop()}")
    if {version >= hosts.FOREIGN for version in hosts.jdks()} != {False, True}:
        parser.error("it needs JDK 17 or 21, and a later one; name them in EAGEROPS_TEST_JDKS")
    case = json.loads((DATA / "t5-small.json").read_bytes())["cases"][0]
    with tempfile.TemporaryDirectory() as folder:
        classes = hosts.compile_java(SOURCES, Path(folder))
        for part in parts:
            with ExitStack() as running:
                if part == "glue":
                    glue.compare(running, classes / "glue", export("t5-small"), case)
                elif part == "t5":
                    t5 = export("t5-small")
                    bridge.t5(start_hosts(running, classes, t5, *case["input_ids"][0]), t5, case)
                else:
                    (bridge.ops if part == "ops" else bridge.memory)(start_hosts(running, classes))


if __name__ == "__main__":
    main()
