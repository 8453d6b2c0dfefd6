"""A program starts and ends as it would under `java`, on every host."""

import shutil
import signal
import subprocess
import zipfile

import pytest

import eagerops as eo
from eagerops.java import _interrupts, _launcher
from tests.helpers import model_from, run_python
from tests.java import hosts
from tests.java.hosts import JNA, JPYPE, JPYPE_NEW, PLAIN, PLAIN_OLD, on_every_host

pytestmark = pytest.mark.cpu_only


def test_arguments_streams_options_and_failure_are_as_under_java(classes, tmp_path):
    with zipfile.ZipFile(tmp_path / "äpp.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Main-Class: Echo\n")
        jar.write(classes / "Echo.class", "Echo.class")
    (tmp_path / "options").write_text('-ea  # a comment\n"-Dgreeting=good day"\n')
    words = ["@options", "-Xss16m", "-jar", "äpp.jar", "two words", "--", "-h", "", "é😀"]
    ours, theirs = (
        host.run(classes, *words, input="typed\n", cwd=tmp_path) for host in (JPYPE, PLAIN_OLD)
    )
    assert "[two words, --, -h, , é😀] typed good day true main" in theirs.stdout
    assert (ours.returncode, ours.stdout, ours.stderr) == (1, theirs.stdout, theirs.stderr)


@pytest.mark.parametrize("host", [JPYPE, JPYPE_NEW], ids=["old", "new"])
def test_a_source_file_runs(host, classes, tmp_path):
    source = tmp_path / "Hello.java"
    source.write_text(
        "import org.eagerops.*; class Hello { public static void main(String[] args) {"
        "System.out.print(Library.doubled(Tensor.arange(0, 3)) + args[0]); } }"
    )
    done = host.run(shutil.copytree(classes, tmp_path / "clässes"), source, "!")
    assert (done.returncode, done.stdout, done.stderr) == (0, "Tensor([0, 2, 4], dtype=int64)!", "")


def test_a_missing_main_class_is_named(classes):
    ours, theirs = (host.run(classes, "Absent") for host in (JPYPE, PLAIN_OLD))
    assert (ours.returncode, ours.stderr) == (theirs.returncode, theirs.stderr)


@on_every_host
def test_exit_with_ops_in_flight_lets_hooks_use_ops(host, classes):
    done = host.run(classes, "Busy", "exit")
    assert (done.returncode, done.stdout, done.stderr) == (7, "busy\nhook 6\n", "")


@pytest.mark.parametrize("host", [JPYPE_NEW, PLAIN, JNA], ids=["jpype", "foreign", "jna"])
def test_ctrl_c_runs_hooks_and_gives_130(host, classes):
    with subprocess.Popen(
        host.command(classes, "Busy", "wait"),
        env=host.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        # A JVM leaves the signal alone if it starts out ignored, as in a background job.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stdout.readline() == "busy\n"
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=60)[0], process.returncode) == ("hook 6\n", 130)
        finally:
            process.kill()


def test_python_passes_tensors_to_its_own_classes(classes):
    done = run_python(
        """
        import sys, jpype, numpy as np, pytest, eagerops as eo
        from eagerops import java

        with pytest.raises(eo.Error, match="call eagerops.java.start first"):
            java.to_java([1])
        java.start("-Xmx64m", classpath=sys.argv[1])
        x = eo.asarray([1.0, 2.0])
        with java.to_java(x) as given, jpype.JClass("Library").doubled(given) as result:
            y = java.from_java(result)
            assert np.shares_memory(java.from_java(given).numpy(), x.numpy())
            x[0] = 9
            assert list(given.toDoubleArray()) == [1, 2]
        with pytest.raises(eo.Error, match="closed"):
            java.from_java(result)
        with pytest.raises(eo.Error, match="already running"):
            java.start()
        print(y.tolist(), flush=True)
        jpype.JClass("Busy").main(["return"])
        sys.exit(3)
        """,
        classes,
        JAVA_HOME=str(hosts.old_jdk()),
    )
    assert (done.returncode, done.stdout, done.stderr) == (3, "[2.0, 4.0]\nbusy\nhook 6\n", "")


def test_the_command_line_is_that_of_java(monkeypatch):
    monkeypatch.setenv("CLASSPATH", "lib/*")
    assert _launcher.parse(["a.Main", "-cp", "x"]) == _launcher.Command(
        "lib/*", [], "class", "a.Main", ["-cp", "x"]
    )
    words = ["--class-path=a:b", "--add-opens", "m/p=ALL-UNNAMED", "-p", "mods", "-Da=b=c", "Main"]
    assert _launcher.parse(words) == _launcher.Command(
        "a:b", ["--add-opens=m/p=ALL-UNNAMED", "--module-path=mods", "-Da=b=c"], "class", "Main"
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "name the program to run"),
        (["-cp"], "-cp needs a value"),
        (["Absent.java"], "there is no file Absent.java"),
        (["@absent", "Main"], "cannot read the argument file absent"),
        (["-m", "app/Main"], "put the module on the class path"),
    ],
)
def test_a_wrong_command_line_is_explained(words, message):
    with pytest.raises(eo.Error, match=message):
        _launcher.parse(words)


@pytest.mark.parametrize(
    ("nodes", "is_cancelled"),
    [
        ("y = Identity(x)", False),
        ("y = SequenceMap(x) <body = b (float[1] a) => (float[1] c) {c = Neg(a)}>", True),
    ],
)
def test_an_interrupt_ends_only_a_model_that_loops(nodes, is_cancelled):
    model = eo.load(model_from(f"m (seq(float[1]) x) => (seq(float[1]) y) {{{nodes}}}"))
    assert _interrupts._model_has_loop(model) == is_cancelled
