"""The same detections and choices, through the sandbox and through the real memory and policy."""

import random
from dataclasses import fields, replace
from types import SimpleNamespace

import numpy as np
import pytest

from builders import BLANK
from combobot.agent.ace.choices import CHOICES, DECISION_TICS, DIRECTIONS
from combobot.agent.ace.features import ENEMIES_START
from combobot.agent.ace.policy import AcePolicy
from combobot.agent.memory.memory import Memory
from combobot.agent.memory.pictures import FloorColours, Stillness
from combobot.agent.profiles import ACE
from combobot.world.controls import Controls
from combobot.world.observation import Observation, Status
from combobot.world.scene import Enemy, Fan, Scene, Thing
from combobot.world.weapons import THING_KINDS
from combobot_training.ace.sandbox import game
from combobot_training.ace.sandbox.client_state import WORD
from combobot_training.ace.sandbox.sandbox import Outcome
from sandboxes import compiled_once as compiled_once
from sandboxes import generated_sandbox

BUTTONS = "forward", "right", "turn_deg", "look_deg", "attack", "jump"


def plain(kind, record, /, **more):
    names = (one.name for one in fields(kind) if one.name not in more)
    return kind(**{name: record[name].tolist() for name in names}, **more)


def seen_in(percept):
    columns = slice(percept["column_count"])
    walk = Fan(percept["columns_deg"][columns].copy(), percept["walk_units"][columns].copy())
    things = percept["things"][: percept["thing_count"]]
    return Scene(
        plain(Status, percept["status"]),
        tuple(plain(Enemy, one) for one in percept["enemies"][: percept["enemy_count"]]),
        tuple(plain(Thing, one, kind=THING_KINDS[one["kind_number"]]) for one in things),
        walk,
        walk,
        float(percept["pitch_deg"]),
    )


@pytest.mark.parametrize(
    "rules", [{"rockets_only_share": 1, "lags_tics": (3,)}, {"missed_shares": (0.2,)}], ids=str
)
def test_the_runtime_gives_the_sandboxs_inputs_and_buttons(monkeypatch, rules):
    rules |= {"learners": (1,), "respawn_delays_s": (0,), "mirror_shares": (0.3,)}
    sandbox, rng = generated_sandbox(1, seed=1, **rules), np.random.default_rng(0)
    sandbox.games["tic"], sandbox.games["players"]["alive"] = 0, False  # The match starts again.
    sandbox.games["players"]["spawn_tic"], sandbox.games["rules"]["end_tic"] = 0, 10**6
    life, choices = sandbox.clients[0]["life"], np.zeros((1, len(CHOICES)), np.int64)
    percept, arrays = life["percept"], (sandbox.games, sandbox.cells, sandbox.clients)
    monkeypatch.setattr(Stillness, "change", lambda *_: float(percept["picture_change"]))
    monkeypatch.setattr(FloorColours, "danger", lambda *_: percept["floor_danger"].tolist())
    checked = []

    def choose(inputs):
        np.testing.assert_allclose(inputs, Outcome.of(sandbox.rows).inputs[0], atol=1e-3)
        checked.append(inputs)
        return choices[0].tolist()

    network = SimpleNamespace(choose=choose, reset=lambda: None)
    policy = AcePolicy(network, ACE.shoot, (), ACE.script, random.Random(0))
    memory, scene, spawn_tic, lives, shots = Memory(ACE.tracker), None, 0, 0, 0
    for count in range(4 * 700):
        turn = count % (DECISION_TICS + 1)
        if turn == 0:
            choices[0] = rng.integers(CHOICES) * (
                rng.random(len(CHOICES)) < (1, 0.3, 1, 0.1, 1, 1, 0.1)
            )
            choices[0, 1] = (
                DIRECTIONS if sandbox.rows[0, ENEMIES_START] and count % 5 else choices[0, 1]
            )
            life["scene"]["motion"]["stuck_tics"] = 0  # The stand-in for a hand-over stays out.
        words = sandbox.clients.view(WORD)
        game.play_turns(turn, turn + 1, 0, 1, count, *arrays, words, choices, sandbox.rows)
        if life["spawn_tic"] != spawn_tic:
            spawn_tic, scene, lives = life["spawn_tic"], None, lives + 1
            memory.reset()
            policy.reset()
        if turn and percept["tic"] == sandbox.games["tic"][0] + 1:
            seen, tic = seen_in(percept), int(percept["tic"])
            scene = replace(memory.follow(Observation(tic, BLANK, seen.status), seen), tic=tic)
        fresh = scene and scene.tic == sandbox.games["tic"][0] + 1
        if turn < DECISION_TICS and fresh and sandbox.games["players"]["alive"][0, 0]:
            controls = policy.act(scene) if life["pilot"]["recent"]["decisions"] else Controls()
            buttons, shots = life["pilot"]["buttons"], shots + controls.attack
            expected = [float(buttons[name]) for name in BUTTONS]
            assert [getattr(controls, name) for name in BUTTONS] == pytest.approx(
                expected, abs=1e-4
            )
            # The next detections follow from the sandbox's turn, down to its rounding errors.
            memory.acted(replace(controls, turn_deg=float(buttons["turn_deg"])))
    assert len(checked) > 600 and lives > 1 and shots > 50
    assert np.any(checked, 0).mean() > 0.8
