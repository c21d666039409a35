"""The `center` suite: a Q-network of primitive actions defends the centre alone."""

from pathlib import Path

from combobot.agent.combos.features import status_input
from combobot.agent.combos.supervisor import QNetwork
from combobot.agent.vision.model import Model
from combobot.engine.files.scenario_file import CENTER, Scenario
from combobot.engine.process import child
from combobot.engine.scenario import scenario_game
from combobot.support.errors import BadInput


def play(path: Path, device: str, seeds: list[int], folder: Path) -> list[dict[str, int]]:
    """Play in an `EngineProcess`'s child. The network sees the screen, health and ammunition."""
    model = Model(path, "drqn", device)
    frame_skip = model.metadata.recipe.get("frame_skip")
    if not isinstance(frame_skip, int) or frame_skip < 1:
        raise BadInput(f"model {path} does not say for how long an action is held")
    network, rows = QNetwork(model), []
    with scenario_game(Scenario.find(CENTER), model.metadata.labels, with_labels=False) as game:
        for seed in seeds:
            network.reset()
            for observation in game.episode(seed):
                q = network.values(observation.frame, status_input(observation.status))
                game.act(int(q.argmax()), frame_skip)
            rows.append({"seed": seed, "score": game.kills, "tics": observation.tic})
            child.report(seed)
    return rows
