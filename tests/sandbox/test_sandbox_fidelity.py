"""The sandbox against the engine: paths, damage and the habits of the built-in bots."""

from dataclasses import replace

import numpy as np
import pytest

import sandbox_probes as probes
from combobot.agent.ace.choices import DECISION_TICS, DIRECTIONS
from combobot.engine.files import assets
from combobot.engine.files.wad import Wad
from combobot.engine.process.parent import call_in_child
from combobot.world.weapons import PISTOL, WEAPONS
from combobot_training.ace.sandbox.maps.blueprint import Blueprint
from combobot_training.ace.sandbox.maps.terrain import Terrain
from combobot_training.ace.sandbox.matches import PLAIN_MAPS
from combobot_training.ace.sandbox.sandbox import Outcome, Sandbox
from combobot_training.ace.sandbox.state import DAMAGE, DEATHS
from combobot_training.ace.sandbox.world import weapons
from sandboxes import STAND, choices_of, plain_sandbox
from sandboxes import compiled_once as compiled_once

FIRING_TICS = 270


def path_errors(map_name, legs=1800, span=6):
    """After each `span` legs from one state: how far apart the two are, and our extra speed."""
    rng = np.random.default_rng(0)
    runs = np.repeat(rng.choice((0, 0, 2, 14, 4, 12), legs // 3), 3)
    turns = rng.choice((0, 0, 0, 0, 0, 0, 1, 15, 4), legs)
    course = list(zip(runs * 360 / DIRECTIONS, turns * 360 / DIRECTIONS, strict=True))
    x, y, z, speed_x, speed_y, angle = np.array(
        call_in_child(probes.run_a_course, assets.default_wad(), map_name, course)
    ).T
    starts = np.arange(0, legs - span, span)
    sandbox, place_of = plain_sandbox(assets.default_wad(), map_name, len(starts))
    players = sandbox.games["players"][:, 0]
    players["place"], players["height"] = place_of(x, y)[starts], z[starts]
    players["velocity"] = (speed_x - 1j * speed_y)[starts]
    sandbox.clients["life"]["facing"][::2] = np.exp(-1j * np.radians(angle[starts]))
    choices = choices_of(*[()] * 2 * len(starts))
    for leg in range(span):
        choices[::2, 0], choices[::2, 1], choices[1::2, 0] = (
            runs[starts + leg],
            turns[starts + leg],
            STAND,
        )
        sandbox.clients["life"]["scene"]["known"]["free_units"] = 0  # No gap bends the course.
        sandbox.step(choices)
    faster = np.abs(players["velocity"]) - np.hypot(speed_x, speed_y)[starts + span]
    return np.abs(players["place"] - place_of(x, y)[starts + span]), faster


def gun_results(wad, copies=20):
    """For each range and gun, the mean damage dealt while the trigger is held."""
    guns = np.tile(np.arange(PISTOL, len(WEAPONS)), len(probes.RANGES_UNITS)).repeat(copies)
    ranges = np.repeat(probes.RANGES_UNITS, len(guns) // len(probes.RANGES_UNITS))
    sandbox, place_of = plain_sandbox(wad, "map01", len(guns))
    games, players = sandbox.games, sandbox.games["players"]
    games["rules"]["sight_range"], games["tic"] = 10, 200
    players["ammo"], players["health"], players["held"] = 1000, 10**7, True
    players["gun"]["weapon"] = players["gun"]["next_weapon"] = guns[:, None]
    players["gun"]["phase"] = weapons.READY
    sandbox.clients["life"]["facing"] = 1
    choices, damage = choices_of(*[(STAND,)] * 2 * len(guns)), np.zeros(len(guns))
    for tic in range(-12, FIRING_TICS + 99, DECISION_TICS):
        players["place"][:, 0], players["velocity"] = place_of(100, probes.WIDTH / 2), 0
        players["place"][:, 1] = players["place"][:, 0] + ranges
        choices[::2, 1:3] = (DIRECTIONS, 1) if 0 <= tic < FIRING_TICS else (0, 0)
        sandbox.step(choices)
        damage += Outcome.of(sandbox.rows).events[::2, DAMAGE]
    return damage.reshape(-1, copies).mean(1)


def test_the_same_controls_give_nearly_the_same_path():
    """In 18 tics a player runs up to 400 units. A corner that only one of them clips parts them."""
    apart_units, faster = path_errors("map02")
    median, most = np.percentile(apart_units, (50, 80))
    assert median < 8
    assert most < 30
    assert abs(faster.mean()) < 0.68  # If impacts on walls cost no speed, it is 0.8.


def test_each_gun_does_nearly_the_same_damage_at_each_range(tmp_path):
    """The engine's figure is the mean of three runs of its dice, each of as few as seven shots."""
    wad = probes.write_firing_range(tmp_path / "range.wad")
    runs = [call_in_child(probes.fire_every_gun, wad, FIRING_TICS, seed) for seed in (1, 2, 3)]
    in_engine = np.mean(runs, 0)
    assert gun_results(wad) == pytest.approx(in_engine, rel=0.33)


def habits_of_bots(facings, velocities, deaths):
    """The share of steps without a turn, the size of quick turns, the speed, and the deaths."""
    turns_deg = np.abs(np.angle(facings[1:] * facings[:-1].conj(), deg=True))
    turns_deg = turns_deg[np.isfinite(turns_deg)]
    quick_deg = np.percentile(turns_deg[turns_deg > 0.1], 85)
    return np.mean(turns_deg <= 0.1), quick_deg, np.nanmean(np.abs(velocities)), deaths


@pytest.mark.parametrize("map_name", ["map01", "map02"])
def test_the_bots_turn_run_and_die_about_as_the_engines_do(map_name, steps=1400, games=8):
    """On the first map they have rocket launchers, and on the second mostly guns.

    The engine's own deaths vary by a factor of two from seed to seed.
    """
    wad = assets.default_wad()
    in_engine = habits_of_bots(*call_in_child(probes.watch_bots, wad, map_name, steps))
    variety = replace(
        PLAIN_MAPS, learners=(1,), players=(8,), bot_skills=(1.0,), respawn_delays_s=(0,)
    )
    sandbox = Sandbox([Terrain.build(Blueprint.read(Wad.open(wad), map_name))], variety, games, 0)
    sandbox.games["rules"]["end_tic"], states = 10**6, []
    for _ in range(steps):
        sandbox.step(choices_of(*[(STAND,)] * games))
        states.append(sandbox.games["players"][:, 1:].copy())
    bots = np.stack(states)
    deaths = bots["events"][-1, ..., DEATHS].sum() / games
    ours = habits_of_bots(bots["command"]["facing"], bots["velocity"], deaths)
    assert ours[0] == pytest.approx(in_engine[0], abs=0.15)
    assert ours[1] == pytest.approx(in_engine[1], rel=0.3)
    assert np.abs(np.log2(np.divide(ours, in_engine))).max() < 1
