"""The baseline for speed.py: a RoBERTa-base classifier that labels each message separately.

Usage: classifier.py RECORDS.jsonl BATCH_SIZE

Its output layer is untrained, which does not affect the timing.
"""

import json
import sys
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

BASE = "FacebookAI/roberta-base"
REVISION = "e2da8e2f811d1448a5b465c236feacd80ffbac7b"


def main(records: Path, batch_size: int) -> None:
    lines = records.read_text(encoding="utf-8").splitlines()
    texts = [u["text"] for line in lines for u in json.loads(line)["utterances"]]
    texts.sort(key=len)  # Batches of similar lengths need little padding.
    tokenizer = AutoTokenizer.from_pretrained(BASE, revision=REVISION)
    model = AutoModelForSequenceClassification.from_pretrained(
        BASE, revision=REVISION, num_labels=7
    ).eval()
    with torch.inference_mode():
        for first in range(0, len(texts), batch_size):
            batch = tokenizer(texts[first : first + batch_size], padding=True, return_tensors="pt")
            print(*model(**batch).logits.argmax(-1).tolist())


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
