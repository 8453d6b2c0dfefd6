"""Print the path of a jar that the tests or benchmarks need. Maven fetches it on first use."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from tools.export_models import cache_folder

ARTIFACTS = {
    "jna": "net.java.dev.jna:jna:5.19.1",
    "onnxruntime": "com.microsoft.onnxruntime:onnxruntime:1.29.0",
}
_COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"


def maven_jar(name: str) -> Path:
    """The jar of one of ARTIFACTS, without its dependencies, in the user's cache."""
    jar = cache_folder().with_name("jars") / f"{ARTIFACTS[name].replace(':', '-')}.jar"
    if not jar.is_file():
        jar.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=jar.parent) as folder:
            options = [f"-Dartifact={ARTIFACTS[name]}", f"-DoutputDirectory={folder}"]
            command = ["mvn", "--batch-mode", "--quiet", _COPY, *options]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
            if done.returncode:
                raise RuntimeError(f"Maven could not fetch {name}:\n{done.stdout}{done.stderr}")
            # Other processes may be fetching it too. Each sees a whole jar or none.
            next(Path(folder).glob("*.jar")).replace(jar)
    return jar


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=ARTIFACTS, metavar="NAME", help="%(choices)s")
    for name in parser.parse_args().names:
        print(maven_jar(name))


if __name__ == "__main__":
    main()
