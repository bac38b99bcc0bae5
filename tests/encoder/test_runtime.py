"""Model folders, the cache of built graphs, and the choice of device."""

import json
import os
import shutil
import stat
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import Mock

import onnxruntime
import psutil
import pytest
from safetensors.numpy import load_file, save_file

import emoflow
from emoflow.encoder.cache import cached_graphs
from emoflow.encoder.divisors import add_divisors
from emoflow.encoder.manifest import ModelFolder
from emoflow.models import sessions
from emoflow.storage import sha256
from tests.paths import LABELLED, PARCEL


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EMOFLOW_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "models"


@pytest.fixture
def copied(tiny_model, tmp_path, cache):
    """The tiny model and its base, as copies that a test may damage."""
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    base = shutil.copytree(tiny_model.with_name("base"), tmp_path / "base")
    edit_manifest(folder, lambda manifest: manifest["base"].update(name=str(base)))
    return folder


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_two_first_runs_at_once_build_once(tiny_model, cache):
    command = [sys.executable, "-m", "emoflow", "analyze", PARCEL, "--model", tiny_model]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    runs = [subprocess.Popen(command, **pipes) for _ in range(2)]
    (first, first_log), (second, second_log) = (run.communicate() for run in runs)
    assert [run.returncode for run in runs] == [0, 0]
    assert first == second
    assert (first_log + second_log).count("the weights of tiny are for tests only") == 1
    assert len([path for path in cache.iterdir() if path.is_dir()]) == 1


def test_a_later_run_needs_neither_the_base_model_nor_the_hub(copied):
    emoflow.load(copied)
    shutil.rmtree(copied.with_name("base"))
    script = f"import emoflow, sys; emoflow.load({str(copied)!r}); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "onnxruntime" in modules
    assert not {"huggingface_hub", "onnx", "torch"} & set(modules)


def test_onnx_runtime_keeps_no_device_id_or_events(tiny_model, cache, tmp_path):
    (home := tmp_path / "home").mkdir()
    bare = {"HOME": str(home), "EMOFLOW_CACHE": str(cache.parent)}
    command = [sys.executable, "-m", "emoflow", "analyze", PARCEL, "--model", tiny_model]
    subprocess.run(command, env=bare, capture_output=True, check=True)
    assert list(home.rglob("*")) == []


def test_no_connection_on_a_first_run_is_one_line(tmp_path, cache):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    command = [sys.executable, "-m", "emoflow", "analyze", PARCEL, "--model", "base-en"]
    run = subprocess.run(command, env=offline, capture_output=True, text=True, check=False)
    assert run.returncode == 1
    assert run.stderr.splitlines()[-1].startswith("emoflow: error: could not download")
    assert "research use only" in run.stderr
    assert "Traceback" not in run.stderr


def test_a_build_that_was_killed_is_done_again_and_leaves_nothing(tiny_model, cache):
    command = [sys.executable, "-m", "emoflow", "analyze", PARCEL, "--model", tiny_model]
    with psutil.Popen(command, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None and not any(cache.glob("*.part/draft")):
            time.sleep(0.005)
        for process in (*run.children(), run):
            process.kill()
    assert [path.suffix for path in cache.glob("*/")] == [".part"]
    assert emoflow.load(tiny_model).name.startswith("tiny@")
    assert list(cache.rglob("*.part")) == []


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def zero_a_part(file):
    """Its size and its time stay the same, as when a disk fails."""
    state, content = file.stat(), bytearray(file.read_bytes())
    start, end = len(content) // 2, len(content) * 3 // 4
    content[start:end] = bytes(end - start)
    file.write_bytes(content)
    os.utime(file, ns=(state.st_atime_ns, state.st_mtime_ns))


def test_a_damaged_graph_is_built_again(tiny_model, cache, cli):
    call = ("analyze", PARCEL, "--model", tiny_model, "--format", "jsonl")
    first = cli(*call)
    (folder,) = cache.glob("*/")
    built = contents(folder)
    zero_a_part(folder / "read.onnx.data")
    second = cli(*call)
    assert (second.status, second.out, contents(folder)) == (0, first.out, built)
    assert ("is damaged" in second.err, "is damaged" in cli(*call).err) == (True, False)
    assert list(cache.glob("*/")) == [folder]


@pytest.mark.parametrize("damage", [zero_a_part, Path.unlink])
def test_damage_to_any_cached_file_is_found(tiny_model, tmp_path, monkeypatch, damage):
    model = ModelFolder.open(tiny_model)
    intact = cached_graphs(model, "int8")
    monkeypatch.setattr("emoflow.encoder.cache._build", build := Mock())
    monkeypatch.setenv("EMOFLOW_CACHE", str(tmp_path))
    for count, name in enumerate(os.listdir(intact), 1):
        copy = shutil.copytree(intact, tmp_path / "models" / intact.name, dirs_exist_ok=True)
        cached_graphs(model, "int8")
        damage(copy / name)
        cached_graphs(model, "int8")
        assert build.call_count == count, name
    assert build.call_count >= 5


def test_cached_files_follow_the_umask(tiny_model, cache, umask):
    folder = cached_graphs(ModelFolder.open(tiny_model), "int8")
    assert stat.S_IMODE(folder.stat().st_mode) == 0o777 & ~umask
    assert {stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()} == {0o666 & ~umask}


def damage_divisors(folder):
    add_divisors(folder)
    (folder / "divisors.safetensors").write_text("x")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: shutil.rmtree(folder), "no such model; use base-en"),
        (lambda folder: (folder / "manifest.json").unlink(), "that `emoflow train` finished"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "manifest.json: .*truncated"),
        (lambda folder: (folder / "weights.safetensors").write_text("x"), "checksum is wrong"),
        (damage_divisors, "checksum is wrong"),
        (lambda folder: edit_manifest(folder, lambda m: m.update(version=2)), "upgrade emoflow"),
        (
            lambda folder: edit_manifest(folder, lambda m: m["base"].update(backbone="t5")),
            "knows only roberta",
        ),
        (lambda folder: edit_manifest(folder, lambda m: m["labels"].pop()), "lists 6 labels"),
        (lambda folder: edit_manifest(folder, lambda m: m["labels"].reverse()), "start with neu"),
        (lambda folder: edit_manifest(folder, lambda m: m["labels"].append("awe")), "has .awe."),
        (
            lambda folder: (folder.with_name("base") / "config.json").write_text("{}"),
            "not the file that this model was trained on",
        ),
    ],
)
def test_refusals(copied, damage, message):
    damage(copied)
    with pytest.raises(emoflow.ModelError, match=message):
        emoflow.load(copied)


