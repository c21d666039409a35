"""Intervals for noisy scores, and the rule that ends a comparison."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Literal

import numpy as np

ALPHA = 0.05
Verdict = Literal["better", "worse", "undecided"]


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval, which is None where the data cannot bound it."""

    mean: float
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        bounds = "" if self.low is None else f" ({self.low:.1f} to {self.high:.1f})"
        return f"{self.mean:.1f}{bounds}"


def estimate(values: Sequence[float]) -> Estimate:
    """Return Student's interval, for a number of matches fixed beforehand."""
    mean, count = fmean(values), len(values)
    if count < 2:
        return Estimate(mean)
    radius = student_t(count - 1) * stdev(values) / math.sqrt(count)
    return Estimate(mean, mean - radius, mean + radius)


def running_estimate(values: Sequence[float]) -> Estimate:
    """Return an interval that holds at every count, so one may stop as soon as it excludes 0.

    It inverts the one-sample t-test's Bayes factor with a standard normal prior on the effect
    size. For normal values that is a martingale under the true mean, whatever the variance, so by
    Ville's inequality it ever reaches 1 / ALPHA with a probability of at most ALPHA.
    """
    mean, count = fmean(values), len(values)
    ratio = (ALPHA**2 / (count + 1)) ** (1 / count)
    if (count + 1) * ratio <= 1:
        return Estimate(mean)
    variance = fmean([(value - mean) ** 2 for value in values])
    radius = math.sqrt(variance * (count + 1) * (1 - ratio) / ((count + 1) * ratio - 1))
    return Estimate(mean, mean - radius, mean + radius)


def verdict(difference: Estimate) -> Verdict:
    if difference.low is not None and difference.low > 0:
        return "better"
    if difference.high is not None and difference.high < 0:
        return "worse"
    return "undecided"


def student_t(freedom: int) -> float:
    """Compute the two-sided 95% quantile here, to avoid depending on SciPy for it alone."""
    # With t = sqrt(freedom) tan(angle), the density is proportional to cos(angle)^(freedom - 1).
    angles = np.linspace(0, math.atan(13 / math.sqrt(freedom)), 20_001)
    density = np.cos(angles) ** (freedom - 1)
    scale = (
        2 * math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.sqrt(math.pi)
    )
    mass = scale * (np.cumsum(density) - (density + density[0]) / 2) * angles[1]
    return math.sqrt(freedom) * math.tan(np.interp(1 - ALPHA, mass, angles))
