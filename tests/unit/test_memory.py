"""What the agent knows beyond the frame."""

from dataclasses import replace

import numpy as np
import pytest

from builders import enemy, knowing, scene
from combobot.agent.memory.arsenal import Arsenal
from combobot.agent.memory.hazards import FloorColours
from combobot.agent.memory.memory import Memory
from combobot.agent.memory.mirrors import Mirrors
from combobot.agent.memory.tracker import TrackerSettings
from combobot.world.controls import Controls
from combobot.world.geometry import bearing_of, vector
from combobot.world.observation import Observation, Status
from combobot.world.scene import Motion, Thing

RUN = Controls(forward=1.0)
FRAMES = np.random.default_rng(0).integers(0, 256, (16, 180, 320, 3), np.uint8)


class Life:
    def __init__(self):
        self.memory, self.tic = Memory(TrackerSettings()), 0

    def live(self, tics, controls=None, seen=None, frozen=False, **changes):
        seen = replace(seen or scene(walk=600), **changes)
        for _ in range(tics):
            self.tic += 1
            frame = FRAMES[0 if frozen else self.tic % len(FRAMES)]
            latest = self.memory.follow(Observation(self.tic, frame, seen.status), seen)
            self.memory.acted(controls or Controls())
        return latest


def test_a_run_reaches_the_engines_top_speed_and_keeps_its_momentum_through_a_turn():
    life = Life()
    assert life.live(80, RUN).motion.velocity == pytest.approx(16.67, abs=0.05)
    life.live(1, Controls(turn_deg=90))
    assert life.live(1).motion.velocity == pytest.approx(-16.67j, abs=0.05)


def test_a_picture_that_stands_still_while_we_run_means_an_unseen_wall():
    life = Life()
    assert not life.live(30, frozen=True).motion.stuck_tics
    stuck = life.live(25, RUN, frozen=True)
    assert stuck.motion.stuck_tics > 9 and stuck.motion.velocity == 0
    assert stuck.known.around.towards(0) < 20
    assert not life.live(3, RUN).motion.stuck_tics


@pytest.mark.parametrize("lag_tics", [1, 3, 6])
def test_the_lag_is_timed_on_the_trigger(lag_tics):
    life = Life()
    for _ in range(4):
        life.live(20)
        life.live(lag_tics, Controls(attack=True))
        latest = life.live(5, seen=scene(attack_ready=False))
    assert latest.motion.lag_tics == lag_tics


@pytest.mark.parametrize("obeyed", [True, False])
def test_a_host_that_forbids_looking_up_is_found_out(obeyed):
    life = Life()
    life.live(1, Controls(look_deg=50))
    motion = life.live(40, pitch_deg=30.0 * obeyed).motion
    assert (motion.free_look, motion.pitch_deg) == (obeyed, 32)
    life.memory.reset()
    assert life.live(1).motion.free_look


def test_a_wall_and_a_pickup_are_remembered_behind_us():
    life = Life()
    life.live(9, seen=scene(walk=30), things=(Thing("chaingun", 20, -10, 200),))
    life.live(1, Controls(turn_deg=140), scene(walk=30))
    known = life.live(4).known
    assert known.around.towards(-140) < 45 < 500 < known.around.towards(0)
    ((kind, bearing),) = ((thing.kind, thing.bearing_deg) for thing in known.pickups)
    assert (kind, bearing) == ("chaingun", pytest.approx(-120))


def test_a_pickup_goes_stale_out_of_reach_and_is_forgotten_when_gone():
    life = Life()
    (thing,) = life.live(50, things=(Thing("armor", 0, 0, 200),)).known.pickups
    assert thing.stale_tics == 50
    assert not life.live(15).known.pickups


def test_the_walls_are_surveyed_every_third_tic_and_after_a_large_turn():
    life, wanted = Life(), []
    for turn_deg in (0, 0, 0, 90, 20, 20, 0):
        wanted.append(life.memory.wants_depth_pass)
        life.live(1, Controls(turn_deg=turn_deg))
    assert wanted == [True, False, False, True, True, False, True]


def test_the_way_back_is_less_novel_than_the_way_on():
    known = Life().live(70, RUN).known
    assert known.novelty()[0] < 0.6 < 0.95 < known.novelty()[36]


