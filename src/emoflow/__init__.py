"""Who felt what in a conversation, which words caused it, and how it shifted.

The names below are the whole public surface; docs/python.md describes them.
"""

from emoflow.api import Live, analyze, evaluate, load, read, summarize, to_html, to_record, to_rows
from emoflow.core.analyzer import Analyzer
from emoflow.core.conversation import Analysis, Conversation, Triplet, Utterance
from emoflow.core.errors import EmoflowError, InputError, ModelError
from emoflow.core.failure import Failure
from emoflow.core.flow import Flow
from emoflow.core.monitor import Alert
from emoflow.core.record import from_record
from emoflow.core.rewards import reward_terms, total_reward
from emoflow.core.spans import Span
from emoflow.pipeline.live import Update
from emoflow.reasoner.rewards import compute_score
from emoflow.report.page import notebook_view

__version__ = "0.1.0"

# Attached here because the core imports nothing of ours.
Analysis._repr_html_ = notebook_view  # type: ignore[attr-defined]

__all__ = [
    "Alert",
    "Analysis",
    "Analyzer",
    "Conversation",
    "EmoflowError",
    "Failure",
    "Flow",
    "InputError",
    "Live",
    "ModelError",
    "Span",
    "Triplet",
    "Update",
    "Utterance",
    "analyze",
    "compute_score",
    "evaluate",
    "from_record",
    "load",
    "read",
    "reward_terms",
    "summarize",
    "to_html",
    "to_record",
    "to_rows",
    "total_reward",
]
