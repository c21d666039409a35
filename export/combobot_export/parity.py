"""Checking that onnxruntime computes what torch does."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from combobot.agent.vision.camera import resized, sight_inputs
from combobot.agent.vision.model import Model
from combobot.agent.vision.refiner import FULL_SCOPE, refiner_inputs
from combobot.agent.vision.sparks import MOST_ENEMIES, sparks_inputs
from combobot.arena.jobs.executor import Executor
from combobot.arena.jobs.job import InChild
from combobot.engine.setup import GameFiles, Rules, Setup
from combobot.support.errors import CheckFailed
from combobot.world.detections import Detection
from combobot.world.kinds import ENEMY, PICKUPS
from combobot.world.observation import BAND_SHAPE, Frame
from combobot_training.vision.data.record import Recording, record
from combobot_training.vision.data.shard import Shard

STEPS = 200
PLAYERS = 3
RESET_STEPS = (0, 60, 61, 150)
TOLERANCE = 1e-3  # It is absolute for values up to 1, and relative beyond.


def real_frames() -> list[Frame]:
    files = GameFiles.checked()
    setup = Setup(files, files.require_map(None), Rules(respawn_delay_s=1), seed=0)
    recording = Recording("parity", "parity", "check", setup, STEPS)
    frames: list[Frame] = []
    with Executor(1) as executor:
        for outcome in executor.run(InChild(record), [recording]):
            outcome.result()
            shard = Shard.open(outcome.folder)
            frames += map(shard.frame, range(len(shard.frames)))
    return frames


@torch.no_grad()
def check_parity(module: nn.Module, model: Model, frames: Iterable[Frame]) -> float:
    """Return the largest difference. Torch and ONNX each carry their own recurrent state."""
    rng = np.random.default_rng(0)
    recurrent = "state" in model.metadata.inputs
    worst = 0.0
    for step, frame in enumerate(frames):
        inputs = _inputs(model, frame, rng)
        if recurrent:
            if step in RESET_STEPS:
                onnx_state = torch_state = np.zeros(_sized(model, "state"), np.float32)
            actual = model(**inputs, state=onnx_state)
            expected = module(*map(torch.tensor, (*inputs.values(), torch_state)))
            onnx_state, torch_state = actual[-1], expected[-1].numpy()
        else:
            actual, expected = model(**inputs), module(*map(torch.tensor, inputs.values()))
        wanted_outputs = (expected,) if isinstance(expected, Tensor) else expected
        for name, got, wanted in zip(model.metadata.outputs, actual, wanted_outputs, strict=True):
            error = float(((torch.tensor(got) - wanted).abs() / wanted.abs().clamp(min=1)).max())
            if not error <= TOLERANCE:  # Written this way, the test also catches NaN.
                raise CheckFailed(
                    f"{model.path.name}: onnxruntime's `{name}` differs from torch's by "
                    f"{error:.1e} at frame {step}, so nothing was written"
                )
            worst = max(worst, error)
    return worst


def _inputs(model: Model, frame: Frame, rng: np.random.Generator) -> dict[str, NDArray[Any]]:
    """The frame, and random numbers of the usual size for the other inputs but the state."""
    shapes = model.metadata.inputs
    if "features" in shapes:
        return {"features": rng.random(_sized(model, "features"), np.float32)}
    if "crops" in shapes:
        return refiner_inputs(_random_boxes(rng, FULL_SCOPE.most_crops), frame, None)
    if "patches" in shapes:
        band = resized(frame, *BAND_SHAPE[:2])
        return sparks_inputs(frame, band, _random_boxes(rng, MOST_ENEMIES))
    size = model.frame_height, model.frame_width
    if "band" in shapes:
        return sight_inputs(frame, None, size)
    inputs: dict[str, NDArray[Any]] = {"frame": resized(frame, *size)}
    if "status" in shapes:
        inputs["status"] = rng.integers(0, 200, shapes["status"]).astype(np.float32)
    return inputs


def _sized(model: Model, name: str) -> list[int]:
    """Return an input's shape, with a few players if it takes any number."""
    return [size or PLAYERS for size in model.metadata.inputs[name]]


def _random_boxes(rng: np.random.Generator, most: int) -> list[Detection]:
    """Return a few enemies and pickups, with any place, size, score and depth."""
    count = rng.integers(1, most + 1)
    rows = rng.uniform((0, 0, 4, 8, 0, 50), (300, 160, 20, 40, 1, 900), (count, 6)).tolist()
    return [Detection(ENEMY if rng.random() < 0.5 else PICKUPS[0], *row) for row in rows]
