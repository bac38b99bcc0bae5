"""A real RoBERTa that is small enough to train in seconds, and a recipe for it."""

from tests.paths import LABELLED, PARCEL


def write_base(folder):
    import torch
    from tokenizers import ByteLevelBPETokenizer, processors
    from transformers import RobertaConfig, RobertaForMaskedLM

    tokenizer = ByteLevelBPETokenizer()
    specials = ["<s>", "<pad>", "</s>", "<unk>"]
    tokenizer.train([str(LABELLED), str(PARCEL)], 600, special_tokens=specials, show_progress=False)
    tokenizer.post_processor = processors.RobertaProcessing(
        ("</s>", 2), ("<s>", 0), add_prefix_space=False
    )
    config = RobertaConfig(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=4,
        max_position_embeddings=514,
        type_vocab_size=1,
        initializer_range=0.1,
    )
    torch.manual_seed(0)
    RobertaForMaskedLM(config).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))


def write_recipe(folder):
    write_base(folder / "base")
    recipe = folder / "tiny.toml"
    recipe.write_text(f"""
        name = "tiny"
        terms = "for tests only"
        [data]
        train = '{LABELLED}'
        valid = '{LABELLED}'
        allow_overlap = true
        [model]
        base = '{folder / "base"}'
        lora_rank = 4
        lora_alpha = 8
        pair_width = 32
        span_width = 16
        [train]
        epochs = 40
        batch_tokens = 200
        learning_rate = 1e-2
        head_learning_rate = 1e-2
        precision = "fp32"
        checkpoint_steps = 1
    """)
    return recipe
