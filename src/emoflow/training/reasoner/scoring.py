"""Score an LLM as the papers do, with one greedy answer for each whole conversation."""

from collections.abc import Sequence
from statistics import fmean

from tqdm import tqdm

from emoflow.chat.llm import Reply, Request, RequestError
from emoflow.core.answer import Answer, links_of
from emoflow.core.conversation import Analysis
from emoflow.core.counts import count, total
from emoflow.core.metrics import scores
from emoflow.core.rewards import reward_terms, total_reward
from emoflow.reasoner.answer import parse_answer
from emoflow.reasoner.local import LocalLlm
from emoflow.training.reasoner.recipe import Recipe
from emoflow.training.reasoner.rows import messages


def llm_scores(llm: LocalLlm, gold: Sequence[Analysis], recipe: Recipe) -> dict[str, float]:
    """An answer that is cut off or does not parse counts as missing all gold triplets.

    `reward` uses the paper's weights, not the recipe's.
    """
    # Sort by length, so that batches need little padding.
    gold = sorted(gold, key=lambda a: sum(len(u.text) for u in a.utterances))
    max_tokens, batch_size = recipe.prompt.max_answer_tokens, recipe.run.score_batch_size
    requests = [
        Request(messages=tuple(messages(a, recipe.prompt)), max_tokens=max_tokens) for a in gold
    ]
    replies = [
        reply
        for start in tqdm(
            range(0, len(gold), batch_size), "scoring", unit="batch", leave=False, delay=2
        )
        for reply in _replies(llm, requests[start : start + batch_size])
    ]
    parsed = [parse_answer(r.text) if r and not r.is_cut_off else None for r in replies]
    counts, rewards = [], []
    for analysis, prediction in zip(gold, parsed, strict=True):
        answer = (
            Answer(prediction.links) if prediction else Answer.missing(len(analysis.utterances))
        )
        counts.append(count(analysis.speakers, Answer.of(analysis), answer))
        links = prediction.links if prediction else None
        rewards.append(total_reward(reward_terms(analysis.speakers, links_of(analysis), links)))
    result = {"parsed": 100 * fmean(map(bool, parsed)), **scores(total(counts))}
    return {key: round(value, 2) for key, value in result.items()} | {
        "reward": round(fmean(rewards), 3)
    }


def _replies(llm: LocalLlm, requests: Sequence[Request]) -> Sequence[Reply | None]:
    """If a prompt is too long, the batch fails. Then each request is tried on its own."""
    try:
        return llm.complete_batch(requests)
    except RequestError:
        if len(requests) == 1:
            return [None]
        return [reply for request in requests for reply in _replies(llm, [request])]
