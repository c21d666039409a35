"""The guest's clock, against a host whose moves come at a steady pace."""

import random
from statistics import median

import pytest

from combobot.engine.metronome import LEAST_LEAD_S, LINGER, MOST_LEAD_S, Metronome

DRAWING_S = 0.001


def spins_s(ticrate, behind_tics, lag_tics=2, delay_s=lambda: 0.0):
    """Return how long the engine waits for each of the host's moves. Below 0, we were late."""
    tic_s, waits = 1 / ticrate, []
    clock = Metronome(tic_s, behind_tics * tic_s)
    for tic in range(1000):
        clock.ticked(now_s := clock.due_s)
        waits.append(tic * tic_s - now_s)
        clock.frame_came(max(now_s, tic * tic_s + delay_s()) + DRAWING_S, lag_tics)
    return waits


@pytest.mark.parametrize("ticrate", [20, 35, 70])
@pytest.mark.parametrize("behind_tics", [-0.9, 0.3, 2.0])
def test_from_any_start_the_clock_settles_just_ahead_of_the_host(ticrate, behind_tics):
    settled = spins_s(ticrate, behind_tics)[400:]
    assert settled == pytest.approx([LEAST_LEAD_S - DRAWING_S] * len(settled))


def test_a_rival_who_is_often_late_does_not_make_us_late():
    rng = random.Random(0)
    waits = spins_s(35, 0, delay_s=lambda: rng.choice([0.0, 0.01, 0.02]))[100:]
    assert min(waits) > 0 and median(waits) < LEAST_LEAD_S


def test_a_long_lag_buys_a_longer_lead_within_a_limit():
    assert spins_s(35, 0, lag_tics=4)[-1] == pytest.approx(MOST_LEAD_S - DRAWING_S)


def test_slow_frames_hardly_slow_the_clock_and_a_stall_is_not_made_up_for():
    clock = Metronome(1.0, 0.0)
    clock.ticked(0.0)
    clock.frame_came(0.9, 2)
    assert clock.due_s == pytest.approx(1 + LINGER)
    clock.ticked(5.5)
    assert clock.due_s == pytest.approx(6 + LINGER)
