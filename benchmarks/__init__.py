"""Speed as ratios to peers in one run: `python -m benchmarks [NAME ...]`."""

import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
