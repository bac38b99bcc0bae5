"""BERT, and its students such as MiniLM. The layers and their names are RoBERTa's."""

from dataclasses import replace

from emoflow.encoder.backbones.roberta import ROBERTA


def _weight_name(name: str) -> str:
    # The first BERT files have TensorFlow's names for a LayerNorm's weight and bias.
    return name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias")


BERT = replace(
    ROBERTA,
    model_types=("bert",),
    weight_name=_weight_name,
    first_position=lambda config: 0,
    # Multilingual MiniLM is a BERT with XLM-RoBERTa's tokenizer.
    mask_tokens=("[MASK]", *ROBERTA.mask_tokens),
)
