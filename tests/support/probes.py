"""Experiments on the engine, each to be called in an `EngineProcess`."""

import math
import random
import time
from itertools import islice

import numpy as np
from vizdoom import GameVariable

from combobot.agent.agent import load_agent
from combobot.agent.combos.choosers import ScriptedChooser
from combobot.agent.memory import arsenal
from combobot.agent.memory.memory import Memory
from combobot.agent.memory.tracker import TrackerSettings
from combobot.agent.spec import AgentSpec
from combobot.agent.vision.camera import compose_scene, locate
from combobot.client.ledger import Bookkeeper
from combobot.engine.files.scenario_file import Scenario
from combobot.engine.guest import guest_game
from combobot.engine.lockstep import lockstep_game
from combobot.engine.names import Identity
from combobot.engine.scenario import scenario_game
from combobot.engine.setup import GameFiles, Rules, Setup
from combobot.lockstep.lag import REAL_LAG_TICS
from combobot.lockstep.loop import play_agent
from combobot.world.controls import Controls
from combobot.world.detections import Space
from combobot.world.geometry import WALK_BEARINGS_DEG, WALK_LIMIT_UNITS, vector
from combobot.world.observation import Rendering, Status
from combobot_training.vision.data.rover import Rover


def turn_slowly(address):
    """Turn right and back, missing tics. Says how far each next frame is from the first."""
    with guest_game(GameFiles.checked(), address, Identity("probe"), False, 60) as game:
        while game.observe().tic < 90:  # until the teleport fog has cleared
            game.act(Controls())
        first, distances = game.observe().frame.astype(int), []
        for turn_deg in (90, -90) * 4:
            time.sleep(0.1)
            game.act(Controls(turn_deg=turn_deg))
            distances.append(float(np.abs(game.observe().frame - first).mean()))
    return distances


def walk_until_stopped(setup):
    """Pairs of the distance that the labels promise, and that which we then walk in a line."""
    rng, pairs = random.Random(0), []
    with lockstep_game(setup, with_truth=True) as game:
        frames = iter(game)

        def after(controls, tics):
            game.act(controls, tics)
            next(frames)
            return game.truth()

        next(frames)
        while len(pairs) < 12:
            after(Controls(forward=-1.0), 4)  # off the wall
            after(Controls(), 50)
            start = after(Controls(turn_deg=rng.uniform(-180, 180)), 1)
            after(Controls(turn_deg=WALK_BEARINGS_DEG[20]), 1)
            heading = np.exp(1j * np.radians(game.game.get_game_variable(GameVariable.ANGLE)))
            places = [start.situation.position]
            while len(places) < 60:
                places.append(after(Controls(forward=0.5), 2).situation.position)
                steps = np.diff(places, axis=0) @ (1, 1j)
                slides = abs(np.angle(steps[-1] / heading)) > 0.05
                if slides or abs(steps[-1]) < 0.5:
                    break
            walked = min(abs(steps.sum()), WALK_LIMIT_UNITS)
            pairs.append((float(start.space.walk[20]), walked))
    return pairs


def play_alone(wad, tics, only=None, far_units=math.inf):
    """The champion, or `only` one of its Combo-Actions, until it is so far east.

    Says how far it came, and gives its ledger.
    """
    agent, books = load_agent(AgentSpec.checked("champion", device="cpu"), 0), Bookkeeper()
    if only:
        agent.policy.chooser = ScriptedChooser(lambda *_: only, agent.profile.combo_names)
    setup = Setup(GameFiles.checked(wad), "map01", Rules(5, 1), 0, 1)
    with lockstep_game(setup, False, agent.rendering, hears=agent.profile.hears) as game:
        for tick in islice(play_agent(game, agent), tics):
            books.count(tick.observation.status, agent.scene)
            if (east := game.situation().position[0]) > far_units:
                break
    return east, books.ledger()


def race_to(frags, profile, setup):
    """Play from pixels, with lag, until we have this many frags. Returns the last observation."""
    agent = load_agent(AgentSpec.checked(profile, device="cpu"), setup.seed)
    with lockstep_game(setup, with_truth=False) as game:
        for tick in play_agent(game, agent, REAL_LAG_TICS):
            if tick.observation.status.frags >= frags:
                break
    return tick.observation


