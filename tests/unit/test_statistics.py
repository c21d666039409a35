import numpy as np
import pytest

from combobot.arena.evaluation.statistics import (
    Estimate,
    count_needed,
    estimate,
    ratio_estimate,
    running_estimate,
    student_t,
    verdict,
)
from combobot.client.report import Tally, TickTimes
from combobot.world.observation import Status

SIMULATIONS = 1000
MOST_PAIRS = 60


@pytest.mark.parametrize(
    ("freedom", "table"), [(1, 12.706), (2, 4.303), (5, 2.571), (23, 2.069), (10**5, 1.960)]
)
def test_students_quantile_matches_the_tables(freedom, table):
    assert student_t(freedom) == pytest.approx(table, abs=1e-3)


def test_an_interval_worked_by_hand():
    found = estimate([10, 20, 30])
    assert (found.mean, found.low, found.high) == pytest.approx((20, -4.84, 44.84), abs=0.01)
    assert estimate([7]) == Estimate(7, None, None)


def frags(rng, mean):
    """Like real scores: maps differ, luck is skewed, and one match in fifteen is lost to a wall."""
    means = mean * np.resize([0.4, 1.0, 1.6, 1.0], MOST_PAIRS) * rng.gamma(12, 1 / 12, MOST_PAIRS)
    return rng.poisson(means) * (rng.random(MOST_PAIRS) > 1 / 15)


def compared(differences):
    values = differences.astype(float).tolist()
    for count in range(1, len(values) + 1):
        if (found := verdict(running_estimate(values[:count]))) != "undecided":
            return found, count
    return "undecided", len(values)


@pytest.mark.parametrize(
    "differences",
    [lambda rng: rng.normal(0, 9, MOST_PAIRS), lambda rng: frags(rng, 20) - frags(rng, 20)],
)
def test_between_equals_the_rule_errs_in_under_five_percent(differences):
    rng = np.random.default_rng(0)
    wrong = sum(compared(differences(rng))[0] != "undecided" for _ in range(SIMULATIONS))
    print(f"false verdicts: {wrong / SIMULATIONS:.1%}")
    assert wrong / SIMULATIONS <= 0.05


def test_the_rule_finds_a_real_difference_and_stops_early():
    rng = np.random.default_rng(0)
    verdicts, counts = zip(
        *(compared(frags(rng, 40) - frags(rng, 20)) for _ in range(200)), strict=True
    )
    print(f"found: {verdicts.count('better') / 200:.1%}, median pairs: {np.median(counts)}")
    assert verdicts.count("better") > 190 and "worse" not in verdicts
    assert np.median(counts) < 20


def test_identical_players_are_undecided():
    assert compared(np.zeros(MOST_PAIRS)) == ("undecided", MOST_PAIRS)


def test_a_ratios_interval_holds_the_truth_and_agrees_with_the_verdict():
    rng, held = np.random.default_rng(0), 0
    for _ in range(200):
        busy = rng.choice([10, 20, 40], 16)
        ours, theirs = rng.poisson(1.2 * busy), rng.poisson(busy)
        ratio = ratio_estimate(ours, theirs)
        held += ratio.low < 1.2 < ratio.high
        assert (ratio.low > 1) == (verdict(estimate((ours - theirs).tolist())) == "better")
    assert held >= 184
    assert ratio_estimate([3, 4], [1, -1]) is None
    assert ratio_estimate([3, 4], [0, 2]) == Estimate(3.5)


def test_the_count_that_a_difference_needs_usually_finds_it():
    count, rng = count_needed([-1.0, 1.0, 3.0]), np.random.default_rng(0)
    found = sum(estimate(rng.normal(1, 2, count).tolist()).low > 0 for _ in range(200))
    assert 140 <= found <= 180 and count_needed([-1.0, 1.0]) is None


def test_a_players_tally():
    tally = Tally("me", "cpu")
    for tic, score in [(5, 0), (6, 1), (9, 0), (9, 0), (10, 2)]:
        tally.count_tic(tic)
        tally.count_status(Status(frags=score, deaths=int(tic >= 9), kills=score + (tic >= 9)))
    for tick_ms in [4.95] * 98 + [11.95, 250.0]:
        tally.count_time(tick_ms)
    report = tally.report()
    assert (report.tics, report.missed_tics, report.frags, report.suicides) == (6, 2, 2, 1)
    assert report.tick_ms == TickTimes(5.0, 12.0, 250.0)
