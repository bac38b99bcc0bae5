"""Read the openly licensed sets of real conversations, without labels.

The talk corpus stores character offsets into these texts. If a change here alters a text, its
labels no longer fit, and loading the corpus fails.
"""

import csv
import html
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from emoflow.core.conversation import Conversation, Utterance
from emoflow.datasets.sources import sources, verified_path

_TURNS_PER_MEETING_PART = 20
_MIN_THREAD_TURNS = 3
_DEAL_BUTTONS = ("Submit-Deal", "Accept-Deal", "Reject-Deal", "Walk-Away")


class _Turn(NamedTuple):
    speaker: str
    text: str
    role: str | None = None


def _conversation(id: str, group: str, turns: Iterable[_Turn]) -> Conversation:
    """Conversations with the same `group`, such as one meeting, go into the same split."""
    non_empty = [turn for turn in turns if turn.text.strip()]
    utterances = tuple(
        Utterance(id=number, speaker=turn.speaker, text=" ".join(turn.text.split()), role=turn.role)
        for number, turn in enumerate(non_empty, 1)
    )
    return Conversation(id=id, utterances=utterances, meta={"group": group})


def _read_text(name: str) -> str:
    return verified_path(name).read_text(encoding="utf-8")


def _read_csv(name: str) -> list[dict[str, str]]:
    with verified_path(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _twitter_care() -> Iterator[Conversation]:
    for part in ("dev", "test"):
        for number, thread in enumerate(json.loads(_read_text(f"twitter-care/{part}.json"))):
            tweets = thread["dialogContent"]
            turns = [_tweet(tweet["message"], "client" in tweet) for tweet in tweets]
            turns.append(_tweet(thread["agentURL"]["url_utterance"], by_customer=False))
            customer = next((tweet["client"] for tweet in tweets if "client" in tweet), "")
            yield _conversation(f"twitter-care-{part}-{number}", customer, turns)


def _tweet(text: str, by_customer: bool) -> _Turn:
    """Remove the @handles at the start of a tweet, and mask all other handles and links."""
    text = re.sub(r"^(@\w+\s*)+", "", html.unescape(text))
    text = re.sub(r"https?://\S+", "https://example.com/a", re.sub(r"@\w+", "@user", text))
    return _Turn("Customer", text, "customer") if by_customer else _Turn("Agent", text, "agent")


def _convabuse() -> Iterator[Conversation]:
    """The file repeats each excerpt once per annotator. It writes a missing turn as `_`."""
    seen = set()
    for row in _read_csv("convabuse/full.csv"):
        texts = (row["prev_agent"], row["prev_user"], row["agent"], row["user"])
        if texts in seen:
            continue
        seen.add(texts)
        speakers = [("Bot", "agent"), ("User", "customer")] * 2
        turns = [
            _Turn(speaker, text, role)
            for (speaker, role), text in zip(speakers, texts, strict=True)
            if text.strip() not in ("", "_")
        ]
        if turns:
            yield _conversation(f"convabuse-{row['example_no']}", row["conv_id"], turns)


def _ubuntu_irc() -> Iterator[Conversation]:
    """Only the end of each log has reply links. Earlier threads are found by speaker names."""
    for file in sources()["ubuntu-irc"].files:
        if not file.name.endswith(".raw.txt"):
            continue
        log = file.name.removesuffix(".raw.txt")
        messages = {
            number: _Turn(match[1], match[2])
            for number, line in enumerate(_read_text(file.name).split("\n"))
            if (match := re.match(r"\[[\d:]+\] <(.+?)> (.*\S)", line))
        }
        linked = _threads_by_link(_read_text(f"{log}.annotation.txt"))
        linked_lines = {number for thread in linked for number in thread}
        named = _threads_by_name({n: turn for n, turn in messages.items() if n not in linked_lines})
        for thread in linked + named:
            turns = [messages[number] for number in thread if number in messages]
            if len(turns) >= _MIN_THREAD_TURNS:
                yield _conversation(f"{log.replace('/', '-')}-{thread[0]}", log, turns)


def _threads_by_name(messages: dict[int, _Turn]) -> list[list[int]]:
    """A thread for each person whose first line is not addressed to anyone.

    It holds the numbers of that person's lines, and of the lines that start with their name.
    """
    names = {turn.speaker.lower() for turn in messages.values()}
    seen: set[str] = set()
    threads: dict[str, list[int]] = {}
    for number, turn in messages.items():
        speaker, first_word = turn.speaker.lower(), turn.text.split()[0].rstrip(":,").lower()
        if speaker not in seen and first_word not in names:
            threads[speaker] = []
        seen.add(speaker)
        if owner := next((name for name in (first_word, speaker) if name in threads), None):
            threads[owner].append(number)
    return [thread for thread in threads.values() if len({messages[n].speaker for n in thread}) > 1]


def _threads_by_link(links: str) -> list[list[int]]:
    """The groups of line numbers that are connected by reply links."""
    thread_of: dict[int, set[int]] = {}
    for link in links.splitlines():
        ends = map(int, link.split()[:2])
        joined = {line for end in ends for line in thread_of.get(end, {end})}
        thread_of.update(dict.fromkeys(joined, joined))
    return [sorted(thread) for line, thread in sorted(thread_of.items()) if line == min(thread)]


def _qmsum() -> Iterator[Conversation]:
    """A whole meeting is too long to label, so it is cut into several conversations."""
    for part in ("academic_train", "product_val", "product_test"):
        for number, line in enumerate(_read_text(f"qmsum/{part}.jsonl").splitlines()):
            meeting = f"qmsum-{part}-{number}"
            turns = [
                _Turn(turn["speaker"], text)
                for turn in json.loads(line)["meeting_transcripts"]
                if re.search(r"\w", text := _detokenise(turn["content"]))
            ]
            for start in range(0, len(turns), _TURNS_PER_MEETING_PART):
                part_turns = turns[start : start + _TURNS_PER_MEETING_PART]
                yield _conversation(f"{meeting}-{start}", meeting, part_turns)


def _detokenise(tokenised: str) -> str:
    """Remove marks such as {vocalsound}, and the spaces that tokenising added."""
    text = " ".join(re.sub(r"\{\w+\}", " ", tokenised).split())
    return re.sub(r" (?=[.,?!;:]|'(s|m|d|ll|re|ve)\b)", "", text).replace(" - ", "-")


def _casino() -> Iterator[Conversation]:
    for dialogue in json.loads(_read_text("casino/train.json")):
        id = f"casino-{dialogue['dialogue_id']}"
        turns = [
            _Turn(message["id"].removeprefix("mturk_agent_"), message["text"])
            for message in dialogue["chat_logs"]
            if message["text"] not in _DEAL_BUTTONS
        ]
        yield _conversation(id, id, turns)


def _persuasion() -> Iterator[Conversation]:
    dialogues = defaultdict(list)
    for row in _read_csv("persuasion/full_dialog.csv"):
        dialogues[row["B2"]].append(_Turn("A" if row["B4"] == "0" else "B", row["Unit"]))
    for name, turns in dialogues.items():
        yield _conversation(f"persuasion-{name}", name, turns)


def _reddit_comments() -> Iterator[Conversation]:
    """GoEmotions' training comments, each as a conversation of one turn."""
    with verified_path("goemotions-fine/train.tsv").open(encoding="utf-8", newline="") as file:
        for text, _, id in csv.reader(file, delimiter="\t"):
            yield _conversation(f"goemotions-{id}", id, [_Turn("A", text)])


OPEN_SETS: dict[str, Callable[[], Iterator[Conversation]]] = {
    "twitter-care": _twitter_care,
    "convabuse": _convabuse,
    "ubuntu-irc": _ubuntu_irc,
    "qmsum": _qmsum,
    "persuasion": _persuasion,
    "casino": _casino,
    "goemotions-fine": _reddit_comments,
}
