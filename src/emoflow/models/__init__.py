"""What all model families share: their table, manifests, labels, downloads and ONNX sessions."""

import os

# ONNX Runtime reports its use to its maker, with a lasting device id, unless this is set before it
# starts. Its own switch, `disable_telemetry_events`, comes too late for the first event.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
