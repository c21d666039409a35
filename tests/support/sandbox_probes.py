"""The engine's side of the sandbox's tests. Each function runs in an `EngineProcess`."""

import numpy as np
from vizdoom import GameVariable

from builders import lumps_of, wad_bytes
from combobot.engine import launch, player
from combobot.engine.lockstep import lockstep_game
from combobot.engine.setup import Bot, GameFiles, Rules, Setup
from combobot.world.controls import Controls
from rooms import WIDTH, write_rooms

RANGES_UNITS = (200, 500)
START_X = 600
FEET_DEG = 25
TAP_BEYOND_UNITS = 260
# Every weapon, and the large boxes of each ammunition.
STOCK = (2001, 82, 2002, 2003, 2004, 2006, *(2048, 2049, 2046, 17) * 12)
# It has a player's size, and can be neither killed nor pushed.
DUMMY = b"""actor Dummy 9999 { Radius 16 Height 56 Health 10000000 Mass 100000000
+SOLID +SHOOTABLE +NOBLOOD States { Spawn: PLAY A -1
Stop } }"""


def write_firing_range(path):
    """A dummy stands at the first range ahead of us, and another at the second behind us."""
    marker, (_, text), end = lumps_of(write_rooms(path, [(1400, {})], START_X))
    dummies = [(START_X + RANGES_UNITS[0], 9999), (START_X - RANGES_UNITS[1], 9999)]
    for x, kind in (*dummies, *((START_X + 10, kind) for kind in STOCK)):
        place = f"x = {x}.0; y = {WIDTH / 2};"
        text += f"thing {{ {place} type = {kind}; dm = true; skill3 = true; }}\n".encode()
    path.write_bytes(wad_bytes([("DECORATE", DUMMY), marker, ("TEXTMAP", text), end]))
    return path


def fire_every_gun(wad, tics, seed):
    """For each range and gun, the damage dealt while the trigger is held."""
    setup, found = Setup(GameFiles.checked(wad), "map01", Rules(60), bots=0, seed=seed), []
    with lockstep_game(setup, with_truth=False) as game:
        game.act(Controls(), 30)
        for range_units in RANGES_UNITS:
            damage = []
            for slot in (2, 3, 3, 4, 5, 6, 7):  # The third slot raises the super shotgun first.
                for way in (1, -1) * 3:  # Only someone who moves picks ammunition up.
                    game.act(Controls(forward=0.1 * way), 2)
                game.act(Controls(), 60)
                game.act(Controls(weapon_slot=slot))
                game.act(Controls(), 60)
                before = game.status().damage
                if slot in (2, 4) and range_units > TAP_BEYOND_UNITS:
                    for _ in range(tics // 3):
                        game.act(Controls(attack=True))
                        game.act(Controls(), 2)
                else:
                    game.act(Controls(attack=True), tics)
                game.act(Controls(), 100)
                damage.append(game.status().damage - before)
            found += [damage[0], damage[2], damage[1], *damage[3:]]
            game.act(Controls(turn_deg=180))
    return found


def run_a_course(wad, map_name, legs):
    """Each leg is a heading and a turn, held for three tics. Returns our state before each."""
    states = []
    setup = Setup(GameFiles.checked(wad), map_name, Rules(60), bots=0, seed=1)
    with lockstep_game(setup, with_truth=False) as game:
        game.act(Controls(), 40)
        for heading_deg, turn_deg in legs:
            names = "POSITION_X POSITION_Y POSITION_Z VELOCITY_X VELOCITY_Y ANGLE"
            read = game.game.get_game_variable
            states.append([read(getattr(GameVariable, name)) for name in names.split()])
            game.act(Controls.running(heading_deg, turn_deg))
            game.act(Controls.running(heading_deg - turn_deg), 2)
    return states


def watch_bots(wad, map_name, steps):
    """We stand among seven bots. Returns their facings and velocities every three tics, and
    their deaths. Each life is a column, with NaN outside it."""
    bots = tuple(Bot(f"Bot{number}", 100) for number in range(7))
    setup = Setup(GameFiles.checked(wad), map_name, Rules(60, respawn_delay_s=0), bots, seed=1)
    game, lives = launch.new_hosted_game(setup, slots=1), {}
    player.configure(game)
    game.set_objects_info_enabled(True)
    with launch.running(game):
        launch.add_bots(game, setup.bot_count)
        for step in range(steps):
            game.make_action(player.action(Controls()), 3)
            here = game.get_game_variable(GameVariable.POSITION_X)
            for one in game.get_state().objects:
                if one.name == "DoomPlayer" and one.position_x != here:
                    life = lives.setdefault(one.id, np.full((2, steps), np.nan, complex))
                    facing = np.exp(1j * np.radians(one.angle))
                    life[:, step] = facing, complex(one.velocity_x, one.velocity_y)
    return *np.stack(list(lives.values()), 2), len(lives) - len(bots)


def _variables(game, names):
    return [game.game.get_game_variable(getattr(GameVariable, name)) for name in names.split()]


def run_and_jump(wad, keys):
    """Each tic's keys are whether to run forward and to jump. Returns our state after each."""
    setup, states = Setup(GameFiles.checked(wad), "map01", Rules(60), bots=0, seed=1), []
    with lockstep_game(setup, with_truth=False) as game:
        game.act(Controls(), 40)
        for forward, jump in keys:
            game.act(Controls(forward=forward, jump=bool(jump)))
            states.append(_variables(game, "POSITION_X POSITION_Z ON_GROUND"))
    return states


def fire_at_feet(wad):
    """Take the launcher ahead, and fire at the floor. Returns our peak height and the counters."""
    setup, heights = Setup(GameFiles.checked(wad), "map01", Rules(60), bots=0, seed=1), []
    with lockstep_game(setup, with_truth=False) as game:
        game.act(Controls(), 40)
        game.act(Controls(forward=1), 5)
        game.act(Controls(look_deg=-FEET_DEG))
        game.act(Controls(), 120)
        game.act(Controls(attack=True))
        for _ in range(40):
            game.act(Controls())
            heights += _variables(game, "POSITION_Z")
        return max(heights), *_variables(game, "DAMAGE_TAKEN HITS_TAKEN DAMAGECOUNT")
