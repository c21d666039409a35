"""`bot train refiner`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from torch import Tensor
from torch.nn import functional

from combobot.agent.vision.detector import reads_band
from combobot.agent.vision.model import Model
from combobot.support.errors import BadInput
from combobot.support.files import sha256
from combobot.support.terminal import progress_bar
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.common.overrides import overridden
from combobot_training.common.precision import half_precision
from combobot_training.common.run import Run
from combobot_training.vision.boxes import overlap_and_waste
from combobot_training.vision.data.augment import Lighting
from combobot_training.vision.data.shard import Shard
from combobot_training.vision.refiner.examples import (
    Batch,
    Examples,
    find_examples,
    odds,
    plain_batch,
    random_batch,
)
from combobot_training.vision.refiner.network import (
    REFINED_KINDS,
    Design,
    RefinerNetwork,
    decode,
    depth_units,
    kinds_asked,
)
from combobot_training.vision.sight.loss import GOOD_OVERLAP
from combobot_training.vision.supervised import Schedule, Training

BOX_WEIGHT, DEPTH_WEIGHT = 1.5, 0.5
CHECKED_BATCH = 512
MIN_BLENDED = 200  # With fewer proposals to check on, the blend stays as it was.


@dataclass(frozen=True)
class RefinerSettings(Schedule):
    COUNTS, SHARES = ("batch",), ("coarse_share",)

    design: Design = field(default_factory=Design)
    batch: int = 128
    lighting: Lighting = Lighting(brightness=0.15, tint=0.08, gamma=0.1)  # noqa: RUF009 (frozen)
    coarse_share: float = 0.06

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.batch < 2:
            raise ValueError("batch must be at least 2")


def refiner_settings(
    sight_path: Path, steps: int, seed: int, assignments: Iterable[str]
) -> RefinerSettings:
    """The size that suits this sight network, with the user's `KEY=VALUE` changes."""
    design = Design(shrink=1 if reads_band(Model(sight_path, "sight", "cpu")) else 2)
    return overridden(RefinerSettings(steps, seed, design=design), assignments)


def train_refiner(data: Path, sight_path: Path, settings: RefinerSettings, run: Run) -> Checkpoint:
    sight = Model(sight_path, "sight", run.device.type)
    build, run = partial(RefinerNetwork, settings.design), replace(run, partly=True)
    training = Training("refiner", build, data, settings, run, sight=sha256(sight_path))
    if training.checkpoint.finished:
        return training.checkpoint
    examples = _examples(sight, training.shards)
    if not len(examples):
        raise BadInput(f"no enemy or pickup shows in the frames of {data}")
    ends = odds(examples).cumsum()

    def batch_loss(step: int, rng: np.random.Generator) -> Tensor:
        drawn = examples[ends.searchsorted(ends[-1] * rng.random(settings.batch))]
        batch = random_batch(training.shards, drawn, settings.lighting, settings.coarse_share, rng)
        batch = Batch(*(part.to(run.device) for part in batch))
        with half_precision(run.device):
            logits, offsets = training.network(batch.crops, batch.enemies)
        targets, errors = _targets_and_errors(offsets, batch)
        finding = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
        return ((finding * kinds_asked(batch.enemies)).sum(1) + errors).mean()

    return training.finish(batch_loss, partial(_fit_blend, sight))


def _examples(sight: Model, shards: Sequence[Shard]) -> Examples:
    found = []
    with progress_bar("proposing", len(shards)) as advance:
        for number, shard in enumerate(shards):
            found.append(find_examples(sight, shard, number))
            advance(shard.map_key)
    return np.concatenate(found)


def _targets_and_errors(offsets: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
    """A score learns the chance that the thing is there, lowered where its box is poor."""
    boxes, truths = decode(offsets).T, batch.truths.T
    overlap, waste = overlap_and_waste(boxes, truths)
    shift = (boxes[:2] - truths[:2]).abs().sum(0)
    stretch = (boxes[2:] / truths[2:]).log().abs().sum(0)
    depth = (depth_units(offsets, batch.sides_px) / batch.depths).log().abs()
    errors = BOX_WEIGHT * (1 - overlap + waste + shift + stretch / 4) + DEPTH_WEIGHT * depth
    is_kind = batch.kinds[:, None] == torch.arange(REFINED_KINDS, device=offsets.device)
    quality = (overlap.detach() / GOOD_OVERLAP).clamp(max=1)
    return is_kind * quality[:, None], errors * (batch.kinds >= 0)


def _fit_blend(sight: Model, network: RefinerNetwork, shards: Sequence[Shard]) -> dict[str, float]:
    """Weigh our logits against the proposals', on maps that we did not train on.

    Training draws true things more often than they are proposed, so this also corrects the bias.
    Returns the cross-entropy that is left, for each proposal.
    """
    network.cpu()
    examples, metrics = _examples(sight, shards), {}
    for enemy, name in enumerate(("pickup_entropy", "enemy_entropy")):
        own = examples[(examples["score"] > 0) & (examples["enemy"] == enemy)]
        if len(own) < MIN_BLENDED:
            continue
        logits, targets = _answers(network, shards, own)
        proposed = torch.tensor(own["score"].copy()).logit(1e-4)[:, None].expand_as(logits)
        evidence = torch.stack((logits, proposed), -1)
        network.blend[enemy], loss = logistic_regression(evidence.flatten(0, 1), targets.flatten())
        metrics[name] = loss * logits.shape[1]
    return metrics


def _answers(
    network: RefinerNetwork, shards: Sequence[Shard], examples: Examples
) -> tuple[Tensor, Tensor]:
    """Return the logits and the targets of the kinds that these proposals all ask about."""
    parts = []
    for start in range(0, len(examples), CHECKED_BATCH):
        batch = plain_batch(shards, examples[start : start + CHECKED_BATCH])
        logits, offsets = network(batch.crops, batch.enemies)
        both = torch.stack((logits, _targets_and_errors(offsets, batch)[0]))
        parts.append(both[..., kinds_asked(batch.enemies)[0]])
    logits, targets = torch.cat(parts, 1)
    return logits, targets


def logistic_regression(evidence: Tensor, chances: Tensor) -> tuple[Tensor, float]:
    """Return the weights and the bias, and the mean cross-entropy that is left.

    scikit-learn takes only classes, so a row counts as a yes and as a no, weighted by its chance.
    """
    rows, classes = evidence.repeat(2, 1), (torch.arange(2 * len(chances)) < len(chances)).int()
    weights = torch.cat((chances, 1 - chances))
    model = LogisticRegression().fit(rows.double(), classes, weights)
    loss = log_loss(classes, model.predict_proba(rows.double()), sample_weight=weights)
    return torch.tensor([*model.coef_[0], *model.intercept_]).float(), float(loss)
