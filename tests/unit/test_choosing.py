"""What picks the champion's next Combo-Action, and playing below full strength."""

import random
from dataclasses import replace

import numpy as np
import pytest

from builders import enemy, holding, knowing
from combobot.agent.agent import load_agent
from combobot.agent.difficulty import DIFFICULTIES, Handicap
from combobot.agent.profiles import CHAMPION
from combobot.agent.spec import AgentSpec
from combobot.world.scene import HazardState, Motion, Thing


def test_the_script():
    calm, gun = knowing(), (Thing("super_shotgun", 0, 0, 100),)
    cases = {
        "roam": calm,
        "scan": knowing(hit=True),
        "fight": knowing(enemy()),
        "collect": knowing(enemy(), pickups=gun),
        "chase": holding("chaingun", vanished=enemy()),
        "trace": knowing(lonely_tics=300, roamed_units=200),
        "climb": knowing(lonely_tics=700, roamed_units=200),
        "wade": knowing(enemy(), hazards=HazardState(burns=2)),
        "escape": knowing(motion=Motion(stuck_tics=20)),
    }
    assert [CHAMPION.script(scene, calm) for scene in cases.values()] == list(cases)
    assert set(cases) == set(CHAMPION.combo_names)


def test_with_an_empty_weapon_a_pickup_comes_before_a_fight():
    for shells, wanted in ((8, "fight"), (0, "collect")):
        held = {"weapon": "shotgun", "arsenal": ("shotgun",), "status": {"stocks": (0, 0, shells)}}
        scene = knowing(enemy(), pickups=(Thing("ammo", 90, 0, 200),), **held)
        assert CHAMPION.script(scene, scene) == wanted


def test_each_skill_reacts_sooner_and_aims_better_than_the_last():
    delays, errors = [], []
    for skill in DIFFICULTIES.values():
        handicap = Handicap(skill, random.Random(0))
        seen = [one for _ in range(3000) for one in handicap.applied(knowing(enemy())).enemies]
        delays.append(3000 - len(seen))
        errors.append(np.std([one.bearing_deg for one in seen]))
    assert (
        delays == [skill.reaction_tics for skill in DIFFICULTIES.values()] == sorted(delays)[::-1]
    )
    assert errors == pytest.approx(
        [skill.aim_error_deg for skill in DIFFICULTIES.values()], rel=0.2
    )


@pytest.mark.parametrize(
    ("wanted", "enemies", "known"),
    [
        ("roam", (), {"lonely_tics": 60, "roamed_units": 1200}),
        ("fight", (enemy(),), {}),
        ("collect", (), {"pickups": (Thing("chaingun", 20, 0, 150),)}),
        ("escape", (), {"motion": Motion(stuck_tics=20)}),
    ],
)
def test_the_shipped_supervisor_makes_the_plain_choices(wanted, enemies, known):
    chooser = load_agent(AgentSpec.checked("champion", device="cpu"), 0).policy.chooser
    scene = replace(holding("shotgun", *enemies, free=lambda b: 250, **known), doing="roam")
    choices = [chooser.choose(scene) for _ in range(3)]
    assert CHAMPION.combo_names[choices[-1]] == wanted
