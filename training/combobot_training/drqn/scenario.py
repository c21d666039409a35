"""A ViZDoom scenario with primitive actions and frame skip."""

import random
from dataclasses import dataclass
from pathlib import Path

from combobot.agent.combos.features import status_input
from combobot.engine.files.scenario_file import Scenario
from combobot.engine.process import child
from combobot.engine.process.parent import call_in_child
from combobot.engine.scenario import default_actions, scenario_game
from combobot.support.errors import BadInput
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.drqn.actor import Actor, GameRequest, Scores, load_ensemble
from combobot_training.drqn.settings import LearnerSettings


@dataclass(frozen=True)
class Episodes:
    scenario: Scenario
    network: str = "drqn"

    def describe(self, settings: LearnerSettings) -> dict[str, object]:
        if settings.copies or settings.is_taught or settings.design.senses:
            raise BadInput(
                "copies, imitation and senses need Combo-Actions: use `bot train supervisor`"
            )
        labels = [action.upper() for action in settings.actions] or call_in_child(
            default_actions, self.scenario
        )
        if not labels:
            raise BadInput(f"the scenario {self.scenario.name} has no button to press")
        return {"labels": labels, "scenario": self.scenario.name}

    def play(self, request: GameRequest, folder: Path) -> dict[int, Scores]:
        settings, played = request.settings, dict[int, Scores]()
        checkpoint = Checkpoint.load(request.weights, request.network)
        network, labels = load_ensemble([checkpoint]), checkpoint.recipe["labels"]
        with scenario_game(self.scenario, labels, True, settings.bots, settings.minutes) as game:
            for number in request.numbers:
                rng = random.Random(request.seed(number))
                actor = Actor(network, settings.epsilon(number), settings.rewards, rng)
                for observation in game.episode(request.seed(number)):
                    actor.observe(observation, game.situation())
                    if observation.status.dead:  # Only a deathmatch goes on after a death.
                        actor.end_life()
                        game.act(0, settings.frame_skip)
                    else:
                        action = actor.decide(observation, status_input(observation.status))
                        actor.rewards.add(game.act(action, settings.frame_skip))
                    child.report(number)
                if not game.timed_out:
                    actor.end_life()
                actor.save(folder, number)
                played[number] = {"kills": game.kills, "reward": game.total_reward}
        return played
