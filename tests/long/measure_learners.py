"""Compare ways of Q-learning for the paper's supervisor, all on the same recorded games.

python tests/long/measure_learners.py GAMES OUT [TEST GAMES]

GAMES is a copy of the folder `supervisor-games`, taken in the last round of `bot train supervisor`.
Each learner then plays the same lockstep games on `validation`, from pixels.
"""

import shutil
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from combobot.agent.profiles import PAPER
from combobot.agent.spec import AgentSpec
from combobot.arena.evaluation.statistics import estimate
from combobot.arena.jobs.executor import open_executor
from combobot_experiments.curves import SHIPPED
from combobot_experiments.lab import Budget, Games, Lab
from combobot_export.graphs import load_graph, write_onnx
from combobot_training.common.checkpoint import Checkpoint, checkpoint_path, find_snapshots
from combobot_training.drqn.actor import game_file

LEARNERS = {
    "double": {},
    "plain": {"double": False},
    "prioritised": {"prioritised": True},
    "snapshots": {"cycles": 5},
}


@dataclass(frozen=True)
class Recorded:
    games: Path
    network = "supervisor"

    def describe(self, settings):
        return {"labels": PAPER.combo_names}

    def play(self, request, folder):
        paths = sorted(self.games.glob("*.npy"))
        for number in request.numbers:
            shutil.copy(paths[number], game_file(folder, number))
        return {number: {} for number in request.numbers}


def trained(lab, games, changes):
    count = len(list(games.glob("*.npy")))
    settings = replace(SHIPPED, games=count, games_per_round=count, games_per_job=count, **changes)
    lab.learn(Recorded(games), settings)
    paths = find_snapshots(lab.out, "supervisor") or [checkpoint_path(lab.out, "supervisor")]
    model = lab.out / "supervisor.onnx"
    if not model.exists():
        write_onnx(load_graph(*(Checkpoint.load(path, "supervisor") for path in paths)), model)
    return replace(AgentSpec.checked("paper", device="cpu"), supervisor=model)


def main():
    games, out = (Path(word).absolute() for word in sys.argv[1:3])
    tests = Games(int((sys.argv[3:] or [32])[0]), 2.0)
    with TemporaryDirectory() as scratch, open_executor(None, None) as executor:
        lab = Lab(out, Budget(1), executor, Path(scratch), threads=1)
        players = {name: trained(lab.inside(name), games, one) for name, one in LEARNERS.items()}
        frags = lab.against_bots("tests", players, lab.validation(), tests)
    for name, found in frags.items():
        lead = np.subtract(found, frags["double"]).tolist()
        print(f"{name}: {estimate(found)}, a lead of {estimate(lead)} over double")


if __name__ == "__main__":
    import measure_learners  # A job's process finds `Recorded` by this module's name.

    measure_learners.main()
