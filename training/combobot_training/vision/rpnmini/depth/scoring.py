"""A depth network's errors, beside those of always predicting the mean."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from combobot_training.vision.data.shard import Shard

_PARTS = (("depth", "units"), ("walk", "units"), ("pitch", "deg"))


def depth_errors(
    predict: Callable[[Shard, int], Sequence[NDArray[np.float32]]],
    shards: Sequence[Shard],
    every: int = 1,
) -> dict[str, float]:
    """Mean absolute errors. The baseline is given the mean of these very frames, cell by cell."""
    answers = [predict(s, n) for s in shards for n in range(0, len(s.frames), every)]
    errors = {}
    for (name, unit), predicted in zip(_PARTS, zip(*answers, strict=True), strict=True):
        truth = np.concatenate([getattr(shard, name)[::every] for shard in shards])
        error = np.reshape(predicted, truth.shape) - truth
        errors[f"{name}_error_{unit}"] = float(np.abs(error).mean())
        errors[f"{name}_error_of_mean_{unit}"] = float(np.abs(truth - truth.mean(0)).mean())
    return errors
