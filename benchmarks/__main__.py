import argparse
import subprocess
import sys

DEFAULT = (
    "dispatch",
    "memory",
    "rewrites",
    "corpus",
    "expressions",
    "glue",
    "fusion",
    "one_file",
    "generation",
    "guessing",
    "batching",
    "language_models",
    "java",
)
ON_REQUEST = ("conformance", "gpu", "soak")


def main() -> None:
    parser = argparse.ArgumentParser(description="Run benchmarks, each in a process of its own.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(DEFAULT + ON_REQUEST))
    for name in parser.parse_args().names or DEFAULT:
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)


main()
