"""Train the reasoner with TRL: first SFT, then GRPO with ECFlow's rewards."""

import os

# The Hub's client reads this when first imported. Without it, TRL reports each run to the Hub.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# Without this, vLLM reports the hardware and the model's architecture to its makers.
os.environ.setdefault("VLLM_NO_USAGE_STATS", "1")
