import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders import enemy, scene
from combobot.agent.memory.tracker import Tracker, TrackerSettings
from combobot.world.controls import Controls


def followed(*frames):
    tracker = Tracker(TrackerSettings(bridge_tics=3))
    return [tracker.follow(scene(*seen), tic) for tic, seen in enumerate(frames, 1)]


def test_a_flicker_is_only_a_glimpse():
    scenes = followed([enemy()], [], [], [enemy()], [enemy(40)])
    assert not any(one.enemies for one in scenes)
    assert [len(one.glimpses) for one in scenes] == [1, 0, 0, 1, 1]


def test_a_doubtful_detection_starts_no_belief_but_keeps_one():
    doubtful = [[enemy(score=0.55)]] * 20
    assert not any(one.enemies for one in followed(*doubtful))
    assert all(one.enemies for one in followed([enemy()], [enemy()], *doubtful)[1:])


def test_a_belief_lapses_when_the_scores_stay_poor():
    scenes = followed([enemy()], [enemy()], *[[enemy(score=0.35)]] * 4)
    assert [len(one.enemies) for one in scenes] == [0, 1, 1, 1, 0, 0]


def test_a_short_miss_is_bridged_along_the_way_and_a_long_one_is_not():
    scenes = followed([enemy(0)], [enemy(2)], [], [], [enemy(8)], [], [], [], [])
    tracks = [(e.track, round(e.bearing_deg), e.unseen_tics) for one in scenes for e in one.enemies]
    assert tracks[:4] == [(1, 2, 0), (1, 4, 1), (1, 6, 2), (1, 8, 0)]
    assert [len(one.enemies) for one in scenes[-4:]] == [1, 1, 1, 0]


def test_two_that_cross_keep_their_tracks():
    frames = [[enemy(n - 8, range_units=200), enemy(8 - n, range_units=400)] for n in range(17)]
    near, far = followed(*(pair[:: 1 if n % 2 else -1] for n, pair in enumerate(frames)))[
        -1
    ].enemies[::-1]
    assert (near.track, near.bearing_deg, far.track, far.bearing_deg) == (2, 8, 1, -8)


@given(
    st.integers(-10, 10),
    st.integers(-10, 10),
    st.lists(st.tuples(st.integers(-40, 40), st.integers(1, 2)), min_size=30, max_size=30),
)
def test_velocity_is_the_enemys_however_we_turn_or_miss_tics(rightward, outward, moves):
    tracker, heading_deg, tic = Tracker(TrackerSettings()), 0.0, 0
    for turn_deg, tics in moves:
        tic += tics
        x, y = rightward * (tic - 30), 1200 + outward * tic
        seen = enemy(math.degrees(math.atan2(x, y)) - heading_deg, range_units=math.hypot(x, y))
        enemies = tracker.follow(scene(seen), tic).enemies
        turn_deg -= heading_deg
        tracker.turned(Controls(turn_deg=turn_deg))
        heading_deg += turn_deg
    (last,) = enemies
    across, along = (rightward * y - outward * x, rightward * x + outward * y)
    assert last.track == 1
    assert (last.rightward_speed, last.outward_speed) == pytest.approx(
        (across / math.hypot(x, y), along / math.hypot(x, y)), abs=1.5
    )


@pytest.mark.parametrize(("range_units", "believed"), [(150, False), (600, True)])
def test_a_far_enemy_can_be_believed_at_a_lower_score(range_units, believed):
    tracker = Tracker(TrackerSettings(far_allowance=0.14))
    seen = scene(enemy(range_units=range_units, score=0.5))
    assert [bool(tracker.follow(seen, tic).enemies) for tic in (1, 2)] == [False, believed]
