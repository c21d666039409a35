"""Which refiner may lie beside a sight network: only one that was trained on the same boxes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from combobot.agent.vision.camera import sight_inputs
from combobot.agent.vision.model import Model
from combobot.agent.vision.model_files import has_hash, shipped_models
from combobot.support.files import sha256
from combobot.world.observation import Frame
from combobot_export.parity import TOLERANCE

COMPARED_FRAMES = 4


def pairs_in(out: Path) -> Iterator[tuple[Path, Path]]:
    """Yield the sight networks that already have a refiner, each with it: ours, then shipped."""
    for folder in (out, shipped_models(), shipped_models() / "fast"):
        sight, refiner = folder / "sight.onnx", folder / "refiner.onnx"
        if sight.exists() and refiner.exists():
            yield sight, refiner


def trained_for(refiner: Path, sight: Path | None, out: Path) -> Path | None:
    """Find the sight network that a refiner was trained for: `sight`, or one in a known folder."""
    digest = _trained_on(refiner)
    for known in (sight, out / "sight.onnx"):
        if known and known.exists() and has_hash(known, digest):
            return known
    # A sight network's file changes with its layers for free space, and keeps its refiner.
    for known, beside in pairs_in(out):
        if has_hash(known, digest) or digest == _trained_on(beside):
            return known
    return None


def same_boxes(first: Path, second: Path, frames: Sequence[Frame]) -> bool:
    """Whether two sight networks propose the same boxes, with the same scores."""
    if sha256(first) == sha256(second):
        return True
    one, other = (Model(path, "sight", "cpu-float") for path in (first, second))
    if one.metadata.inputs != other.metadata.inputs:
        return False
    for frame in frames[:: max(1, len(frames) // COMPARED_FRAMES)]:
        inputs = sight_inputs(frame, None, (one.frame_height, one.frame_width))
        for ours, theirs in zip(one(**inputs)[:2], other(**inputs)[:2], strict=True):
            if ours.shape != theirs.shape or not np.allclose(ours, theirs, TOLERANCE, TOLERANCE):
                return False
    return True


def _trained_on(refiner: Path) -> str:
    """Return the SHA-256 of the sight network that the refiner's recipe names."""
    return str(Model(refiner, "refiner", "cpu").metadata.recipe["sight"])
