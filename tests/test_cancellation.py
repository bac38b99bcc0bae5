import threading
from concurrent.futures import CancelledError
from dataclasses import replace

import pytest

import emoflow
from emoflow.cancellation import run_cancellable
from emoflow.models import families


def test_an_encoder_stops_in_the_middle_of_a_long_conversation(tiny_model):
    model, cancelled, windows = families.load(tiny_model), threading.Event(), []

    class CancellingNetwork:
        def __getattr__(self, name):
            return getattr(model.network, name)

        def encode(self, window):
            windows.append(window)
            cancelled.set()
            return model.network.encode(window)

    chat = emoflow.from_record({"utterances": [{"text": "It is late again. " * 20}] * 500})
    results = replace(model, network=CancellingNetwork(), workers=1).analyze([chat])
    with pytest.raises(CancelledError):
        run_cancellable(lambda: list(results), cancelled)
    assert len(windows) < 12
