"""A BERT with random weights that trains in seconds, for trying a recipe with no download."""

from collections.abc import Iterable
from typing import Any

import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers

from emoflow.twostep.manifest import CLASSIFIER

TINY = "tiny"
_PAD, _START, _END = "[PAD]", "[CLS]", "[SEP]"


def tiny_model(step: str, texts: Iterable[str], **head: Any) -> tuple[Any, Any]:
    """The model, and a tokenizer that has learnt `texts` and can still spell any other."""
    pieces = Tokenizer(models.BPE())
    pieces.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = trainers.BpeTrainer(
        vocab_size=1200,
        special_tokens=[_PAD, _START, _END],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    pieces.train_from_iterator((f" {text}" for text in texts), trainer)
    pieces.post_processor = processors.Sequence(
        [processors.ByteLevel(trim_offsets=True), processors.BertProcessing((_END, 2), (_START, 1))]
    )
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=pieces, pad_token=_PAD)
    config = transformers.BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=4,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=0,
        initializer_range=0.1,
        **head,
    )
    if step == CLASSIFIER:
        return transformers.BertForSequenceClassification(config), tokenizer
    return transformers.BertForQuestionAnswering(config), tokenizer