def built_graph(folder):
    graphs = cached_graphs(ModelFolder.open(folder), "int8")
    return (graphs / "read.onnx.data").read_bytes()


def test_a_folder_with_no_divisors_measures_them_and_can_get_them(copied):
    before, graph = ModelFolder.open(copied), built_graph(copied)
    assert not before.manifest.divisors_sha256
    add_divisors(copied)
    after = ModelFolder.open(copied)
    assert after.manifest.divisors_sha256 == sha256(copied / "divisors.safetensors")
    assert (after.name, built_graph(copied)) == (before.name, graph)


def test_the_graph_is_built_from_the_stored_divisors(copied):
    add_divisors(copied)
    graph, file = built_graph(copied), copied / "divisors.safetensors"
    save_file({name: values + 1 for name, values in load_file(file).items()}, file)
    edit_manifest(copied, lambda manifest: manifest.update(divisors_sha256=sha256(file)))
    assert built_graph(copied) != graph


def test_the_labels_are_those_of_the_manifest(copied):
    def analyze():
        model = emoflow.load(copied)
        return model.name, [u for a in model.analyze(emoflow.read(LABELLED)) for u in a.utterances]

    name, before = analyze()
    renamed = {"anger": "joy", "joy": "frustration"}
    edit_manifest(copied, lambda m: m.update(labels=[renamed.get(x, x) for x in m["labels"]]))
    other_name, after = analyze()
    changes = {
        (old.emotion, new.emotion, new.feeling) for old, new in zip(before, after, strict=True)
    }
    assert {change for change in changes if change[0] in renamed} == {
        ("anger", "joy", "joy"),
        ("joy", "anger", "frustration"),
    }
    assert other_name != name


def test_an_offered_accelerator_gets_the_unquantised_graph(tiny_model, cache, monkeypatch):
    # The CPU's provider stands in for a GPU's: what is tested is the choice of graph.
    monkeypatch.setattr(sessions, "_GPUS", ("CPUExecutionProvider",))
    assert emoflow.load(tiny_model).name.endswith("+fp32")
    assert [path.name.split("-")[1] for path in cache.glob("*/")] == ["fp32"]
    assert emoflow.load(tiny_model, device="cpu").name.endswith("+int8")
    assert sorted(path.name.split("-")[1] for path in cache.glob("*/")) == ["fp32", "int8"]


@pytest.mark.filterwarnings("ignore:Specified provider")
@pytest.mark.skipif(onnxruntime.get_device() != "CPU", reason="needs a machine with no GPU")
def test_a_gpu_that_cannot_start_falls_back_to_int8(tiny_model, cache, monkeypatch, caplog):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    results = [
        list(emoflow.load(tiny_model, device=device).analyze(emoflow.read(PARCEL)))
        for device in ("auto", "cpu")
    ]
    assert results[0] == results[1]
    assert "could not start" in caplog.text
