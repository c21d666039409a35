"""False enemies after the tracker, counted while the agent plays from pixels and chases them."""

from pathlib import Path

from combobot.agent.agent import load_agent
from combobot.agent.spec import AgentSpec
from combobot.agent.vision.camera import locate
from combobot.engine.lockstep import lockstep_game
from combobot.engine.setup import Setup
from combobot.lockstep.loop import play_agent
from combobot.world.kinds import ENEMY
from combobot.world.scene import Enemy


def count_false_enemies(player: AgentSpec, setup: Setup, folder: Path) -> tuple[int, int]:
    """Count the frames with a false enemy, and all frames in which we were alive.

    A track is false if its last sighting touched no enemy's label.
    """
    agent = load_agent(player, setup.seed)
    is_false: dict[int, bool] = {}
    haunted = frames = 0
    with lockstep_game(setup, True, agent.rendering, hears=agent.profile.hears) as game:
        for tick in play_agent(game, agent):
            if not tick.observation.status.dead:
                real = [
                    locate(box) for box in game.truth(depth_pass=False).boxes if box.kind == ENEMY
                ]
                is_false = {
                    enemy.track: is_false[enemy.track]
                    if enemy.unseen_tics
                    else not any(_touch(enemy, other) for other in real)
                    for enemy in agent.memory.tracked
                }
                haunted, frames = haunted + any(is_false.values()), frames + 1
    return haunted, frames


def _touch(one: Enemy, other: Enemy) -> bool:
    across = abs(one.bearing_deg - other.bearing_deg) < one.half_width_deg + other.half_width_deg
    apart_deg = abs(one.elevation_deg - other.elevation_deg)
    return across and apart_deg < one.half_height_deg + other.half_height_deg
