"""The table of backbones."""

from emoflow.core.errors import ModelError, short_repr
from emoflow.encoder.backbones.backbone import Backbone, Config
from emoflow.encoder.backbones.bert import BERT
from emoflow.encoder.backbones.roberta import ROBERTA

BACKBONES: dict[str, Backbone] = {
    "roberta": ROBERTA,
    "bert": BERT,
}
"""By the name that a manifest gives as `base.backbone`."""

# Training would follow other values, but the ONNX graph would not.
_REQUIRED_SETTINGS = {
    "hidden_act": "gelu",
    "position_embedding_type": "absolute",
    "is_decoder": False,
}


def backbone_name(config: Config, base_name: str) -> str:
    """The name of the backbone that covers a base model's config."""
    names = {kind: name for name, backbone in BACKBONES.items() for kind in backbone.model_types}
    model_type = config.get("model_type")
    if model_type not in names:
        raise ModelError(
            f"{base_name} has model_type {short_repr(model_type)};"
            f" choose a base model of one of these types: {', '.join(names)}"
        )
    for key, required in _REQUIRED_SETTINGS.items():
        if config.get(key, required) != required:
            raise ModelError(
                f"{base_name} has {key} {short_repr(config[key])};"
                f" choose a base model with {short_repr(required)}"
            )
    return names[model_type]
