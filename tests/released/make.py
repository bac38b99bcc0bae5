"""Let a release write one small file of every stored format. README.md says how to run this."""

import json
import os
import shutil
import sys
import tempfile
import wave
from contextlib import closing, contextmanager
from pathlib import Path
from unittest import mock

import msgspec

import emoflow
from emoflow.batch.journal import Journal
from emoflow.cli.main import main
from tests.released import surface
from tests.released.stored import FOLDER_MARK, RECORDING, RUNS, load_recipe, read_lines
from tests.scripted import Scripted, asked

RELEASE = Path(emoflow.__file__).parents[2]
LABELLED = "input/labelled.jsonl"
SMALL = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}


def run(*words, status=0):
    assert main([str(word) for word in words]) == status, words


def settings(**given):
    return [f"--set={key.replace('__', '.')}={value}" for key, value in given.items()]


def write_lines(path, records):
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))


def inputs():
    shutil.copytree(RELEASE / "examples", "input", ignore=shutil.ignore_patterns("*.py"))
    record = read_lines(LABELLED)[0]
    record |= {"id": "own-keys", "team": {"name": "billing"}}
    # Later releases give a meaning to "feeling" and "scores", which were a user's own keys here.
    record["utterances"][0] |= {"feeling": "cross", "scores": [1, 2], "skip": [[40, 51]]}
    record["utterances"][1] |= {"cues": {"audio": "slow"}, "meta": {"channel": "phone"}}
    record["triplets"][0]["checked"] = True
    record["triplets"].append({"emotion_id": 1, "cause_id": None, "emotion": "anger"})
    write_lines("input/own-keys.jsonl", [record])


@contextmanager
def llm():
    """It answers with the template's traces, and gives no usable answer for "launch"."""
    traces = [record for record in read_lines("traces.jsonl") if record["id"] != "launch"]

    def answer(body):
        own = (r["trace"]["text"] for r in traces if r["utterances"][0]["text"] in asked(body))
        return next(own, "No answer.")

    with closing(Scripted()) as server:
        server.script = answer
        yield (*server.flags, "--no-cache")


def records():
    run("traces", LABELLED, "-o", "traces.jsonl", "--teacher", "template")
    run("convert", "input/own-keys.jsonl", LABELLED, "-o", "gold.jsonl")
    talk = ("input/tickets.csv", "input/standup.vtt", "input/parcel.txt", "input/own-keys.jsonl")
    run("analyze", *talk, "-o", "analyses.jsonl")
    with llm() as flags:
        run("analyze", LABELLED, *flags, "-o", "llm-analyses.jsonl", status=1)
    run("summarize", "analyses.jsonl", "llm-analyses.jsonl", "-o", "summary.json")


def reviews():
    def review(source, decisions):
        target = shutil.copy(source, f"reviewed-{source}")
        with surface.serving("review", target, "--no-browser") as (url, http):
            for index, decision in enumerate(decisions):
                surface.decide(url, http, index, **decision).raise_for_status()

    launch = read_lines(LABELLED)[1]
    emotions = [utterance["emotion"] for utterance in launch["utterances"]]
    label = {"action": "label", "emotions": emotions, "triplets": launch["triplets"]}
    review("llm-analyses.jsonl", [{"action": "accept"}, label])
    review("analyses.jsonl", [{"action": "accept"}])
    reasoning = read_lines("traces.jsonl")[1]["trace"]["text"].partition("## Answer")[0]
    edit = {"action": "edit", "reasoning": reasoning.replace("\n", "\nA launch is moved.\n", 1)}
    review("traces.jsonl", [{"action": "accept"}, edit, {"action": "regenerate", "note": "Why?"}])


def recipes():
    shutil.copytree(RELEASE / "recipes", "recipes", ignore=shutil.ignore_patterns("*.yaml"))
    paths = sorted(p for p in Path().rglob("*.toml") if "parts" not in p.parts)
    write_lines(
        "recipe-settings.jsonl",
        ({"path": p.as_posix(), "settings": msgspec.to_builtins(load_recipe(p))} for p in paths),
    )
    data = settings(data__train=LABELLED, data__valid=LABELLED)
    run("verl", "recipes/smoke/grpo.toml", "-o", "verl", "--set=stages=grpo", *data)


def models():
    """Each learns the six labelled conversations by heart, so that no answer is a close call."""
    import transformers

    from tests import tiny

    def narrow(name):
        config = getattr(transformers, name)
        return lambda **given: config(**given | SMALL)

    data = settings(data__train=LABELLED, data__valid=LABELLED)
    with tempfile.TemporaryDirectory() as folder:
        with mock.patch("transformers.RobertaConfig", narrow("RobertaConfig")):
            recipe = tiny.write_recipe(Path(folder))
        shutil.copytree(Path(folder, "base"), "models/base")
        own = settings(model__base="models/base", train__checkpoint_steps=1000, train__epochs=60)
        run("train", recipe, "-o", "models/encoder", *data, *own)
    with mock.patch("emoflow.training.reasoner.tiny.LlamaConfig", narrow("LlamaConfig")):
        own = settings(sft__epochs=150, sft__learning_rate=1e-2, run__checkpoint_steps=1000)
        run("train", RELEASE / "recipes/smoke/sft.toml", "-o", "models/reasoner", *data, *own)
    library = mock.Mock(wraps=transformers, BertConfig=narrow("BertConfig"))
    with mock.patch("emoflow.training.twostep.tiny.transformers", library):
        run("train", RELEASE / "recipes/smoke/twostep.toml", "-o", "models/twostep", *data)
    for family in ("encoder", "reasoner", "twostep"):
        flags = ("--spans", "none") if family == "reasoner" else ()
        output = f"models/{family}-answers.jsonl"
        run("analyze", LABELLED, "--model", f"models/{family}", *flags, "-o", output)


def journals():
    """Each run gets Ctrl-C after it has saved three records.

    The recording is silent. Its transcript is a stand-in, which shows where it is reused.
    """
    Path("stopped").mkdir()
    with wave.open(RECORDING, "wb") as sound:
        sound.setparams((1, 2, 16_000, 0, "NONE", ""))
        sound.writeframes(bytes(3200))
    os.utime(RECORDING, (0, 0))
    (transcript,) = emoflow.read("input/parcel.txt")
    save = Journal._put

    def stop_at_the_fourth(journal, *row):
        if journal._file.execute("SELECT count(*) FROM records").fetchone() == (3,):
            raise KeyboardInterrupt
        save(journal, *row)

    with (
        llm() as flags,
        mock.patch.object(Journal, "_put", stop_at_the_fourth),
        mock.patch("emoflow.media.listening._hear", return_value=transcript),
    ):
        for name, words in RUNS.items():
            own = flags if name == "llm" else ()
            run("analyze", *words, *own, "-o", f"stopped/{name}.jsonl", status=130)


def hide_the_folder():
    """An encoder's manifest holds the full path of a base that is a local folder."""
    manifest = Path("models/encoder/manifest.json")
    manifest.write_text(manifest.read_text().replace(str(Path.cwd()), FOLDER_MARK))


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    for step in (inputs, records, reviews, models, recipes, journals, hide_the_folder):
        step()
