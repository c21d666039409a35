import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders import enemy, observation, scene
from combobot.agent.memory.memory import Memory
from combobot.agent.memory.tracker import TrackerSettings
from combobot.world.controls import Controls
from combobot.world.geometry import bearing_of


def followed(*frames, **settings):
    memory = Memory(TrackerSettings(**{"bridge_tics": 3} | settings))
    return [memory.follow(observation(tic), scene(*seen)) for tic, seen in enumerate(frames, 1)]


def test_a_flicker_is_only_a_glimpse():
    scenes = followed([enemy(20)], [], [], [enemy(20)], [enemy(40)])
    assert not any(one.enemies for one in scenes)
    assert [len(one.glimpses) for one in scenes] == [1, 0, 0, 1, 1]


def test_a_doubtful_detection_starts_no_belief_but_keeps_one():
    doubtful = [[enemy(20, score=0.55)]] * 20
    assert not any(one.enemies for one in followed(*doubtful))
    assert all(one.enemies for one in followed([enemy(20)], [enemy(20)], *doubtful)[1:])


def test_a_belief_lapses_when_the_scores_stay_poor():
    scenes = followed([enemy(20)], [enemy(20)], *[[enemy(20, score=0.35)]] * 4)
    assert [len(one.enemies) for one in scenes] == [0, 1, 1, 1, 0, 0]


def test_a_short_miss_is_bridged_along_the_way_and_a_long_one_is_not():
    scenes = followed([enemy(10)], [enemy(12)], [], [], [enemy(18)], [], [], [], [])
    tracks = [(e.track, round(e.bearing_deg), e.unseen_tics) for one in scenes for e in one.enemies]
    assert tracks[:4] == [(1, 12, 0), (1, 14, 1), (1, 16, 2), (1, 18, 0)]
    assert [len(one.enemies) for one in scenes[-4:]] == [1, 1, 1, 0]


def test_two_that_cross_keep_their_tracks():
    frames = [[enemy(n - 8, range_units=200), enemy(8 - n, range_units=400)] for n in range(17)]
    near, far = followed(*(pair[:: 1 if n % 2 else -1] for n, pair in enumerate(frames)))[
        -1
    ].enemies
    assert (near.track, near.bearing_deg, far.track, far.bearing_deg) == (1, 8, 2, -8)


@given(
    st.integers(-10, 10).filter(bool),
    st.integers(-10, 10),
    st.lists(st.tuples(st.integers(-40, 40), st.integers(1, 2)), min_size=30, max_size=30),
)
def test_velocity_is_the_enemys_however_we_turn_or_miss_tics(rightward, outward, moves):
    memory, heading_deg, tic = Memory(TrackerSettings()), 0.0, 0
    for turn_deg, tics in moves:
        tic += tics
        x, y = 400 + rightward * (tic - 30), 1200 + outward * tic
        seen = enemy(math.degrees(math.atan2(x, y)) - heading_deg, range_units=math.hypot(x, y))
        enemies = memory.follow(observation(tic), scene(seen)).enemies
        turn_deg -= heading_deg
        memory.acted(Controls(turn_deg=turn_deg))
        heading_deg += turn_deg
    (last,) = enemies
    across, along = (rightward * y - outward * x, rightward * x + outward * y)
    assert last.track == 1
    assert (last.rightward_speed, last.outward_speed) == pytest.approx(
        (across / math.hypot(x, y), along / math.hypot(x, y)), abs=1.5
    )


@pytest.mark.parametrize(("score", "believed"), [(0.99, True), (0.9, False)])
def test_a_sure_first_sighting_is_believed_at_once(score, believed):
    (first,) = followed([enemy(20, score=score)], sure_score=0.95)
    assert (bool(first.enemies), bool(first.glimpses)) == (believed, not believed)


def test_an_enemy_who_runs_past_us_at_arms_length_keeps_its_track():
    places = [complex(35, 20 * n - 120) for n in range(12)]
    frames = [
        [enemy(bearing_of(one), -30 * (n % 2), abs(one) + 22 * (n % 2))]
        for n, one in enumerate(places)
    ]
    assert [one.enemies[0].track for one in followed(*frames)[1:]] == [1] * 11


@pytest.mark.parametrize(("gap_tics", "tracks"), [(12, [1]), (20, [])])
def test_an_enemy_who_comes_back_soon_is_known_at_once(gap_tics, tracks):
    last = followed(*[[enemy(20)]] * 3, *[[]] * gap_tics, [enemy(28, score=0.7)])[-1]
    assert [one.track for one in last.enemies] == tracks
