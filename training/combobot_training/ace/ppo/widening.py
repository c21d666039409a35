"""Making a trained network wider without changing what it does (Net2Net: Chen et al., 2016)."""

from dataclasses import astuple
from itertools import accumulate

import torch
from torch import Tensor

from combobot.support.errors import BadInput
from combobot_training.ace.ppo.network import ActorCritic
from combobot_training.ace.sandbox.client_state import CRITIC_INPUTS


def widen(narrow: ActorCritic, wide: ActorCritic) -> None:
    """Fill the wide network with copies of the narrow one's units.

    A unit's copies share its outgoing weights at random, so that they go on to learn apart.
    """
    old, new = astuple(narrow.policy.design), astuple(wide.policy.design)
    if any(size % part for part, size in zip(old, new, strict=True)):
        raise BadInput(f"design: each size must be a multiple of that of --init, which has {old}")
    weights = narrow.state_dict()
    for name, tensor in weights.items():
        rows, *others = map(_originals, _blocks(narrow, name), _blocks(wide, name))
        weights[name] = tensor[rows]
        for columns in others:
            shares = 0.1 + torch.rand(len(rows), len(columns))
            totals = torch.zeros_like(tensor[rows]).index_add_(1, columns, shares)
            weights[name] = (tensor[rows] / totals)[:, columns] * shares
    wide.load_state_dict(weights)


def _blocks(model: ActorCritic, name: str) -> list[list[int]]:
    """For each axis of a parameter, return the sizes of the layers that lie side by side on it."""
    design, axes = model.policy.design, [[size] for size in model.get_parameter(name).shape]
    summary = 2 * design.direction_width
    joined = {
        "policy.trunk.0.weight": [design.width // 2, summary],
        "policy.merge.0.weight": [design.width, design.memory],
        "policy.head.weight": [design.width, summary],
        "critic.first.0.weight": [design.width, summary, CRITIC_INPUTS],
    }
    if name in joined:
        axes[1] = joined[name]
    if name.startswith(("policy.from_input", "policy.from_state")):
        axes[0] = [design.memory] * 3
    return axes


def _originals(narrow: list[int], wide: list[int]) -> Tensor:
    """For each unit of the wide blocks, return the narrow unit that it copies."""
    parts = zip(accumulate(narrow, initial=0), narrow, wide, strict=False)
    return torch.cat([first + torch.arange(size) % part for first, part, size in parts])
