"""Training the reasoner with TRL: cold-start SFT, then GRPO on the flow rewards."""

import os

# Read when the Hub's client is first imported. TRL's trainers would report each run to it.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
