"""Everything that touches onnxruntime: devices, providers, sessions, pools and buffers."""

import os

# ORT reads this once, as it starts, so it has to precede the first import of onnxruntime.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
