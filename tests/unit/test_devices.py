"""Choosing between the CPU and CUDA. A session on the CPU stands in for the GPU's."""

import time

import numpy as np
import pytest

from combobot.agent.vision import sessions
from combobot.agent.vision.model import Model
from combobot.agent.vision.model_files import model_path
from combobot.agent.vision.sessions import CPU, CUDA
from combobot.support.errors import BadInput

REFINER = model_path("fast", "refiner")


class Gpu:
    """It keeps the clock, so that a run takes exactly `run_s` and the CPU's a millisecond."""

    def __init__(self, monkeypatch, run_s=0.0, provider=CUDA, error=None):
        self.run_s, self.provider, self.error = run_s, provider, error
        self.shapes, self.now_s = set(), 0.0
        session = self._session = sessions.open_session(REFINER)
        self.get_inputs = session.get_inputs
        monkeypatch.setattr(sessions, "_cuda_obstacle", lambda: None)
        monkeypatch.setattr(sessions, "open_session", lambda *_: self)
        monkeypatch.setattr(time, "perf_counter", self.clock)

    def clock(self):
        self.now_s += 0.001
        return self.now_s

    def get_providers(self):
        return [self.provider]

    def run(self, names, inputs):
        if self.error:
            raise RuntimeError(self.error)
        self.shapes.add(inputs["crops"].shape)
        self.now_s += self.run_s - 0.001
        return self._session.run(names, inputs)


def test_cuda_is_used_or_refused_but_never_faked():
    try:
        assert Model(REFINER, "refiner", "cuda").provider == CUDA
    except BadInput as error:
        assert "cannot use CUDA" in str(error) and Model(REFINER, "refiner").provider == CPU


@pytest.mark.parametrize(("run_s", "provider"), [(0.0005, CUDA), (0.002, CPU)])
def test_auto_takes_whichever_is_faster(monkeypatch, run_s, provider):
    Gpu(monkeypatch, run_s)
    assert Model(REFINER, "refiner", "auto").provider == provider
    assert Model(REFINER, "refiner", "cuda").provider == CUDA


@pytest.mark.parametrize("fault", [{"error": "libcudnn.so.9:\nnot found"}, {"provider": CPU}])
def test_auto_falls_back_and_cuda_says_what_it_needs(monkeypatch, fault):
    Gpu(monkeypatch, **fault)
    assert Model(REFINER, "refiner", "auto").provider == CPU
    with pytest.raises(BadInput, match=r"driver 580.*Turing") as raised:
        Model(REFINER, "refiner", "cuda")
    assert ("libcudnn.so.9: not found" in str(raised.value)) == ("error" in fault)


def test_cuda_only_ever_sees_the_shape_that_was_warmed_up(monkeypatch):
    exact, gpu = Model(REFINER, "refiner", "cpu-float"), Gpu(monkeypatch)
    model, rng = Model(REFINER, "refiner", "cuda"), np.random.default_rng(0)
    for count in range(1, 9):
        inputs = {
            "crops": rng.integers(0, 256, (count, 32, 32, 3), np.uint8),
            "proposals": rng.uniform(0.1, 0.9, (count, 5)).astype(np.float32),
        }
        for got, wanted in zip(model(**inputs), exact(**inputs), strict=True):
            assert got == pytest.approx(wanted, rel=1e-4, abs=1e-6)
    assert gpu.shapes == {(8, 32, 32, 3)}
