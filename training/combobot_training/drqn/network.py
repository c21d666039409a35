"""The recurrent Q-network, after Arnold (Lample and Chaplot, 2017)."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from combobot.agent.combos.features import FEATURE_SETS, input_size
from combobot_training.common.layers import as_planes
from combobot_training.drqn.replay import decision_type

INPUT_HEIGHT = 60
INPUT_WIDTH = 108
STATUS_SCALE = 100.0
MAX_WIDTH = 4096
_MAP_CELLS = 6 * 12  # The two convolutions leave this many cells of a frame.


@dataclass(frozen=True)
class Design:
    planes: tuple[int, int] = (16, 32)
    bottleneck: int = 128  # This layer comes before the LSTM. A width of 0 removes it.
    memory: int = 128
    enemy_head: int = 32  # This head says whether an enemy is in view. A width of 0 removes it.
    # These name the runtime's FEATURE_SETS that follow health and ammunition.
    senses: tuple[str, ...] = ()
    picture: bool = True  # Without the picture, the bottleneck reads the features.

    def __post_init__(self) -> None:
        if unknown := set(self.senses) - FEATURE_SETS.keys():
            raise ValueError(
                f"no sense is called {min(unknown)!r}: choose {', '.join(FEATURE_SETS)}"
            )
        if not (self.picture or self.bottleneck):
            raise ValueError("a network without a picture needs a bottleneck")
        widths = (*self.planes, self.memory, self.bottleneck or 1, self.enemy_head or 1)
        if not 1 <= min(widths) <= max(widths) <= MAX_WIDTH:
            raise ValueError(f"a layer is 1 to {MAX_WIDTH} wide")

    @property
    def frame_size(self) -> tuple[int, int]:
        """One pixel stands for no picture, so that all Q-networks have the same inputs."""
        return (INPUT_HEIGHT, INPUT_WIDTH) if self.picture else (1, 1)

    def status_size(self, actions: int) -> int:
        return input_size(self.senses, actions)


ARNOLD = Design(planes=(32, 64), bottleneck=0, memory=512, enemy_head=512)


class QNetwork(nn.Module):
    def __init__(self, actions: int, design: Design) -> None:
        super().__init__()
        self.design = design
        status_size = width = design.status_size(actions)
        self.decision = decision_type(design.frame_size, status_size)
        self.features = nn.Sequential()
        if design.picture:
            first, second = design.planes
            self.features.extend((nn.Conv2d(3, first, 8, stride=4), nn.ReLU()))
            self.features.extend((nn.Conv2d(first, second, 4, stride=2), nn.ReLU(), nn.Flatten()))
            width = second * _MAP_CELLS
        if narrow := design.bottleneck:
            self.features.extend((nn.Linear(width, narrow), nn.LayerNorm(narrow), nn.ReLU()))
            width = narrow
        self.enemy = None
        if hidden := design.enemy_head:
            self.enemy = nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, 1))
        self.memory = nn.LSTMCell(width + bool(hidden) + status_size, design.memory)
        self.values = nn.Linear(design.memory, actions)

    def blank_state(self, batch: int) -> Tensor:
        return self.values.weight.new_zeros(2, batch, self.memory.hidden_size)

    def forward(
        self, frames: Tensor, status: Tensor, state: Tensor, counts: Tensor | None = None
    ) -> tuple[Tensor, Tensor | None, Tensor]:
        """Return Q-values, enemy logits and the last state, for inputs of batch x time.

        After a step for which `counts` is false, the state is blank.
        """
        status = status / STATUS_SCALE
        read = as_planes(frames.flatten(0, 1)) if self.design.picture else status.flatten(0, 1)
        seen = self.features(read).unflatten(0, frames.shape[:2])
        inputs, enemy = [seen, status], None
        if self.enemy is not None:
            enemy = self.enemy(seen)
            inputs.append(enemy.sigmoid())
        hidden, cell, outputs = state[0], state[1], []
        for step, given in enumerate(torch.cat(inputs, -1).unbind(1)):
            hidden, cell = self.memory(given, (hidden, cell))
            if counts is not None:
                hidden, cell = hidden * counts[:, step, None], cell * counts[:, step, None]
            outputs.append(hidden)
        q = self.values(torch.stack(outputs, 1))
        return q, None if enemy is None else enemy[..., 0], torch.stack((hidden, cell))


class Ensemble(nn.Module):
    """The module that plays and is exported. It decides by the mean of its members' Q-values.

    The recurrent state, one for each member, is an input and an output.
    """

    def __init__(self, members: Sequence[QNetwork]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)
        self.design = members[0].design
        self.decision = members[0].decision
        self.blank_state = torch.stack([member.blank_state(1) for member in members])

    def forward(self, frame: Tensor, status: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        answers = [
            member(frame[None, None], status[None, None], state[number])
            for number, member in enumerate(self.members)
        ]
        q = torch.stack([q[0, 0] for q, _, _ in answers]).mean(0)
        return q, torch.stack([next_state for _, _, next_state in answers])
