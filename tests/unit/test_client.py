"""A player's own account of a match, and its eye for the out-of-sync banner."""

import cv2
import numpy as np
import pytest

from combobot.client.banner import BannerWatch
from combobot.client.report import Tally
from combobot.world.controls import Controls
from combobot.world.observation import Observation, Status

DEAD = {"health": 0, "dead": True}


@pytest.mark.parametrize(
    ("statuses", "deaths", "suicides", "team_kills"),
    [
        pytest.param([{**DEAD, "frags": -n} for n in range(1, 7)], 6, 6, 0, id="killed at spawn"),
        pytest.param([{"kills": 2}], 0, 0, 1, id="one rocket for a rival and a team-mate"),
        pytest.param([{**DEAD, "kills": 1, "deaths": 1}], 1, 1, 0, id="one for a rival and us"),
        pytest.param(
            [{**DEAD, "kills": 1, "frags": -1, "deaths": 1}], 1, 0, 1, id="shot as we kill"
        ),
        pytest.param([{**DEAD, "kills": 1, "frags": -2, "deaths": 1}], 1, 1, 1, id="a mate and us"),
        pytest.param([{"damage_taken": 110}], 1, 0, 0, id="dead only in missed tics"),
        pytest.param([{"health": 10}, {"health": 20, "damage_taken": 15}], 0, 0, 0, id="healed"),
        pytest.param([{"kills": 1}], 0, 0, 0, id="a monster"),
    ],
)
def test_every_loss_is_counted_once(statuses, deaths, suicides, team_kills):
    tally = Tally("me", "cpu", in_a_team=True)
    for status in (*statuses, statuses[-1]):
        tally.count_status(Status(**status))
    report = tally.report()
    assert (report.deaths, report.suicides, report.team_kills) == (deaths, suicides, team_kills)


def test_the_lag_is_the_median_of_the_pulls_that_were_seen_whole():
    tally = Tally("me", "cpu")
    assert tally.report().lag_tics is None
    for number, (lag_tics, missed) in enumerate([(2, 9), (4, 9), (3, 9), (6, 5), (6, 1)], start=1):
        for step in set(range(-1, 8)) - {missed}:
            seen = Observation(20 * number + step, None, Status(attack_ready=step < lag_tics))
            tally.count(seen, None, Controls(attack=0 <= step < 2), 1.0)
    assert tally.report().lag_tics == 3


def lettered(left=None, top=8):
    mask, words, font = (
        np.zeros((180, 320), np.uint8),
        "OUT OF SYNC WITH: 2",
        cv2.FONT_HERSHEY_PLAIN,
    )
    (width, _), _ = cv2.getTextSize(words, font, 0.8, 1)
    cv2.putText(mask, words, ((320 - width) // 2 if left is None else left, top), font, 0.8, 255)
    return mask[..., None] * np.array([0, 1, 0], np.uint8)


def test_only_a_centred_line_at_the_top_is_the_banner():
    leaves = np.random.default_rng(0).integers(0, 256, (180, 320, 3), np.uint8)
    for screen, expected in (
        (lettered(), True),
        (lettered(left=20), False),
        (lettered(top=20), False),
        (leaves, False),
    ):
        watch = BannerWatch()
        assert (watch.sees_it(screen), watch.sees_it(screen)) == (False, expected)
