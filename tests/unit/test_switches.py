"""Each `-no-SKILL` switch changes what the champion does, in a scene that calls for that skill."""

import random
from dataclasses import replace

import numpy as np
import pytest

from builders import enemy, holding, knowing
from combobot import Profile
from combobot.agent.combos.choosers import ScriptedChooser
from combobot.agent.profiles import SWITCHES
from combobot.world.scene import AROUND_BEARINGS_DEG, HazardState, Motion, Thing


def with_status(scene, **changes):
    return replace(scene, status=replace(scene.status, **changes))


PAIR = holding("shotgun", enemy(-20, 0, 200, track=1), enemy(30, 0, 400, track=2))
STRAFING = holding("shotgun", enemy(0, 0, 500), motion=Motion(velocity=9j))
SCENES = {
    "lead": [holding("chaingun", enemy(rightward_speed=10))],
    "weapons": [holding("pistol", also=("chaingun",))],
    "thrift": [with_status(holding("shotgun", enemy(0, 0, 900)), ammo=2)],
    "patience": [holding("super_shotgun", enemy(0, 0, 600))],
    "lookout": [holding("shotgun", enemy(), reload_tics=30)] * 21,
    "rocket-care": [holding("rocket_launcher", enemy(0, 0, 100))],
    "disbelief": [knowing(enemy())] * 55,
    "doubt": [PAIR, *[with_status(PAIR, stocks=(0, 100, 99, 100, 100, 100, 100))] * 15],
    "strafe": [STRAFING],
    "dodge": [replace(STRAFING, things=(Thing("rocket", 3, 0, 250),))],
    "wariness": [holding("super_shotgun", enemy(), reload_tics=50)],
    "boldness": [holding("shotgun", enemy(), hazards=HazardState(dead_tics=40))],
    "skew": [knowing()],
    "glances": [knowing()] * 14,
    "lure": [knowing(fight_direction=1j)],
    "curiosity": [knowing(novelty=np.where(abs(AROUND_BEARINGS_DEG) < 60, 0.1, 1).copy)],
    "aim-ahead": [knowing(enemy(10))] * 4,
}


def played(name, scenes):
    profile = Profile.named(name)
    chooser = ScriptedChooser(
        lambda scene, _: "fight" if scene.enemies else "roam", profile.combo_names
    )
    policy = profile.scheduler(chooser, random.Random(0))
    return [policy.act(scene) for scene in scenes]


@pytest.mark.parametrize(
    ("base", "skill"), [(base, skill) for base in ("champion", "paper") for skill in SWITCHES[base]]
)
def test_a_switch_changes_the_controls(base, skill):
    whole = played(base, SCENES[skill])
    assert whole == played(base, SCENES[skill]) != played(f"{base}-no-{skill}", SCENES[skill])
