"""The other sources, the extras, and the oldest and newest of what pyproject.toml allows."""

import shutil

from packaging.requirements import Requirement

from tests.generation import tiny_chat
from tests.helpers import ROOT
from tests.installs.environments import PROJECT, claimed_pythons, conda_python


def check_everything(environment):
    environment.check_python()
    environment.check_java()
    tiny_chat.write(environment.folder / "model")
    assert environment.python("chat.py") in ("yes\n", "no\n")


def test_the_sdist(new_environment, sdist):
    check_everything(new_environment().install(f"{sdist}[text]"))


def test_a_git_url(new_environment):
    """It has what is committed."""
    environment = new_environment().install(f"git+{ROOT.as_uri()}")
    check_everything(environment.install("eagerops[text]"))


def test_the_oldest_python_with_the_oldest_dependencies(new_environment, wheel):
    version = claimed_pythons()[0]
    assert PROJECT["requires-python"] == f">={version}"
    wanted = map(Requirement, PROJECT["dependencies"] + PROJECT["optional-dependencies"]["text"])
    oldest = [str(requirement).replace(">=", "==") for requirement in wanted]
    check_everything(new_environment(conda_python(version)).install(wheel, *oldest))


def test_the_newest_python(new_environment, wheel):
    environment = new_environment(conda_python(claimed_pythons()[-1]))
    check_everything(environment.install(f"{wheel}[text]"))


def test_the_examples_extra(new_environment, wheel):
    environment = new_environment().install(f"{wheel}[examples]")
    examples = shutil.copytree(ROOT / "examples", environment.folder / "examples")
    for script in examples.rglob("*.py"):
        environment.python(script, "--help")
    assert "The museum opens" in environment.python(examples / "transcribe.py")


def test_the_docs_extra(new_environment, sdist):
    environment = new_environment()
    environment.run("tar", "--extract", "--strip-components=1", "--file", sdist)
    environment.install(".[docs]").python("-m", "mkdocs", "build")
    assert (environment.folder / "build" / "site" / "tutorial.html").is_file()


def test_the_bench_extra(new_environment, wheel):
    environment = new_environment().install(f"{wheel}[bench]")
    for name in "benchmarks", "examples", "tests", "tools":
        shutil.copytree(ROOT / name, environment.folder / name)
    # One needs CuPy, whose package depends on the CUDA version, and one runs beside the exporter.
    names = {path.stem for path in (ROOT / "benchmarks").glob("[a-z]*.py")} - {
        "gpu",
        "generation_race",
    }
    names |= {f"{path.parent.name}.__main__" for path in ROOT.glob("benchmarks/*/__main__.py")}
    environment.python("-c", "; ".join(f"import benchmarks.{name}" for name in sorted(names)))


def test_the_cuda_extra(new_environment, wheel):
    environment = new_environment().install(f"{wheel}[cuda]")
    environment.check_python()
    assert environment.python("cuda_libraries.py") == ""
