"""One step's transformer, with its tokenizer, in PyTorch."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

import torch
import transformers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from emoflow.cancellation import raise_if_cancelled
from emoflow.core.errors import ModelError, first_line
from emoflow.encoder.backbones.roberta import ROBERTA
from emoflow.encoder.base import TOKENIZER_FILE
from emoflow.encoder.network import Floats
from emoflow.encoder.pieces import Vocabulary
from emoflow.models.sessions import limit_library_threads
from emoflow.twostep.inputs import SequencePair
from emoflow.twostep.manifest import CLASSIFIER

_BATCH_SIZE = 8


def load_pretrained(step: str, name: str | Path, **options: Any) -> tuple[Any, Any]:
    """A backbone with the step's head, and its tokenizer, from a folder or the Hub."""
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    kind = (
        transformers.AutoModelForSequenceClassification
        if step == CLASSIFIER
        else transformers.AutoModelForQuestionAnswering
    )
    common = {"revision": options.pop("revision", None), "trust_remote_code": False}
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **common)
        return kind.from_pretrained(name, dtype=torch.float32, **common, **options), tokenizer
    except Exception as error:  # transformers lets the errors of many libraries through.
        raise ModelError(
            f"{name} could not be loaded ({first_line(error)});"
            " give a BERT or RoBERTa encoder in Hugging Face's form"
        ) from error


class Network:
    def __init__(self, model: Any, tokenizer: Any, folder: Path) -> None:
        """`folder` holds the saved tokenizer."""
        self.model = model
        # Every two-step model is trained with RoBERTa's text cleaning, whatever its base model.
        self.vocabulary = Vocabulary(folder / TOKENIZER_FILE, ROBERTA)
        self._padding = tokenizer.pad_token_id
        self._has_types = getattr(model.config, "type_vocab_size", 1) > 1
        # RoBERTa puts two separators between a pair of sequences, and BERT one.
        self._separators: int = tokenizer.num_special_tokens_to_add(pair=True) - 2

    @classmethod
    def load(cls, step: str, folder: Path, *, use_gpu: bool) -> "Network":
        model, tokenizer = load_pretrained(step, folder, use_safetensors=True)
        limit_library_threads()
        gpu = torch.accelerator.current_accelerator(check_available=True) if use_gpu else None
        return cls(model.to(gpu or "cpu").eval(), tokenizer, folder)

    def text_offset(self, pair: SequencePair) -> int:
        """Where the second sequence begins in the model's input."""
        return 1 + len(pair.first) + self._separators

    def batch(self, pairs: Sequence[SequencePair]) -> dict[str, Tensor]:
        start, end = self.vocabulary.start, self.vocabulary.separator
        rows = [
            [start, *p.first, *([end] * self._separators + p.second if p.second else []), end]
            for p in pairs
        ]
        ids = pad_sequence(list(map(torch.tensor, rows)), True, self._padding)
        positions = torch.arange(ids.shape[1])
        inside = positions < torch.tensor([[len(row)] for row in rows])
        second = inside & (positions >= torch.tensor([[self.text_offset(p)] for p in pairs]))
        inputs = {"input_ids": ids, "attention_mask": inside.long()}
        inputs |= {"token_type_ids": second.long()} if self._has_types else {}
        return {name: value.to(self.model.device) for name, value in inputs.items()}

    def emotion_scores(self, pairs: Sequence[SequencePair]) -> list[Tensor]:
        """For each pair, the log probability of each label."""
        return list(self.model(**self.batch(pairs)).logits.float().log_softmax(-1))

    def answer_scores(self, pairs: Sequence[SequencePair]) -> list[Tensor]:
        """For each pair, what `answers` takes. The first token stands for "no answer here"."""
        output = self.model(**self.batch(pairs))
        logits = torch.stack([output.start_logits, output.end_logits], dim=-1).float()
        return [
            torch.cat([row[:1], row[self.text_offset(p) :][: len(p.second)]]).log_softmax(0)
            for row, p in zip(logits, pairs, strict=True)
        ]

    def predict(self, step: str, pairs: Iterable[SequencePair]) -> Iterator[Floats]:
        """Give one conversation's pairs at a time, since padding changes the scores slightly."""
        score = self.emotion_scores if step == CLASSIFIER else self.answer_scores
        left = iter(pairs)
        while batch := list(islice(left, _BATCH_SIZE)):
            raise_if_cancelled()
            with torch.inference_mode():
                rows = score(batch)
            yield from (row.cpu().numpy() for row in rows)
