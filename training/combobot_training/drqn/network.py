"""The recurrent Q-network: Arnold's shape, narrower, with a bottleneck before the LSTM."""

import torch
from torch import Tensor, nn

from combobot_training.layers import as_planes

INPUT_HEIGHT = 60
INPUT_WIDTH = 108
STATUS_SIZE = 2  # health and ammunition
STATUS_SCALE = 100.0
MEMORY_SIZE = 128


class QNetwork(nn.Module):
    def __init__(self, actions: int) -> None:
        super().__init__()
        self.features = nn.Sequential(
            nn.Conv2d(3, 16, 8, stride=4),
            nn.ReLU(),
            nn.Conv2d(16, 32, 4, stride=2),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(32 * 6 * 12, 128),
            nn.LayerNorm(128),
            nn.ReLU(),
        )
        self.memory = nn.LSTMCell(128 + STATUS_SIZE, MEMORY_SIZE)
        self.values = nn.Linear(MEMORY_SIZE, actions)

    def forward(self, frames: Tensor, status: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """Inputs are batch x time x ...; the state is 2 x batch x memory. Gives Q and the state."""
        seen = self.features(as_planes(frames.flatten(0, 1))).unflatten(0, frames.shape[:2])
        inputs = torch.cat((seen, status / STATUS_SCALE), -1)
        hidden, cell = state[0], state[1]
        outputs = []
        for step in range(inputs.shape[1]):
            hidden, cell = self.memory(inputs[:, step], (hidden, cell))
            outputs.append(hidden)
        return self.values(torch.stack(outputs, 1)), torch.stack((hidden, cell))


def blank_state(batch: int) -> Tensor:
    return torch.zeros(2, batch, MEMORY_SIZE)


class StepQNetwork(nn.Module):
    """What is exported: one decision, with the recurrent state as an input and an output."""

    def __init__(self, network: QNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, frame: Tensor, status: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        q, next_state = self.network(frame[None, None], status[None, None], state)
        return q[0, 0], next_state
