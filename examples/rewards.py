"""A reward of one's own, for `--set rewards.examples.rewards:looks_back=0.1`."""


def looks_back(answer, triplets, gold):
    """The share of the answer's causes that come no later than their emotion."""
    earlier = [cause_id <= emotion_id for emotion_id, cause_id, _ in triplets]
    return sum(earlier) / len(earlier) if earlier else 1.0
