"""The open sets of real talk, read as conversations with no labels.

The talk corpus stores offsets into these texts. A change here that alters a text makes its labels
useless, and loading the corpus then fails.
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

_MEETING_STRETCH_TURNS = 20
_FEWEST_CHANNEL_TURNS = 3
_DEAL_BUTTONS = ("Submit-Deal", "Accept-Deal", "Reject-Deal", "Walk-Away")


class _Turn(NamedTuple):
    speaker: str
    text: str
    role: str | None = None


def _conversation(id: str, group: str, turns: Iterable[_Turn]) -> Conversation:
    """`group` names what must stay within one split: a meeting, a day's log, a user's thread."""
    spoken = [turn for turn in turns if turn.text.strip()]
    utterances = tuple(
        Utterance(id=number, speaker=turn.speaker, text=" ".join(turn.text.split()), role=turn.role)
        for number, turn in enumerate(spoken, 1)
    )
    return Conversation(id=id, utterances=utterances, meta={"group": group})


def _text(name: str) -> str:
    return verified_path(name).read_text(encoding="utf-8")


def _rows(name: str) -> list[dict[str, str]]:
    with verified_path(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _twitter_care() -> Iterator[Conversation]:
    for part in ("dev", "test"):
        for number, thread in enumerate(json.loads(_text(f"twitter-care/{part}.json"))):
            tweets = thread["dialogContent"]
            turns = [_tweet(tweet["message"], "client" in tweet) for tweet in tweets]
            turns.append(_tweet(thread["agentURL"]["url_utterance"], by_customer=False))
            customer = next((tweet["client"] for tweet in tweets if "client" in tweet), "")
            yield _conversation(f"twitter-care-{part}-{number}", customer, turns)


def _tweet(text: str, by_customer: bool) -> _Turn:
    """The tweet without the handles that address it. Other handles, and links, are masked."""
    text = re.sub(r"^(@\w+\s*)+", "", html.unescape(text))
    text = re.sub(r"https?://\S+", "https://example.com/a", re.sub(r"@\w+", "@user", text))
    return _Turn("Customer", text, "customer") if by_customer else _Turn("Agent", text, "agent")


def _convabuse() -> Iterator[Conversation]:
    """The file repeats an excerpt for each of its annotators. `_` stands for no turn."""
    seen = set()
    for row in _rows("convabuse/full.csv"):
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
    """Only the end of each log has reply links. Before it, a thread is found by its names."""
    for file in sources()["ubuntu-irc"].files:
        if not file.name.endswith(".raw.txt"):
            continue
        log = file.name.removesuffix(".raw.txt")
        messages = {
            number: _Turn(found[1], found[2])
            for number, line in enumerate(_text(file.name).split("\n"))
            if (found := re.match(r"\[[\d:]+\] <(.+?)> (.*\S)", line))
        }
        linked = _linked_threads(_text(f"{log}.annotation.txt"))
        taken = {number for thread in linked for number in thread}
        named = _named_threads({n: turn for n, turn in messages.items() if n not in taken})
        for thread in linked + named:
            turns = [messages[number] for number in thread if number in messages]
            if len(turns) >= _FEWEST_CHANNEL_TURNS:
                yield _conversation(f"{log.replace('/', '-')}-{thread[0]}", log, turns)


def _named_threads(messages: dict[int, _Turn]) -> list[list[int]]:
    """For each person whose first line addresses nobody: their lines, and those sent to them."""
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


def _linked_threads(links: str) -> list[list[int]]:
    """The sets of line numbers that reply links join."""
    thread_of: dict[int, set[int]] = {}
    for link in links.splitlines():
        ends = map(int, link.split()[:2])
        joined = {line for end in ends for line in thread_of.get(end, {end})}
        thread_of.update(dict.fromkeys(joined, joined))
    return [sorted(thread) for line, thread in sorted(thread_of.items()) if line == min(thread)]


def _qmsum() -> Iterator[Conversation]:
    """A meeting is too long to label whole, so each stretch of it is a conversation."""
    for part in ("academic_train", "product_val", "product_test"):
        for number, line in enumerate(_text(f"qmsum/{part}.jsonl").splitlines()):
            meeting = f"qmsum-{part}-{number}"
            turns = [
                _Turn(turn["speaker"], text)
                for turn in json.loads(line)["meeting_transcripts"]
                if re.search(r"\w", text := _as_written(turn["content"]))
            ]
            for start in range(0, len(turns), _MEETING_STRETCH_TURNS):
                stretch = turns[start : start + _MEETING_STRETCH_TURNS]
                yield _conversation(f"{meeting}-{start}", meeting, stretch)


def _as_written(tokenised: str) -> str:
    """The text without marks such as {vocalsound}, and without the spaces between tokens."""
    text = " ".join(re.sub(r"\{\w+\}", " ", tokenised).split())
    return re.sub(r" (?=[.,?!;:]|'(s|m|d|ll|re|ve)\b)", "", text).replace(" - ", "-")


def _casino() -> Iterator[Conversation]:
    for dialogue in json.loads(_text("casino/train.json")):
        id = f"casino-{dialogue['dialogue_id']}"
        turns = [
            _Turn(message["id"].removeprefix("mturk_agent_"), message["text"])
            for message in dialogue["chat_logs"]
            if message["text"] not in _DEAL_BUTTONS
        ]
        yield _conversation(id, id, turns)


def _persuasion() -> Iterator[Conversation]:
    dialogues = defaultdict(list)
    for row in _rows("persuasion/full_dialog.csv"):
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
