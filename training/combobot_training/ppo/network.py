"""The ace's network: two dense layers and a GRU, with heads for the parts of a choice."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from combobot.agent.policy.ace import features
from combobot.agent.policy.ace.features import (
    CHOICES,
    DIRECTIONS,
    ENEMIES,
    ENEMIES_START,
    OWN_START,
    PER_DIRECTION,
    PER_ENEMY,
    SELECTABLE_START,
)
from combobot_training.sandbox.state import SECRETS

FORBIDDEN = -30.0  # This is added to the logit of a choice that cannot be made.
_QUERIES = (PER_DIRECTION, PER_DIRECTION, PER_ENEMY)


@dataclass(frozen=True)
class Design:
    width: int = 256
    memory: int = 128
    direction_width: int = 32

    def __post_init__(self) -> None:
        if not all(0 < size <= 4096 for size in (self.width, self.memory, self.direction_width)):
            raise ValueError("width, memory and direction_width must lie between 1 and 4096")


class DirectionHead(nn.Module):
    """Rates running and looking each way, from that direction's row and its two neighbours'.

    All directions share the weights, so what is learnt holds however the view turns.
    """

    def __init__(self, design: Design) -> None:
        super().__init__()
        width = design.direction_width
        self.from_rows = nn.Linear(3 * PER_DIRECTION, width, bias=False)
        self.from_hidden = nn.Linear(design.width + design.memory, width)
        self.second = nn.Linear(width, width)
        self.logits = nn.Linear(width, 2, bias=False)
        for layer in (self.from_rows, self.second):
            nn.init.orthogonal_(layer.weight, 2.0)
        nn.init.zeros_(self.logits.weight)

    def forward(self, rows: Tensor, hidden: Tensor) -> Tensor:
        near = torch.cat((rows.roll(1, -2), rows, rows.roll(-1, -2)), -1)
        mixed = self.from_rows(near).add_(self.from_hidden(hidden)[..., None, :]).relu_()
        logits: Tensor = self.logits(self.second(mixed).relu())
        return logits.mT


class AceNetwork(nn.Module):
    """Inputs are steps x players x `features.SIZE`.

    Beside its own logit, each direction and each enemy gets the product of its row of the input
    with a query. So "run to the weapon" is learnt once, and not once for each direction.
    """

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        self.first = nn.Linear(features.SIZE, design.width)
        self.second = nn.Linear(design.width, design.width)
        # The two halves of the GRU are apart, so that the first can take all steps at once.
        self.from_input = nn.Linear(design.width, 3 * design.memory)
        self.from_state = nn.Linear(design.memory, 3 * design.memory)
        self.head = nn.Linear(design.width + design.memory, sum(CHOICES) + sum(_QUERIES))
        self.directions = DirectionHead(design)
        for layer in (self.first, self.second):
            nn.init.orthogonal_(layer.weight, 2**0.5)
        with torch.no_grad():
            self.head.weight *= 0.05
            _, look, _, weapon, *_ = self.head.bias.zero_().split((*CHOICES, *_QUERIES))
            # Chance would spin round and change weapons all the time, and so never get a frag.
            look[0], look[DIRECTIONS:], weapon[0] = 2.0, 3.0, 5.0

    def forward(self, inputs: Tensor, state: Tensor, new_lives: Tensor) -> tuple[Tensor, ...]:
        """The logits of all choices side by side, the last hidden layer, and the next state."""
        hidden = self.first(inputs).relu()
        hidden = hidden + self.second(hidden).relu()
        states, cut = [], 2 * self.design.memory
        for given, new_life in zip(self.from_input(hidden), new_lives, strict=True):
            state = state * ~new_life[:, None]
            gates, candidate = given.split(cut, 1)
            state_gates, state_candidate = self.from_state(state).split(cut, 1)
            reset, update = (gates + state_gates).sigmoid().chunk(2, 1)
            state = torch.lerp((candidate + reset * state_candidate).tanh(), state, update)
            states.append(state)
        hidden = torch.cat((hidden, torch.stack(states)), -1)
        return self._logits(inputs, hidden), hidden, state

    def _logits(self, inputs: Tensor, hidden: Tensor) -> Tensor:
        own, run, look, target = self.head(hidden).split((sum(CHOICES), *_QUERIES), -1)
        directions = inputs[..., :ENEMIES_START].unflatten(-1, (DIRECTIONS, PER_DIRECTION))
        enemies = inputs[..., ENEMIES_START:OWN_START].unflatten(-1, (ENEMIES, PER_ENEMY))
        products = torch.stack((run, look), -2) @ directions.mT
        run, look = (products + self.directions(directions, hidden)).unbind(-2)
        target = (enemies * target[..., None, :]).sum(-1) + FORBIDDEN * (1 - enemies[..., 0])
        weapon = FORBIDDEN * (1 - inputs[..., SELECTABLE_START:])
        nothing = torch.zeros_like(run[..., :1])
        return torch.cat((run, nothing, look, target, nothing, nothing, weapon), -1).add(own)


def sample(logits: Tensor) -> Tensor:
    """The largest of the logits plus Gumbel noise is a sample of their softmax."""
    noisy = logits - (-torch.rand_like(logits).clamp(min=1e-20).log()).log()
    return torch.stack([part.argmax(-1) for part in noisy.split(CHOICES, -1)], -1)


def log_probability_and_entropy(logits: Tensor, choices: Tensor) -> tuple[Tensor, Tensor]:
    """Of a whole choice. Whether to fire counts only when it looks at an enemy."""
    # A softmax along the first axis is several times quicker than one along a short last axis.
    heads = [part.log_softmax(0) for part in logits.movedim(-1, 0).contiguous().split(CHOICES)]
    aims = choices[..., 1] >= DIRECTIONS
    likelihood = entropy = logits.new_zeros(())
    for head, chosen, counts in zip(heads, choices.unbind(-1), (1, 1, aims, 1), strict=True):
        likelihood = likelihood + counts * head.gather(0, chosen[None])[0]
        entropy = entropy - counts * (head.exp() * head).sum(0)
    return likelihood, entropy


class Critic(nn.Module):
    """It reads the policy's last hidden layer, and secrets that no player can see."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        width = -(-design.width // 2)
        self.from_hidden = nn.Linear(design.width + design.memory, width)
        self.from_secrets = nn.Linear(SECRETS, width)
        self.second = nn.Linear(width, width)
        self.value = nn.Linear(width, 1)

    def forward(self, hidden: Tensor, secrets: Tensor) -> Tensor:
        mixed = (self.from_hidden(hidden) + self.from_secrets(secrets)).relu()
        value: Tensor = self.value(mixed + self.second(mixed).relu())
        return value[..., 0]


class ActorCritic(nn.Module):
    def __init__(self, design: Design) -> None:
        super().__init__()
        self.policy = AceNetwork(design)
        self.critic = Critic(design)


class OneDecision(nn.Module):
    """What is exported: one player's input and state in, and its logits and next state out."""

    def __init__(self, network: AceNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        same_life = torch.zeros(1, 1, dtype=torch.bool)
        logits, _, state = self.network(inputs[None, None], state[None], same_life)
        return logits[0, 0], state[0]
