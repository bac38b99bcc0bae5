"""Transcribe recordings, and describe how each turn sounded and looked."""

import os

# ONNX Runtime and the Hub's client read these variables when they are first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
