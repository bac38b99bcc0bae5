"""Counts for the question-answering scores: how well the top predicted span matches a gold span."""

import string
from collections import Counter, defaultdict
from collections.abc import Sequence

from emoflow.core.answer import Answer, WordSpan
from emoflow.core.conversation import Conversation
from emoflow.core.counts import ALL, Counts
from emoflow.core.matching import Tally

_FULL_SCORE = 10**6
"""Counts are integers, so a question's score is stored in millionths."""
ANSWER_SCORES = ("span_exact_match", "span_token_f1", "span_exact_match_each")

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = ("a", "an", "the")


def count_answers(conversation: Conversation, gold: Answer, predicted: Answer) -> Counts:
    """Score the predicted spans of one conversation.

    Each utterance with a gold span is one question. Its most confident predicted span is compared
    with the gold span that matches best. In `span_exact_match_each`, every gold span is a separate
    question.
    """
    expected = defaultdict(list)
    for span in dict.fromkeys(gold.spans):
        expected[span.link.emotion_id].append(_normalised_words(conversation, span))
    legal = (s for s in predicted.spans if s.link.is_legal(len(conversation.utterances)))
    top_spans = {span.link.emotion_id: span for span in reversed(list(legal))}
    counts: Counts = Counter()
    for id, gold_answers in expected.items():
        answer_words = _normalised_words(conversation, top_spans[id]) if id in top_spans else None
        exact = [answer_words == words for words in gold_answers]
        overlap = (
            max(_token_f1(words, answer_words) for words in gold_answers)
            if answer_words is not None
            else 0
        )
        scores_by_kind: tuple[Sequence[float], ...] = ([any(exact)], [overlap], exact)
        for name, scores in zip(ANSWER_SCORES, scores_by_kind, strict=True):
            counts[name, ALL, "hits"] += round(_FULL_SCORE * sum(scores))
            counts[name, ALL, "gold"] += _FULL_SCORE * len(scores)
    return counts


def _normalised_words(conversation: Conversation, span: WordSpan) -> list[str]:
    """The span's words as SQuAD compares them: in lower case, without punctuation and articles."""
    tokens = conversation.utterance(span.link.cause_id).text.split()[span.first : span.stop]
    words = " ".join(tokens).lower().translate(_NO_PUNCTUATION).split()
    return [word for word in words if word not in _ARTICLES]


def _token_f1(gold: list[str], predicted: list[str]) -> float:
    return Tally((Counter(gold) & Counter(predicted)).total(), len(predicted), len(gold)).f1
