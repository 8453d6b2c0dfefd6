"""The jar: how it is built and kept, and what it shows."""

import re
import zipfile

import pytest

import eagerops as eo
from eagerops import java
from eagerops.java import _jar
from tests.helpers import DATA, ROOT, run_python
from tests.java import hosts

pytestmark = pytest.mark.cpu_only


def public_interface():
    """Each public member, as javap prints it. The generated ops are pinned by their schemas."""
    names = zipfile.ZipFile(hosts.jar()).namelist()
    own = sorted(name[:-6] for name in names if re.fullmatch(r"org/eagerops/[\w$]+\.class", name))
    chosen = [name for name in own if not re.search(r"/(Ops|MlOps|OpOptions)\b|\$\d", name)]
    javap = [hosts.old_jdk() / "bin" / "javap", "-public", "-cp", hosts.jar(), *chosen]
    listing = hosts.run(javap, hosts.environment(hosts.old_jdk())).stdout
    short = re.sub(r"\b(org\.eagerops|java\.\w+(\.[a-z]+)?)\.|Compiled from.*\n", "", listing)
    return "".join(re.findall(r"^public .*?^}\n", short, re.M | re.S)).splitlines()


def test_the_public_interface_is_pinned():
    """Lines may be added to this file. None may change or go, once released."""
    assert public_interface() == (DATA / "public_interface_java.txt").read_text().splitlines()


def test_other_commands_do_not_import_jpype():
    done = run_python("import sys, eagerops._cli; print('jpype' in sys.modules)")
    assert done.stdout == "False\n"


def test_the_sources_and_their_javadoc_have_no_warnings(tmp_path):
    jdk = hosts.new_jdk()  # Its warnings include those of the older ones.
    javadoc = ["-Xdoclint:all/protected", "-Xdoclint:all,-missing"]
    checks = ["-Xlint:all", *javadoc, "-Werror", "--release", "17"]
    javac = [jdk / "bin" / "javac", "-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", *checks]
    sources = _jar.SOURCES.rglob("*.java")
    command = [*javac, "-cp", hosts.class_path(*hosts.optional_jars()), "-d", tmp_path, *sources]
    done = hosts.run(command, hosts.environment(jdk))
    assert (done.returncode, done.stderr) == (0, "")


def test_the_jar_is_built_once_for_each_content(tmp_path, monkeypatch):
    source = tmp_path / "my sources" / "A.java"
    source.parent.mkdir()
    source.write_text("class A {}")
    monkeypatch.setattr(_jar, "SOURCES", source.parent)
    monkeypatch.setenv("EAGEROPS_CACHE", str(tmp_path / "my cache"))
    monkeypatch.setenv("JAVA_HOME", str(hosts.old_jdk()))
    jar = java.classpath()
    assert "A.class" in zipfile.ZipFile(jar).namelist()
    assert [*jar.parent.iterdir()] == [jar]

    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    assert java.classpath() == jar
    source.write_text("class A { int changed; }")
    with pytest.raises(eo.Error, match="which has no bin/java; install a JDK 17 or later"):
        java.classpath()
    monkeypatch.delenv("JAVA_HOME")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(eo.Error, match="there is no Java here"):
        java.classpath()


def test_the_examples_and_the_manual_compile(tmp_path):
    """And the manual's first program prints what it says."""
    pages = "java.md", "java-arrays.md", "java-export.md", "java-generation.md"
    manual = "".join((ROOT / "docs" / page).read_text() for page in pages)
    program, *snippets = re.findall(r"```java\n(.*?)```", manual, re.S)
    (tmp_path / "Hello.java").write_text(program)
    given = "Tensor x, Tensor ids, Tensor mask, Tensor weights, FloatBuffer direct"
    methods = [f"void snippet{at}({given}) {{\n{code}}}" for at, code in enumerate(snippets)]
    imports = (
        "import java.nio.*; import java.nio.file.*; import java.util.*; import org.eagerops.*;"
    )
    (tmp_path / "Manual.java").write_text(f"{imports} class Manual {{ {''.join(methods)} }}")
    others = [*(ROOT / "examples" / "java").glob("*.java"), *(ROOT / "benchmarks").rglob("*.java")]
    others = [path for path in others if path.name != "WithDjl.java"]  # Its jars take 120 MB.
    hosts.compile_java([*tmp_path.glob("*.java"), *others], tmp_path)
    printed = hosts.PLAIN.run(tmp_path, "Hello").stdout
    assert printed.splitlines() == re.findall(r"println.*// (.*)", program)
