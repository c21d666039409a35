"""Intervals for noisy scores, and the rule that ends a comparison."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Literal

import numpy as np

ALPHA = 0.05
_DETECTABLE_ERRORS = 2.8  # A mean of so many standard errors is told from 0 in 4 runs of 5.
Verdict = Literal["better", "worse", "undecided"]


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval, which is None where the data cannot bound it."""

    mean: float
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        return f"{self:.1f}"

    def __format__(self, form: str) -> str:
        form = form or ".1f"
        bounds = "" if self.low is None else f" ({self.low:{form}} to {self.high:{form}})"
        return f"{self.mean:{form}}{bounds}"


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


def ratio_estimate(ours: Sequence[float], theirs: Sequence[float]) -> Estimate | None:
    """Return the ratio of the sums of paired values, unless theirs is not positive.

    The interval is Fieller's: every `r` for which the t-test finds no difference between ours and
    `r` times theirs. So it excludes 1 just when Student's interval of the differences excludes 0.
    """
    means, count = np.mean([ours, theirs], axis=1), len(ours)
    if means[1] <= 0:
        return None
    ratio = float(means[0] / means[1])
    if count < 2:
        return Estimate(ratio)
    form = np.outer(means, means) - student_t(count - 1) ** 2 * np.cov(ours, theirs) / count
    (constant, mixed), (_, square) = form.tolist()
    if square <= 0:  # Their mean could be 0.
        return Estimate(ratio)
    radius = math.sqrt(max(0.0, mixed**2 - constant * square))
    return Estimate(ratio, (mixed - radius) / square, (mixed + radius) / square)


def count_needed(differences: Sequence[float]) -> int | None:
    """Return about how many values, all played, would tell a mean like these values' from 0."""
    if len(differences) < 2 or not (mean := fmean(differences)):
        return None
    count = math.ceil((_DETECTABLE_ERRORS * stdev(differences) / mean) ** 2)
    return max(count + 2, len(differences) + 1)  # Student's test needs two more than the normal.


def verdict(difference: Estimate | None) -> Verdict:
    if difference is None or difference.low is None or difference.high is None:
        return "undecided"
    return "better" if difference.low > 0 else "worse" if difference.high < 0 else "undecided"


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
