"""The parcel conversation with a cause for each emotion, and a trace that keeps every rule."""

from tests import answers

BOX = '\\boxed{[[2,2,"sadness"],[3,2,"anger"]]}'
GOLD = answers.GOLD | {
    "triplets": [{"emotion_id": 2, "cause_id": 2, "emotion": "sadness"}, *answers.GOLD["triplets"]]
}
APPRAISAL = answers.APPRAISAL.replace('\\boxed{[[3,2,"anger"]]}', BOX).replace(
    "- [3] is caused", "- [2] is caused by [2]: Lee brings bad news\n- [3] is caused"
)
