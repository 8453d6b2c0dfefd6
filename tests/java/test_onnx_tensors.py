"""The checks in programs/BesideOrt.java, where ORT's Java API shares the process with ours."""

import re

import onnx
import pytest

from tests.helpers import ROOT, model_from
from tests.java import hosts
from tools.maven_jars import maven_jar

pytestmark = pytest.mark.cpu_only

MANUAL = (ROOT / "docs" / "java-onnxruntime.md").read_text("utf-8")
# Java's name for each dtype, and ONNX's.
MADE = {name: name for name in "bool int8 uint8 int16 int32 int64 float16 bfloat16".split()}
MADE |= {"float32": "float", "float64": "double"}
READ = MADE | {name: name for name in ("uint16", "uint32", "uint64")}
READ |= {f"float8_{kind}": f"float8{kind}" for kind in ("e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz")}


def cast(name):
    return f"Cast<to = {getattr(onnx.TensorProto, name.upper())}>(x)"


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    outputs = ", ".join(f"{theirs}[N] {ours.upper()}" for ours, theirs in READ.items())
    casts = "\n".join(f"{ours.upper()} = {cast(theirs)}" for ours, theirs in READ.items())
    graphs = {
        "negate": "g (float[N] x) => (float[N] y) {y = Neg(x)}",
        "strings": "g (string[M, N] x) => (string[M, N] y) {y = Identity(x)}",
        "to_each": f"g (float[N] x) => ({outputs}) {{{casts}}}",
        "unreadable": f"""g (float[N] x) => (float[N] plain, seq(float[N]) listed, int4[N] packed) {{
            plain = Neg(x)
            listed = SequenceConstruct(x)
            packed = {cast("int4")}
        }}""",
        **{
            f"from_{ours}": f"g ({theirs}[M, N] x) => (double[M, N] y) {{y = {cast('double')}}}"
            for ours, theirs in MADE.items()
        },
    }
    folder = tmp_path_factory.mktemp("models")
    for name, graph in graphs.items():
        onnx.save(model_from(graph), folder / f"{name}.onnx")
    return folder


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    """The manual's examples, compiled as one more check."""
    examples = "".join(f"{{{code}}}" for code in re.findall(r"```java\n(.*?)```", MANUAL, re.S))
    source = tmp_path_factory.mktemp("manual") / "Manual.java"
    source.write_text(f"""
        import ai.onnxruntime.*; import java.nio.*; import java.util.*; import org.eagerops.*;
        public class Manual {{
            public static void examples() throws OrtException {{
                String model = System.getProperty("models") + "/negate.onnx";
                try (OrtSession session = OrtEnvironment.getEnvironment().createSession(model)) {{{examples}}}
            }}
        }}""")
    return hosts.compile_java([source], source.parent)


@hosts.on_every_host
def test_both_runtimes_in_one_process(host, classes, manual, models):
    """Either may be loaded first: the launcher always loads ours first, and so does JNA here."""
    options = "-Xmx64m", f"-Dmodels={models}", f"-DortFirst={host != hosts.JNA}"
    path = hosts.class_path(classes, manual, maven_jar("onnxruntime"))
    done = host.run(path, *options, "Check", "BesideOrt", "Manual")
    assert (done.returncode, done.stderr) == (0, "")
    checks = re.findall(
        r"public static void (\w+)", (hosts.PROGRAMS / "BesideOrt.java").read_text()
    )
    assert done.stdout.splitlines() == [
        *(f"passed\tBesideOrt.{name}" for name in sorted(checks)),
        *re.findall(r"println.*// (.*)", MANUAL),
        "passed\tManual.examples",
    ]
