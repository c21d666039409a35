"""What the agent knows beyond the frame."""

from dataclasses import replace

import numpy as np
import pytest

from builders import enemy, scene
from combobot.agent.memory.pictures import FloorColours
from combobot.world.controls import Controls
from combobot.world.geometry import bearing_of, vector
from combobot.world.scene import Thing
from lives import Life

RUN = Controls(forward=1.0)


def shotguns(count, shells, slot=3):
    stocks = (0, 50, shells, 50, 0, 0, 0)
    return scene(weapon_slot=slot, weapons=(1, 1, count, 0, 0, 0, 0), stocks=stocks)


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
    assert thing.stale_tics == pytest.approx(50, abs=3)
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
    life = Life()
    hands = [life.live(1, seen=shotguns(1, shells)).known.weapon for shells in (20, 18, 18)]
    assert hands == ["shotgun", "super_shotgun", "super_shotgun"]
    known = life.live(1, seen=shotguns(2, 38, slot=2)).known
    assert (known.weapon, known.arsenal) == (
        "pistol",
        ("fist", "pistol", "shotgun", "super_shotgun"),
    )


def test_with_both_shotguns_their_slot_changes_between_them():
    life = Life()
    life.live(1, seen=shotguns(1, 20))
    life.live(1, seen=shotguns(2, 40))
    assert life.live(1, Controls(weapon_slot=3), shotguns(2, 39)).known.weapon == "shotgun"
    assert life.live(1, seen=shotguns(2, 39)).known.weapon == "super_shotgun"


def test_missiles_are_ours_by_their_launch_and_others_have_a_course():
    life, launcher = Life(), {"weapon_slot": 5, "weapons": (1, 1, 0, 0, 1, 0, 0)}
    life.live(2, seen=scene(**launcher, ammo=5))
    for tic in range(5):
        theirs = 300 + 300j + tic * vector(180, 20)
        rockets = (
            Thing("rocket", 0, 0, 20 + 20 * tic),
            Thing("rocket", bearing_of(theirs), 0, abs(theirs)),
        )
        ours, other = life.live(1, seen=scene(**launcher, ammo=4), things=rockets).known.missiles
    assert (ours.ours, ours.place, ours.velocity) == (True, 100, 20)
    assert not other.ours and other.velocity == pytest.approx(-20, abs=2)


def test_a_missed_tic_keeps_the_thrust_of_the_held_keys():
    life = Life()
    for _ in range(60):
        life.tic += 1
        latest = life.live(1, Controls(forward=0.7, right=1.0))
    assert latest.motion.velocity == pytest.approx(16.67 * (1.7 + 1.8j) / 2, abs=0.1)


def test_in_the_air_we_neither_gain_nor_lose_speed():
    life = Life()
    life.live(80, RUN)
    flying = life.live(15, Controls(right=1.0), scene(walk=600, airborne=True))
    assert flying.motion.velocity == pytest.approx(16.67 * 0.90625, abs=0.05)


def test_the_scoreboard_dates_the_kills_of_others_but_not_our_own_deaths():
    life = Life()
    life.live(9, seen=scene(rival_frags=7))
    assert life.live(5, seen=scene(rival_frags=8)).known.pace.rival_frag_tic == 10
    life.memory.reset()
    pace = life.live(1, seen=scene(rival_frags=9, deaths=1)).known.pace
    assert pace.rival_frag_tic == 10 and pace.death_rate > 0


def test_a_doubtful_sighting_lures_us_until_a_frag():
    life = Life()
    life.live(6, seen=scene(enemy(30, score=0.35)))
    life.live(1, Controls(turn_deg=90))
    lure = life.live(10).known.fight_direction
    assert bearing_of(lure) == pytest.approx(-60) and abs(lure) > 0.9
    assert life.live(1, seen=scene(frags=1)).known.fight_direction == 0


@pytest.mark.parametrize(("first_tic", "burns"), [(33, 3), (40, 0)])
def test_a_floor_hurts_in_time_with_the_levels_clock(first_tic, burns):
    life = Life()
    life.live(first_tic - 1, RUN)
    for health in (95, 90, 85):
        peril = life.live(1, RUN, scene(walk=600, health=health)).known.hazards
        life.live(31, RUN, scene(walk=600, health=health))
    assert peril.burns == burns
    assert (peril.likeliest == "floor" and peril.safe_floor.real < -1000) == bool(burns)


def test_the_hosts_respawn_delay_is_learnt_from_a_death():
    life = Life()
    assert life.live(5).known.hazards.dead_tics == 350
    life.tic += 70
    life.memory.reset()
    assert life.live(5, seen=scene(deaths=1)).known.hazards.dead_tics == 71


def test_the_colour_of_a_floor_that_hurt_is_feared_in_any_light():
    floors, frame = FloorColours(), np.full((180, 320, 3), (90, 70, 50), np.uint8)
    floors.stood_on(frame, burnt=False)
    assert not any(floors.danger(frame))
    floors.stood_on(np.full_like(frame, (40, 160, 30)), burnt=True)
    frame[120:135, 160:] = (20, 80, 15)
    danger = floors.danger(frame)
    assert max(danger[:20]) == 0 and min(danger[20:]) > 0.8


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
