"""A short conversation, and an answer to it in the appraisal style."""

CHAT = """\
Kim: Any news on my parcel?
Lee: Sorry, it went to the wrong depot.
Kim: That is the third time!
"""

APPRAISAL = """\
## Macro appraisal
- Scene: a customer chases a parcel
- Relations: Lee serves Kim

## Reappraisal
[1] Kim
- Change: MAINTENANCE of neutral
- Emotion: neutral

[2] Lee
- Change: SHIFT from neutral
- Appraisal: Lee regrets the news
- Emotion: sadness

[3] Kim
- Change: SHIFT from neutral
- Appraisal: the mistake in [2] is one too many
- Emotion: anger

## Causal attribution
- [3] is caused by [2]: the parcel was misrouted again

## Answer
\\boxed{[[3,2,"anger"]]}"""


GOLD = {
    "id": "parcel",
    "utterances": [
        {"speaker": "Kim", "text": "Any news on my parcel?", "emotion": "neutral"},
        {"speaker": "Lee", "text": "Sorry, it went to the wrong depot.", "emotion": "sadness"},
        {"speaker": "Kim", "text": "That is the third time!", "emotion": "anger"}
        | {"cues": {"audio": "loud and fast"}},
    ],
    "triplets": [{"emotion_id": 3, "cause_id": 2, "emotion": "anger"}],
}