@pytest.mark.parametrize("frags", [0, 1])
def test_an_enemy_that_vanishes_is_remembered_unless_we_killed_it(frags):
    life = Life()
    life.live(5, seen=scene(enemy(30)))
    vanished = life.live(10, seen=scene(frags=frags)).known.vanished
    assert (vanished and round(vanished.bearing_deg)) == (None if frags else 30)


def test_an_enemy_that_stands_still_has_no_speed_however_we_strafe():
    life, place, speed = Life(), 400 + 0j, 0.0
    for tic in range(12):
        speed = 0.90625 * speed + 1.5625 * (tic >= 2)
        place -= speed * 1j
        seen = enemy(np.degrees(np.angle(place)), range_units=abs(place))
        latest = life.live(1, Controls(right=1.0), scene(seen, walk=600))
    assert latest.motion.velocity.imag > 8 and abs(latest.enemies[0].rightward_speed) < 1.5


def test_the_two_shotguns_are_told_apart_by_what_a_shot_costs():
    def holding(count, shells, slot=3):
        stocks = (0, 50, shells, 50, 0, 0, 0)
        return Status(weapon_slot=slot, weapons=(1, 1, count, 0, 0, 0, 0), stocks=stocks)

    arsenal = Arsenal()
    hands = [arsenal.follow(holding(1, shells))[0] for shells in (20, 18, 18)]
    assert hands == ["shotgun", "super_shotgun", "super_shotgun"]
    weapon, held = arsenal.follow(holding(2, 38, slot=2))
    assert (weapon, set(held)) == ("pistol", {"fist", "pistol", "shotgun", "super_shotgun"})


def test_with_both_shotguns_their_slot_changes_between_them():
    arsenal = Arsenal()
    for count, shells in ((1, 20), (2, 40), (2, 39)):
        status = Status(weapon_slot=3, weapons=(1, 1, count, 0, 0, 0, 0), stocks=(0, 0, shells))
        weapon, _ = arsenal.follow(status)
    assert weapon == "shotgun"
    arsenal.acted(Controls(weapon_slot=3))
    assert arsenal.follow(status)[0] == "super_shotgun"


@pytest.mark.parametrize(
    ("heading", "copies_us", "believed"),
    [(0, True, (False, False)), (20, True, (True, False)), (0, False, (False, True))],
)
def test_a_reflection_keeps_its_heading_and_an_enemy_does_not(heading, copies_us, believed):
    mirrors, beliefs = Mirrors(), []
    for tic in range(12):
        place = 10j * tic
        offset = vector(heading, 400) - (0 if copies_us else place)
        seen = enemy(bearing_of(offset) - 7 * tic, range_units=abs(offset))
        beliefs.append(
            bool(mirrors.real(knowing(seen, motion=Motion(place=place, facing_deg=7 * tic))))
        )
    assert (beliefs[0], beliefs[-1]) == believed
    again = enemy(heading, track=2)
    assert not mirrors.real(knowing(again))
    assert mirrors.real(knowing(again, status={"health": 90}))


@pytest.mark.parametrize(("copies_us", "ahead_units"), [(True, 184), (False, 600)])
def test_a_proven_mirror_is_a_wall_half_way_to_the_reflection(copies_us, ahead_units):
    mirrors = Mirrors()
    for tic in range(12):
        motion, offset = Motion(place=10j * tic), 400 - 10j * tic * (not copies_us)
        mirrors.real(knowing(enemy(bearing_of(offset), 0, abs(offset)), motion=motion))
    walk = scene(walk=600).walk
    assert mirrors.walled(walk, motion).towards(0) == pytest.approx(ahead_units, abs=1)
    assert mirrors.walled(walk, motion).towards(50) == 600
    assert mirrors.walled(walk, replace(motion, facing_deg=180)).towards(0) == 600


def test_a_doubtful_sighting_lures_us_until_a_frag():
    life = Life()
    life.live(6, seen=scene(enemy(30, score=0.35)))
    life.live(1, Controls(turn_deg=90))
    lure = life.live(10).known.lure
    assert bearing_of(lure) == pytest.approx(-60) and abs(lure) > 0.9
    assert life.live(1, seen=scene(frags=1)).known.lure == 0


@pytest.mark.parametrize(("first_tic", "burns"), [(33, 3), (40, 0)])
def test_a_floor_hurts_in_time_with_the_levels_clock(first_tic, burns):
    life = Life()
    life.live(first_tic - 1, RUN)
    for health in (95, 90, 85):
        peril = life.live(1, RUN, scene(walk=600, health=health)).known.peril
        life.live(31, RUN, scene(walk=600, health=health))
    assert peril.burns == burns
    assert (peril.likeliest == "floor" and peril.safe_floor.real < -1000) == bool(burns)


