"""`eagerops java`: the command line of `java`, run in a JVM inside this process."""

from __future__ import annotations

import os
import shlex
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import jpype

from eagerops._errors import InvalidValueError, MissingFileError, UnsupportedError
from eagerops.java import _functions, _jvm

USAGE = "eagerops java [JVM options] [-cp PATH] (Main | Main.java | -jar app.jar) [arguments]"
_CLASSPATH = ("-cp", "-classpath", "--class-path")
# `java` takes these with a space before the value, and the JVM itself only with "=".
_WITH_VALUE = frozenset(
    "--add-exports --add-modules --add-opens --add-reads --enable-native-access --limit-modules "
    "--module-path --patch-module --source --upgrade-module-path".split()
)
_FOR_SOURCE = (
    "--add-modules=ALL-DEFAULT",
    "--add-exports=jdk.compiler/com.sun.tools.javac.launcher=ALL-UNNAMED",
)


@dataclass
class Command:
    classpath: str
    options: list[str] = field(default_factory=list)
    mode: str = "class"
    target: str = ""
    arguments: list[str] = field(default_factory=list)


def launch(words: Sequence[str]) -> None:
    """Run the program. The JVM ends the process, so this does not return."""
    command = parse([*shlex.split(os.environ.get("JDK_JAVA_OPTIONS", "")), *words])
    options = [*(_FOR_SOURCE if command.mode == "source" else ()), *command.options]
    # An empty entry is the current folder.
    entries = [entry or "." for entry in command.classpath.split(os.pathsep)]
    _functions.warn_as_a_library()
    _jvm.boot(options, entries, java_owns_process=True)
    launcher = jpype.JClass("org.eagerops.internal.Launcher")
    launcher.launch(command.mode, command.target, command.arguments)


def parse(words: Sequence[str]) -> Command:
    command = Command(os.environ.get("CLASSPATH", "."))
    rest = deque(words)

    def value_of(option: str) -> str:
        if not rest:
            raise InvalidValueError(f"{option} needs a value")
        return rest.popleft()

    while rest and rest[0].startswith(("-", "@")):
        word = rest.popleft()
        if word.startswith("@"):
            rest.extendleft(reversed(_argument_file(word[1:])))
            continue
        name, has_value, value = ("--module-path" if word == "-p" else word).partition("=")
        if name in _CLASSPATH:
            command.classpath = value if has_value else value_of(name)
        elif name in ("-m", "--module"):
            raise UnsupportedError("put the module on the class path, and name its main class")
        elif name == "-jar":
            command.mode = "jar"
        elif name in _WITH_VALUE:
            value = value if has_value else value_of(name)
            if name == "--source":
                name, command.mode = "-Djdk.internal.javac.source", "source"
            command.options.append(f"{name}={value}")
        elif name not in ("-server", "-client"):
            command.options.append(word)
    if not rest:
        raise InvalidValueError(f"name the program to run: {USAGE}")
    command.target, *command.arguments = rest
    if command.mode == "jar":
        command.classpath = command.target
    elif command.target.endswith(".java"):
        command.mode = "source"
    if command.mode != "class" and not os.path.isfile(command.target):
        raise MissingFileError(f"there is no file {command.target}")
    return command


def _argument_file(name: str) -> list[str]:
    try:
        return shlex.split(Path(name).read_text(encoding="utf-8"), comments=True)
    except (OSError, ValueError) as error:
        raise InvalidValueError(f"cannot read the argument file {name}: {error}") from None
