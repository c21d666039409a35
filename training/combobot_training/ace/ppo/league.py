"""The rivals that aim: fixed players, by whom progress is judged, and the learner's past selves."""

import copy
import math
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import nn

from combobot_training.ace.ppo.network import AceNetwork
from combobot_training.ace.ppo.settings import PpoSettings, load_network
from combobot_training.ace.ppo.written import WrittenPlayer
from combobot_training.common.checkpoint import Checkpoint

PRIOR_FRAGS = 20.0  # A new rival is taken to have drawn a match of this many frags a side.
FADING = 0.1  # This share of the frags so far is forgotten at each update that a rival plays.
HARDNESS = 4.0  # A snapshot's chance of being drawn grows with this power of its share of frags.


@dataclass
class Rival:
    name: str
    player: nn.Module
    frags: float = PRIOR_FRAGS
    learners_frags: float = PRIOR_FRAGS

    def add(self, frags: float, learners_frags: float) -> None:
        self.frags += frags - FADING * (self.frags - PRIOR_FRAGS)
        self.learners_frags += learners_frags - FADING * (self.learners_frags - PRIOR_FRAGS)


class League:
    """Each of `playing` has its own share of the games. The last of them are snapshots."""

    def __init__(
        self, first: AceNetwork, learner: AceNetwork, settings: PpoSettings, checkpoint: Checkpoint
    ) -> None:
        self._learner, self._settings = learner, settings
        fixed = {"start": first, "written": WrittenPlayer()}
        for number, path in enumerate(settings.rivals, 1):
            fixed[f"rival{number}"] = load_network(Path(path)).policy
        device = learner.head.weight.device
        self.fixed = [Rival(name, player.to(device)) for name, player in fixed.items()]
        self._snapshots: list[Rival] = []
        while checkpoint.has(name := f"snapshot{len(self._snapshots)}"):
            checkpoint.restore(name, self.add_snapshot().player)
        if not self._snapshots:
            self.add_snapshot()
        self.draw()

    def add_snapshot(self) -> Rival:
        """When the pool is full, the snapshot that does worst makes way."""
        if len(self._snapshots) >= self._settings.snapshots_kept:
            self._snapshots.remove(min(self._snapshots, key=_share))
        self._snapshots.append(Rival("snapshot", copy.deepcopy(self._learner)))
        return self._snapshots[-1]

    def draw(self) -> None:
        """Those who beat the learner are drawn most often (Vinyals et al., 2019)."""
        chances = torch.tensor([_share(one) ** HARDNESS for one in self._snapshots])
        drawn = chances.multinomial(self._settings.snapshots_playing, replacement=True)
        self.playing = [*self.fixed, *(self._snapshots[index] for index in drawn.tolist())]

    def keep(self, checkpoint: Checkpoint) -> None:
        for number, snapshot in enumerate(self._snapshots):
            checkpoint.keep(f"snapshot{number}", snapshot.player)

    def ratings(self) -> dict[str, float]:
        """The learner's Elo rating over each fixed rival, where a frag counts as a game won."""
        return {
            f"elo_over_{one.name}": 400 * math.log10(one.learners_frags / one.frags)
            for one in self.fixed
        }


def _share(rival: Rival) -> float:
    return rival.frags / (rival.frags + rival.learners_frags)
