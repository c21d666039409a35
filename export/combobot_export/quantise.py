"""Adding a network's int8 graphs to its ONNX file, calibrated on games of training maps."""

import logging
import tempfile
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import onnx
from pydantic import TypeAdapter

from combobot.agent.vision.camera import sight_inputs
from combobot.agent.vision.model import INT8_KEY, SPACE_KEY, Model
from combobot.agent.vision.refiner import FULL_SCOPE, refiner_inputs
from combobot.agent.vision.sessions import Inputs, Runner, open_session
from combobot.arena.jobs.executor import Executor
from combobot.engine.files import assets
from combobot.support.files import sha256
from combobot.world.detections import Detection
from combobot.world.kinds import ENEMY, PICKUPS
from combobot.world.observation import Frame
from combobot_export.calibration import Calibration
from combobot_export.int8 import allow_any_width, in_bytes, products_in_bytes, split_off_space
from combobot_training.common.maps import training_maps
from combobot_training.vision.data.collect import collect, plan
from combobot_training.vision.data.shard import find_shards
from combobot_training.vision.sight.network import Design, cell_grid

log = logging.getLogger(__name__)

FRAMES_PER_MAP, DECISIONS = 60, 200
CHECK_EVERY = 4  # One frame in this many checks the result, and the others calibrate.
TELLING_SCORE = 0.1  # Scores are compared where either graph gives at least this.
TOLERANCES = {"sight": 0.05, "refiner": 0.05, "ace": 0.1}  # They may differ so much on average.


@dataclass(frozen=True)
class _Sample:
    frame: Frame
    band: Frame | None
    boxes: list[Detection]


def add_int8(path: Path, network: str) -> None:
    """Only a sight network, a refiner and a wide ace gain by it. One that it would spoil stays."""
    if network not in TOLERANCES:
        return
    exact, model = Model(path, network, "cpu-float"), onnx.load(path)
    examples = list(_decisions(exact) if network == "ace" else _examples(exact))
    checking = examples[::CHECK_EVERY]
    del examples[::CHECK_EVERY]
    if network != "ace":
        graphs = {INT8_KEY: in_bytes(model, Calibration(model, examples))}
    elif rewritten := products_in_bytes(model):
        graphs = {INT8_KEY: rewritten}
    else:
        return
    error = score_error(exact, graphs[INT8_KEY], checking)
    if not error <= TOLERANCES[network]:
        log.warning("%s stays in floating point: int8 moves its scores by %.2f", path.name, error)
        return
    if network == "sight":
        design = TypeAdapter(Design).validate_python(exact.metadata.recipe["design"])
        columns = cell_grid(design)[0].numpy().astype(np.int64) // design.shrink
        graphs[INT8_KEY], graphs[SPACE_KEY] = split_off_space(graphs[INT8_KEY])
        allow_any_width(graphs[INT8_KEY], columns)
    notes = {note.key: note.value for note in model.metadata_props}
    # Stored recordings and refiners may know the network by the hash that it had without int8.
    notes["combobot_float_sha256"] = sha256(path)
    notes |= {key: b64encode(graph.SerializeToString()).decode() for key, graph in graphs.items()}
    onnx.helper.set_model_props(model, notes)
    onnx.save(model, path)


def score_error(exact: Model, graph: onnx.ModelProto, examples: Sequence[Inputs]) -> float:
    runner = Runner(open_session(graph.SerializeToString()), int8=True)
    port = 0 if exact.metadata.network == "ace" else 1  # These are the logits, or the scores.
    pairs = [(exact(**inputs)[port].ravel(), runner(inputs)[port].ravel()) for inputs in examples]
    wanted, got = np.concatenate(pairs, 1)
    errors = np.abs(wanted - got)[np.maximum(wanted, got) >= TELLING_SCORE]
    return float(errors.sum() / max(len(errors), 1))


def _decisions(ace: Model) -> Iterator[Inputs]:
    """Give random features, with the states that they lead to."""
    rng, shapes = np.random.default_rng(0), ace.metadata.inputs
    state = np.zeros([size or 1 for size in shapes["state"]], np.float32)
    for _ in range(DECISIONS):
        features = rng.random([size or 1 for size in shapes["features"]], np.float32)
        yield {"features": features, "state": state}
        _, state = ace(features=features, state=state)


def _examples(model: Model) -> Iterator[Inputs]:
    """A refiner sees the engine-labelled things, and as many places that hold something else."""
    sharp = model.metadata.recipe["design"].get("shrink", 1) == 1
    for sample, earlier in zip(_samples()[1:], _samples(), strict=False):
        if model.metadata.network == "sight":
            yield sight_inputs(sample.frame, sample.band, (model.frame_height, model.frame_width))
        elif boxes := [*sample.boxes[: FULL_SCOPE.most_crops], *earlier.boxes[:2]]:
            yield refiner_inputs(boxes, sample.frame, sample.band if sharp else None)


@cache
def _samples() -> list[_Sample]:
    """Record ViZDoom's own deathmatch maps as `bot collect` does, with other textures and light."""
    wads, samples = [assets.scenario(name) for name in ("cig.wad", "multi_deathmatch.wad")], []
    with tempfile.TemporaryDirectory() as scratch, Executor(1) as executor:
        maps = training_maps(wads, (), None, Path(scratch))
        collect(list(plan(maps, FRAMES_PER_MAP, seed=0)), Path(scratch), executor)
        for shard in find_shards(Path(scratch)):
            for index in range(len(shard.frames)):
                rows = shard.boxes_of(index)
                labels = zip(shard.box_kind[rows].tolist(), shard.box[rows].tolist(), strict=True)
                boxes = [
                    Detection(kind, x, y, width, height, 0.5)
                    for kind, (x, y, width, height) in labels
                    if kind in (ENEMY, *PICKUPS)
                ]
                samples.append(_Sample(shard.frame(index), shard.band(index), boxes))
    return samples
