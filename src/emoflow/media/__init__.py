"""Recordings: who said what in them, and how each turn sounded and looked."""

import os

# Both are read at import.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
