"""`make test-wheel`: what a user of the wheel does first, in one environment."""

import re
import shlex

from tests.generation import tiny_chat


def test_python_java_and_text(new_environment, wheel):
    environment = new_environment().install(wheel)
    environment.check_python()
    environment.check_java()
    assert re.search(r"^cpu +works", environment.run(environment.bin / "eagerops", "doctor"), re.M)

    # Chat needs an extra, and the command that its error gives brings that.
    tiny_chat.write(environment.folder / "model")
    refusal = environment.attempt(environment.bin / "python", "chat.py").stderr
    environment.install(*shlex.split(re.search(r"run: pip install (.*)", refusal)[1]))
    assert environment.python("chat.py") in ("yes\n", "no\n")