def test_the_hosts_respawn_delay_is_learnt_from_a_death():
    life = Life()
    assert life.live(5).known.peril.dead_tics == 350
    life.tic += 70
    life.memory.reset()
    assert life.live(5, seen=scene(deaths=1)).known.peril.dead_tics == 71


def test_the_colour_of_a_floor_that_hurt_is_feared_in_any_light():
    floors, frame = FloorColours(), np.full((180, 320, 3), (90, 70, 50), np.uint8)
    floors.stood_on(frame, burnt=False)
    assert floors.danger(frame) is None
    floors.stood_on(np.full_like(frame, (40, 160, 30)), burnt=True)
    frame[120:135, 160:] = (20, 80, 15)
    danger = floors.danger(frame)
    assert danger[:20].max() == 0 and danger[20:].min() > 0.8


@pytest.mark.parametrize(("bearing", "at_least"), [(0, 50), (45, 50), (20, 59)])
def test_an_enemy_who_comes_head_on_is_believed(bearing, at_least):
    life = Life()
    scenes = (scene(enemy(bearing, 0, 600 - 8 * tic, score=0.95)) for tic in range(60))
    assert sum(bool(life.live(1, seen=one).enemies) for one in scenes) >= at_least


@pytest.mark.parametrize(
    ("our_speed", "closing_speed", "believed"),
    [
        (10, 20, False),
        (-10, -20, False),
        (10, 0, False),
        (2, 20, True),
        (-10, 5, True),
        (0, -8, True),
    ],
)
def test_a_reflections_range_changes_only_as_we_move(our_speed, closing_speed, believed):
    """With (10, 0) we are pushing against the mirror, though the odometer runs on."""
    mirrors = Mirrors()
    for tic in range(20):
        seen = enemy(range_units=600 - closing_speed * tic)
        real = mirrors.real(knowing(seen, motion=Motion(place=our_speed * tic)))
    assert bool(real) == believed


@pytest.mark.parametrize(
    "away", [Controls(forward=1.0, turn_deg=120), Controls(forward=-1.0)], ids=["turn", "reverse"]
)
def test_being_stuck_ends_when_we_run_another_way(away):
    life = Life()
    assert life.live(20, RUN, frozen=True).motion.stuck_tics
    life.live(1, away, frozen=True)
    for _ in range(12):
        latest = life.live(1, replace(away, turn_deg=0))
        assert not latest.motion.stuck_tics
        assert latest.known.around.towards(0 if away.turn_deg else 180) > 50


def test_being_stuck_in_every_way_that_we_try_adds_up():
    life, counts = Life(), [0]
    for legs in [RUN, Controls(forward=-1.0)] * 2 + [Controls(right=1.0)]:
        counts.append(life.live(14, legs, frozen=True).motion.stuck_tics)
    assert np.diff(counts).min() > 0 and counts[-1] > 30


def test_between_depth_passes_the_distances_follow_our_turns():
    life, seen = Life(), scene(walk=np.linspace(50, 600, 40), depth=np.linspace(50, 600, 6))
    life.live(1, Controls(turn_deg=20), seen)
    turned = life.live(1, seen=seen)
    assert turned.walk.towards(0) == pytest.approx(seen.walk.towards(20))
    assert turned.depth.towards(0) == pytest.approx(seen.depth.towards(20))


def test_a_lone_shotgun_is_known_by_its_look_and_by_earlier_lives():
    life, held = Life(), {"weapon_slot": 3, "weapons": (1, 1, 1, 0, 0, 0, 0)}

    def guessed(look, shells_a_shot):
        life.memory.reset()
        life.live(3, things=(Thing(look, 0, -10, 100),) if look else ())
        guess = life.live(1, seen=scene(**held, stocks=(0, 50, 20, 50, 0, 0, 0))).known.weapon
        life.live(1, seen=scene(**held, stocks=(0, 50, 20 - shells_a_shot, 50, 0, 0, 0)))
        return guess

    assert guessed("super_shotgun", 2) == guessed(None, 2) == "super_shotgun"
    assert [guessed("shotgun", 2) for _ in range(2)] == ["shotgun", "super_shotgun"]
