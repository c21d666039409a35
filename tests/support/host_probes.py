"""Short lockstep games for the tests of files and teams. Each runs in a child process."""

from itertools import islice

from combobot.client.teams import is_rival
from combobot.engine.lockstep import lockstep_game
from combobot.world.controls import Controls


def first_health_and_walk(setup):
    """Return the health that we start with, and how far the labels say we can walk ahead."""
    with lockstep_game(setup, with_truth=True) as game:
        health, walk = next(iter(game)).status.health, game.truth().space.walk
    return health, float(walk[len(walk) // 2])


def judged_rivals(setup):
    """For each well-seen bot, say whether each of the four teams would take it for a rival."""
    verdicts = []
    with lockstep_game(setup, with_truth=True) as game:
        for observation in islice(game, 400):
            # The dead see the score table, and a fresh spawn its own fog, over everyone else.
            boxes = game.truth(depth_pass=False).boxes
            hidden = observation.status.dead or any(box.kind == "TeleportFog" for box in boxes)
            for box in () if hidden else boxes:
                if box.kind == "enemy" and box.height > 12 and box.width > 5:
                    verdicts.append([is_rival(observation.frame, box, team) for team in range(4)])
            if len(verdicts) >= 60:
                break
            game.act(Controls(), 3)
    return verdicts
