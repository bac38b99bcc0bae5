"""RoBERTa and XLM-RoBERTa."""

from emoflow.encoder.backbones.backbone import Backbone, EmbeddingNames, LayerNames

ROBERTA = Backbone(
    model_types=("roberta", "xlm-roberta"),
    embeddings=EmbeddingNames(
        words="embeddings.word_embeddings",
        positions="embeddings.position_embeddings",
        token_types="embeddings.token_type_embeddings",
        norm="embeddings.LayerNorm",
    ),
    layer=LayerNames(
        query="encoder.layer.{}.attention.self.query",
        key="encoder.layer.{}.attention.self.key",
        value="encoder.layer.{}.attention.self.value",
        attention_output="encoder.layer.{}.attention.output.dense",
        attention_norm="encoder.layer.{}.attention.output.LayerNorm",
        intermediate="encoder.layer.{}.intermediate.dense",
        output="encoder.layer.{}.output.dense",
        output_norm="encoder.layer.{}.output.LayerNorm",
    ),
    weight_name=lambda name: name.removeprefix("roberta."),
    first_position=lambda config: config["pad_token_id"] + 1,
    lora_targets=("query", "key", "value", "dense"),
    mask_tokens=("<mask>",),
    # XLM-RoBERTa's vocabulary also has its special tokens as ordinary words. A space after "<"
    # keeps a "</s>" that someone typed from ending the turn.
    text_replacements={"<(?=(?:/?s|pad|unk|mask)>)": "< "},
)
