"""Question answering's counts: given an emotion, how near is the first answer to a gold span?"""

import string
from collections import Counter, defaultdict
from collections.abc import Sequence

from emoflow.core.answer import Answer, WordSpan
from emoflow.core.conversation import Conversation
from emoflow.core.counts import ALL, Counts
from emoflow.core.matching import Tally

WHOLE = 10**6
"""Counts are integers, so a question's score is in millionths."""
ANSWER_SCORES = ("span_exact_match", "span_token_f1", "span_exact_match_each")

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = ("a", "an", "the")


def count_answers(conversation: Conversation, gold: Answer, predicted: Answer) -> Counts:
    """Each utterance that has a gold span is one question, and its best gold span counts.
    In `span_exact_match_each`, every gold span is a question of its own."""
    expected = defaultdict(list)
    for span in dict.fromkeys(gold.spans):
        expected[span.link.emotion_id].append(_words(conversation, span))
    legal = (s for s in predicted.spans if s.link.is_legal(len(conversation.utterances)))
    first = {span.link.emotion_id: span for span in reversed(list(legal))}
    counts: Counts = Counter()
    for id, answers in expected.items():
        found = _words(conversation, first[id]) if id in first else None
        exact = [found == answer for answer in answers]
        overlap = max(_f1(answer, found) for answer in answers) if found is not None else 0
        each: tuple[Sequence[float], ...] = ([any(exact)], [overlap], exact)
        for name, marks in zip(ANSWER_SCORES, each, strict=True):
            counts[name, ALL, "hits"] += round(WHOLE * sum(marks))
            counts[name, ALL, "gold"] += WHOLE * len(marks)
    return counts


def _words(conversation: Conversation, span: WordSpan) -> list[str]:
    """As SQuAD compares them: in lower case, without punctuation and articles."""
    tokens = conversation.utterance(span.link.cause_id).text.split()[span.first : span.stop]
    words = " ".join(tokens).lower().translate(_NO_PUNCTUATION).split()
    return [word for word in words if word not in _ARTICLES]


def _f1(gold: list[str], predicted: list[str]) -> float:
    return Tally((Counter(gold) & Counter(predicted)).total(), len(predicted), len(gold)).f1
