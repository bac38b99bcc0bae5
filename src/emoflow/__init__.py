"""Who felt what in a conversation, which words caused it, and how it shifted.

The names below are the whole public surface; docs/python.md describes them.
"""

from emoflow.api import analyze, load
from emoflow.core.analyzer import Analyzer
from emoflow.core.conversation import Analysis, Conversation, Triplet, Utterance
from emoflow.core.errors import EmoflowError, InputError, ModelError
from emoflow.core.flow import Flow
from emoflow.core.record import from_record, to_record
from emoflow.core.rewards import reward_terms, total_reward
from emoflow.core.spans import Span
from emoflow.evaluation.scoring import evaluate
from emoflow.formats.table import read

__version__ = "0.1.0"

__all__ = [
    "Analysis",
    "Analyzer",
    "Conversation",
    "EmoflowError",
    "Flow",
    "InputError",
    "ModelError",
    "Span",
    "Triplet",
    "Utterance",
    "analyze",
    "evaluate",
    "from_record",
    "load",
    "read",
    "reward_terms",
    "to_record",
    "total_reward",
]
