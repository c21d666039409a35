"""`bot train sparks`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn import functional

from combobot.agent.vision.sparks import find_specks
from combobot.support.errors import BadInput
from combobot.world.detections import Detection
from combobot.world.kinds import ENEMY
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.common.run import Run
from combobot_training.vision.data.shard import UNKNOWN, Shard
from combobot_training.vision.sparks.network import Design, SparksNetwork
from combobot_training.vision.supervised import Schedule, Training

LEAST_BOX_PX = (2, 6)  # The sight seldom finds an enemy of which less shows.
# Without these changes of the specks' places, the network would learn its examples by heart.
PLACE_DEVIATION_UNITS, DEPTH_DEVIATION = 4.0, 0.15
NEAR_UNITS = 100.0  # Near enemies are rare and matter most, so down to this they are drawn more.
CHECKED_DEPTHS_UNITS = {"near": (0, 350), "far": (350, 700)}


@dataclass(frozen=True)
class SparksSettings(Schedule):
    COUNTS, SHARES = ("batch",), ("brightness", "tint")

    learning_rate: float = 5e-3
    weight_decay: float = 0.08
    design: Design = field(default_factory=Design)
    batch: int = 256
    brightness: float = 0.2  # Each is the deviation of a log-normal factor.
    tint: float = 0.03


class Examples(NamedTuple):
    """Each has a row for each enemy."""

    patches: Tensor
    places: Tensor
    protected: Tensor


def train_sparks(data: Path, settings: SparksSettings, run: Run) -> Checkpoint:
    training = Training("sparks", partial(SparksNetwork, settings.design), data, settings, run)
    if training.checkpoint.finished:
        return training.checkpoint
    examples = _examples(training.shards)
    if examples is None:
        raise BadInput(f"no enemy shows in a game with particles in {data}: collect more frames")
    weights = 1 / examples.places[:, 0, 2].clamp(min=NEAR_UNITS)

    def batch_loss(step: int, rng: np.random.Generator) -> Tensor:
        drawn = torch.multinomial(weights, settings.batch, replacement=True)
        patches, places, protected = (
            part.index_select(0, drawn).to(run.device) for part in examples
        )
        logits = training.network(_varied(patches, step, settings), _shaken(places))
        return functional.binary_cross_entropy_with_logits(logits, protected)

    return training.finish(batch_loss, _check)


def _examples(shards: Sequence[Shard]) -> Examples | None:
    rows = [row for shard in shards for row in _rows(shard)]
    parts = (torch.from_numpy(np.stack(part)) for part in zip(*rows, strict=True))
    return Examples(*parts) if rows else None


def _rows(shard: Shard) -> Iterator[tuple[np.ndarray, ...]]:
    labelled = (shard.box_kind == ENEMY) & (shard.box_protected != UNKNOWN)
    for index in np.flatnonzero(labelled & (shard.box[:, 2:] >= LEAST_BOX_PX).all(1)):
        number = shard.box_frame[index]
        if (band := shard.band(number)) is not None:
            x, y, width, height = shard.box[index].tolist()
            enemy = Detection(ENEMY, x, y, width, height, 1.0, shard.box_depth[index].item())
            protected = np.array(shard.box_protected[index], np.float32)
            yield *find_specks(shard.frame(number), band, enemy), protected


def _varied(patches: Tensor, step: int, settings: SparksSettings) -> Tensor:
    """Relight each enemy's patches. In turn, batches are flipped across and down."""
    noise = torch.randn(len(patches), 1, 1, 1, 4, device=patches.device)
    gains = (settings.brightness * noise[..., :1] + settings.tint * noise[..., 1:]).exp()
    return (patches * gains).clamp(max=255).flip(((), (2,), (3,), (2, 3))[step % 4])


def _shaken(places: Tensor) -> Tensor:
    offsets, depths, in_band = places.split((2, 1, 1), 2)
    offsets = offsets + PLACE_DEVIATION_UNITS * torch.randn_like(offsets)
    depths = depths * (DEPTH_DEVIATION * torch.randn_like(depths[:, :1])).exp()
    return torch.cat((offsets, depths, in_band), 2)


def _check(network: SparksNetwork, shards: Sequence[Shard]) -> dict[str, float]:
    """By depth, how often a protected enemy gets a higher chance than an unprotected one."""
    if (examples := _examples(shards)) is None:
        return {}
    logits, scores = network.cpu()(examples.patches, examples.places), {}
    depths, protected = examples.places[:, 0, 2], examples.protected.bool()
    for name, (low, high) in CHECKED_DEPTHS_UNITS.items():
        chosen = (low <= depths) & (depths < high)
        if len(protected[chosen].unique()) == 2:
            scores[f"{name}_auc"] = float(roc_auc_score(protected[chosen], logits[chosen]))
    return scores