def hold_the_trigger(wad):
    """Step onto a weapon and fire it. For each tic: the shells, and the expected wait."""
    weapons, found = arsenal.Arsenal(), []
    with lockstep_game(Setup(GameFiles.checked(wad), "map01", bots=0), with_truth=False) as game:
        game.act(Controls(), 30)
        for seen in islice(game, 180):
            arsenal.follow(weapons, seen.status)
            found.append((seen.status.stocks[2], weapons.reload_tics))
            game.act(Controls(forward=0.2, attack=seen.status.weapons[2] > 0))
    return found


def face_a_mirror(wad):
    """For each tic of some sidesteps and an advance: do we see an enemy, and believe in one?"""
    agent = load_agent(AgentSpec.checked("champion", device="cpu"), 0)
    sidesteps = [Controls(right=0.2)] * 25 + [Controls(right=-0.2)] * 50
    steps, beliefs = sidesteps + [Controls(right=0.2)] * 25 + [Controls(forward=0.3)] * 20, []
    setup = Setup(GameFiles.checked(wad), "map01", bots=0)
    with lockstep_game(setup, False, agent.rendering) as game:
        game.act(Controls(), 90)  # the teleport fog
        for seen, step in zip(game, steps, strict=False):
            if len(beliefs) == len(sidesteps):
                agent.reset()  # A new life meets the mirror again.
            agent.act(seen, given=step)
            game.act(step)
            found = any(b.kind == "enemy" and b.score > 0.7 for b in agent.sight.latest[0])
            beliefs.append((found, bool(agent.scene.enemies)))
    return beliefs


def shoot_by_the_labels(setup):
    """For each tic with one enemy in view: is it labelled protected, and did we hurt anyone?"""
    rows, before = [], None
    with lockstep_game(setup, True, Rendering(extras=frozenset(["particles"]))) as game:
        rover = Rover(random.Random(0))
        for seen in game:
            truth, now = game.truth(), seen.status
            enemies = [box for box in truth.boxes if box.kind == "enemy"]
            if len(enemies) == 1 and before:
                rows.append((enemies[0].protected, now.damage > before.damage))
            game.act(rover.act(seen, truth), 2)
            before = now
    return rows


def watch_for_sparks(setup):
    """For each tic with one enemy in view: its label of protection, and our chance of that."""
    agent, rows = load_agent(AgentSpec.checked("ace", device="cpu"), 0), []
    with lockstep_game(setup, True, agent.rendering) as game:
        for _ in play_agent(game, agent):
            labelled = [box for box in game.truth(False).boxes if box.kind == "enemy"]
            if agent.scene and len(labelled) == len(agent.scene.enemies) == 1:
                rows.append((labelled[0].protected, agent.scene.enemies[0].protected))
    return rows


def first_scenario_frame(name):
    with scenario_game(Scenario.find(name), ["ATTACK"], with_labels=False) as game:
        return next(game.episode(0)).frame.shape


def listen(setup):
    """The direction of the noise, and the true way to the only bot, while we turn on the spot."""
    memory, pairs = Memory(TrackerSettings()), []
    nothing = compose_scene(Status(), [], Space(np.zeros((3, 6)), np.zeros(40), 0.0))
    with lockstep_game(setup, with_truth=True, hears=True) as game:
        for seen in islice(game, 500):
            if seen.status.dead:
                memory.reset()
            heard = memory.follow(seen, nothing).known.fight_direction
            bots = [
                locate(box) for box in game.truth(depth_pass=False).boxes if box.kind == "enemy"
            ]
            pairs += [(heard, vector(bot.bearing_deg)) for bot in bots if not seen.status.dead]
            game.act(Controls(turn_deg=17))
            memory.acted(Controls(turn_deg=17))
    return pairs


def look_round(setup, rendering):
    """The frames and labels of a slow turn on the spot."""
    with lockstep_game(setup, True, rendering) as game:
        views = []
        for observation in islice(game, 30):
            views.append((observation.frame, game.truth()))
            game.act(Controls(turn_deg=30), 2)
    return views[-12:]
