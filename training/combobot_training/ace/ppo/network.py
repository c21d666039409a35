"""The ace's network: convolutions round the ring of directions, and a GRU for all the rest."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from combobot.agent.ace import features, features_6
from combobot.agent.ace.choices import CHOICES, DIRECTIONS, ENEMIES, FIRE, LEAD, LOOK, WEAPON
from combobot_training.ace.sandbox.client_state import CRITIC_INPUTS
from combobot_training.common.precision import full_precision

FORBIDDEN = -30.0  # This is added to the logit of a choice that cannot be made.
ENEMY_WIDTH = 24
# Keeping the view, standing still, firing, the weapon, aiming, the query that picks an enemy, and
# the choices that version 6 adds.
_HEAD_PARTS = (1, 1, CHOICES[FIRE], CHOICES[WEAPON], 1, ENEMY_WIDTH, sum(CHOICES[LEAD:]))
# Shots on sight, blind shots and jumps mostly waste a turn, so they start rare.
_ADDED_BIASES = torch.tensor((0, -1, -1, -1.5, 0, -2, -4, 0, -4))
# Firing pays so often that it would soon be certain, and holding fire would never be tried again.
_ENTROPY_WEIGHTS = (1.0, 1.0, 3.0, 1.0, 0.5, 0.5, 0.3)

# Each row of the inputs is its part in version 5, followed by its part in version 6.
_PER_DIRECTION = features.PER_DIRECTION + features_6.PER_DIRECTION
_PER_ENEMY = features.PER_ENEMY + features_6.PER_ENEMY
_ADDED_CONTEXT = features_6.SIZE - features_6.ENEMIES_START
_VERSION_5_CRITIC_INPUTS = 24


@dataclass(frozen=True)
class Design:
    width: int = 128
    memory: int = 48
    direction_width: int = 32

    def __post_init__(self) -> None:
        if not all(1 < size <= 4096 for size in (self.width, self.memory, self.direction_width)):
            raise ValueError("width, memory and direction_width must lie between 2 and 4096")

    @property
    def outputs(self) -> int:
        """The size of the last hidden layer."""
        return self.width + 2 * self.direction_width


class RingLayer(nn.Module):
    """A convolution round the ring of directions, on channels x directions x samples.

    Half of its channels also hear from the whole ring, with a weight for each distance round it.
    A bias for each distance from the view tells ahead from behind. Nothing tells left from right.
    """

    apart: Tensor

    def __init__(self, inputs: int, width: int, context: int) -> None:
        super().__init__()
        steps, spread = torch.arange(DIRECTIONS), width // 2
        ahead = (steps[:, None] - steps) % DIRECTIONS
        self.register_buffer("apart", torch.minimum(ahead, DIRECTIONS - ahead), persistent=False)
        angles = steps[: DIRECTIONS // 2 + 1] * (2 * torch.pi / DIRECTIONS)
        waves = torch.cos(angles * (torch.arange(spread)[:, None] % 3))
        self.kernels = nn.Parameter(waves * torch.exp(-angles * torch.rand(spread, 1)))
        self.biases = nn.Parameter(0.3 * torch.randn(width, 1) * angles.cos())
        self.to_ring = nn.Linear(inputs, spread, bias=False)
        self.from_ring = nn.Linear(spread, width, bias=False)
        self.from_row = nn.Linear(inputs, width, bias=False)
        self.from_context = nn.Linear(context, width, bias=False)
        for layer in (self.to_ring, self.from_ring, self.from_row):
            nn.init.orthogonal_(layer.weight)

    def forward(self, ring: Tensor, context: Tensor) -> Tensor:
        flat, spoken = ring.flatten(1), _mix(self.to_ring, ring)
        kind = spoken.dtype
        heard = (0.3 * self.kernels)[:, self.apart] @ spoken
        given = self.from_context.weight @ context.T
        mixed = (self.biases.to(kind)[:, self.apart[0], None] + given[:, None]).flatten(1)
        mixed = mixed.addmm(self.from_row.weight, flat)
        mixed = mixed.addmm_(self.from_ring.weight.to(kind), heard.flatten(1)).relu_()
        return mixed.view(-1, *ring.shape[1:])


def _mix(layer: nn.Linear, ring: Tensor) -> Tensor:
    """Apply a layer to the channels of each direction."""
    return (layer.weight @ ring.flatten(1)).view(-1, *ring.shape[1:])


def _rows(count: int, *parts: Tensor) -> Tensor:
    return torch.cat([part.unflatten(1, (count, -1)) for part in parts], 2)


def _summary(ring: Tensor) -> Tensor:
    """For each sample, the mean of all directions and what lies straight ahead."""
    weights = ring.new_zeros(2, DIRECTIONS)
    weights[0], weights[1, :1] = 2 / DIRECTIONS, 1.0
    return (weights.expand(len(ring), -1, -1) @ ring).flatten(0, 1).T


def _dense(inputs: int, width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, width), nn.LayerNorm(width), nn.ReLU(inplace=True))


class AceNetwork(nn.Module):
    """Inputs are steps x players x `features_6.SIZE`.

    All directions share their weights, and so do all enemies. So "run to the weapon" is learnt
    once, and not once for each direction.
    """

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        width, channels, memory = design.width, design.direction_width, design.memory
        self.context = _dense(features.SIZE - features.ENEMIES_START + _ADDED_CONTEXT, width // 2)
        self.first_ring = RingLayer(_PER_DIRECTION, channels, width // 2)
        self.trunk = _dense(width // 2 + 2 * channels, width)
        # The two halves of the GRU are apart, so that the first can take all steps at once.
        self.from_input = nn.Linear(width, 3 * memory)
        self.from_state = nn.Linear(memory, 3 * memory)
        self.merge = _dense(width + memory, width)
        self.second_ring = RingLayer(channels, channels, width)
        self.third_ring = nn.Linear(channels, channels, bias=False)
        nn.init.orthogonal_(self.third_ring.weight, 2**0.5)
        self.enemy = nn.Linear(_PER_ENEMY, ENEMY_WIDTH)
        self.directions = nn.Linear(channels, 2, bias=False)
        self.head = nn.Linear(design.outputs, sum(_HEAD_PARTS))
        with torch.no_grad():
            for parameter in (self.directions.weight, *self.head.parameters()):
                parameter *= 0.05
            keep_view, _, _, weapon, aim, _, added = self.head.bias.split(_HEAD_PARTS)
            # Chance would spin round and change weapons all the time, and so never get a frag.
            keep_view[0], aim[0], weapon[0] = 2.0, 3.0, 5.0
            added.copy_(_ADDED_BIASES)

    @torch.no_grad()
    def open_all_choices(self) -> None:
        """Let a network that was stored in version 5 try the choices that it did not have."""
        added = self.head.bias[-len(_ADDED_BIASES) :]
        if added.min() == FORBIDDEN:
            added.copy_(_ADDED_BIASES)

    def forward(self, inputs: Tensor, state: Tensor, new_lives: Tensor) -> tuple[Tensor, ...]:
        """The logits of all choices side by side, the last hidden layers, and the next state."""
        shape, inputs = inputs.shape[:2], inputs.flatten(0, 1)
        directions, enemies, own = inputs[:, : features.SIZE].tensor_split(
            (features.ENEMIES_START, features.OWN_START), 1
        )
        more_directions, more_enemies, more_own = inputs.tensor_split(
            (features.SIZE, features_6.ENEMIES_START, features_6.OWN_START), 1
        )[1:]
        context = self.context(torch.cat((enemies, own, more_enemies, more_own), 1))
        rows = _rows(DIRECTIONS, directions, more_directions).permute(2, 1, 0)
        ring = self.first_ring(rows.to(context.dtype).contiguous(), context)
        hidden = self.trunk(torch.cat((context, _summary(ring)), 1))
        states, state = self._recall(hidden.unflatten(0, shape), state, new_lives)
        hidden = hidden + self.merge(torch.cat((hidden, states.flatten(0, 1)), 1))
        ring = self.second_ring(ring, hidden)
        ring = _mix(self.third_ring, ring).relu_()
        hidden = torch.cat((hidden, _summary(ring)), 1)
        logits = self._logits(_rows(ENEMIES, enemies, more_enemies), own, ring, hidden)
        return logits.unflatten(0, shape), hidden.unflatten(0, shape), state

    def _recall(self, hidden: Tensor, state: Tensor, new_lives: Tensor) -> tuple[Tensor, Tensor]:
        states, cut = [], 2 * self.design.memory
        for given, new_life in zip(self.from_input(hidden).float(), new_lives, strict=True):
            state = state * ~new_life[:, None]
            gates, candidate = given.split(cut, 1)
            state_gates, state_candidate = self.from_state(state).float().split(cut, 1)
            reset, update = (gates + state_gates).sigmoid().chunk(2, 1)
            state = torch.lerp((candidate + reset * state_candidate).tanh(), state, update)
            states.append(state)
        return torch.stack(states), state

    def _logits(self, enemies: Tensor, own: Tensor, ring: Tensor, hidden: Tensor) -> Tensor:
        run, look = _mix(self.directions, ring).float().mT
        with full_precision(hidden.device):
            heads, rows = self.head(hidden.float()), self.enemy(enemies).relu()
        keep_view, stand, fire, weapon, aim, query, added = heads.split(_HEAD_PARTS, 1)
        target = (rows * query[:, None]).sum(2) + aim
        target = target + FORBIDDEN * (1 - enemies[..., 0])
        weapon = weapon + FORBIDDEN * (1 - own[:, features.SELECTABLE_START - features.OWN_START :])
        return torch.cat(
            (run, stand, look[:, :1] + keep_view, look[:, 1:], target, fire, weapon, added), 1
        )


def sample(logits: Tensor) -> Tensor:
    """The largest of the logits plus Gumbel noise is a sample of their softmax."""
    noisy = logits - (-torch.rand_like(logits).clamp(min=1e-20).log()).log()
    return torch.stack([part.argmax(-1) for part in noisy.split(CHOICES, -1)], -1)


def log_probability_and_entropy(logits: Tensor, choices: Tensor) -> tuple[Tensor, Tensor]:
    """Of a whole choice. Firing and the lead count only when it looks at an enemy."""
    # A softmax along the first axis is several times quicker than one along a short last axis.
    heads = [part.log_softmax(0) for part in logits.movedim(-1, 0).contiguous().split(CHOICES)]
    aims = choices[..., LOOK] >= DIRECTIONS
    likelihood = entropy = logits.new_zeros(())
    parts = zip(
        heads, choices.unbind(-1), (1, 1, aims, 1, aims, 1, 1), _ENTROPY_WEIGHTS, strict=True
    )
    for head, chosen, counts, weight in parts:
        likelihood = likelihood + counts * head.gather(0, chosen[None])[0]
        entropy = entropy - counts * (weight * (head.exp() * head).sum(0))
    return likelihood, entropy


class Critic(nn.Module):
    """It reads the policy's last hidden layer, and facts that no player can see."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.first = _dense(design.outputs + CRITIC_INPUTS, design.width)
        self.second = _dense(design.width, design.width // 2)
        self.value = nn.Linear(design.width // 2, 1)

    def forward(self, hidden: Tensor, facts: Tensor) -> Tensor:
        hidden = self.second(self.first(torch.cat((hidden, 2 * facts.to(hidden.dtype)), -1)))
        with full_precision(hidden.device):
            value: Tensor = self.value(hidden.float())
        return value[..., 0]


class ActorCritic(nn.Module):
    def __init__(self, design: Design) -> None:
        super().__init__()
        self.policy = AceNetwork(design)
        self.critic = Critic(design)
        self.register_load_state_dict_pre_hook(_from_version_5)  # type: ignore[no-untyped-call]


def _from_version_5(model: ActorCritic, weights: dict[str, Tensor], *_: Any) -> None:
    """The added inputs get weights of zero, and the added choices keep to their first option."""
    head = weights.get("policy.head.bias")
    if head is None or len(head) != sum(_HEAD_PARTS[:-1]):
        return
    paddings = {
        "policy.context.0.weight": (0, _ADDED_CONTEXT),
        "policy.first_ring.to_ring.weight": (0, features_6.PER_DIRECTION),
        "policy.first_ring.from_row.weight": (0, features_6.PER_DIRECTION),
        "policy.enemy.weight": (0, features_6.PER_ENEMY),
        "policy.head.weight": (0, 0, 0, _HEAD_PARTS[-1]),
        "critic.first.0.weight": (0, CRITIC_INPUTS - _VERSION_5_CRITIC_INPUTS),
    }
    weights |= {name: nn.functional.pad(weights[name], size) for name, size in paddings.items()}
    added = (FORBIDDEN * (torch.arange(size) > 0) for size in CHOICES[LEAD:])
    weights["policy.head.bias"] = torch.cat((head, *added))


class OneDecision(nn.Module):
    """What is exported: players' inputs and states in, and their logits and next states out."""

    def __init__(self, network: AceNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        same_life = torch.zeros(1, 1, dtype=torch.bool)
        logits, _, state = self.network(inputs[None], state, same_life)
        return logits[0], state
