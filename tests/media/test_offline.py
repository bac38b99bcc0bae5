"""Once a model is in the cache, loading it uses no network."""

import socket

import huggingface_hub
import pytest

from emoflow import ModelError
from emoflow.media import activity, prosody, smolvlm, voices, whisper


def load_whisper():
    return whisper.Whisper("base", use_gpu=False)


def load_smolvlm():
    return smolvlm.SmolVlm(use_gpu=False)._model_and_processor


@pytest.fixture
def disconnect(monkeypatch):
    """A function that cuts the network and returns the hosts that are looked up afterwards."""

    def cut():
        hosts = []

        def fail(host, *_, **__):
            hosts.append(host)
            raise socket.gaierror("the network is off")

        huggingface_hub.close_session()
        monkeypatch.setattr(socket, "getaddrinfo", fail)
        return hosts

    return cut


@pytest.mark.parametrize(
    "load",
    [
        load_whisper,
        load_smolvlm,
        voices._load_network.__wrapped__,
        activity._load_silero.__wrapped__,
        prosody._load_pitch_detector.__wrapped__,
    ],
    ids=["whisper", "smolvlm", "speakers", "speech", "pitch"],
)
def test_a_cached_model_loads_without_the_network(load, disconnect):
    load()
    hosts = disconnect()
    load()
    assert hosts == []


def test_a_model_that_is_not_cached_asks_for_a_connection(disconnect, monkeypatch, tmp_path):
    monkeypatch.setenv("EMOFLOW_CACHE", str(tmp_path))
    disconnect()
    with pytest.raises(ModelError, match="check the connection"):
        voices._load_network.__wrapped__()
