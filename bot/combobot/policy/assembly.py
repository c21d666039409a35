"""Putting a player's networks and Combo-Actions together."""

import random
from dataclasses import dataclass

from combobot.inference.model import Model
from combobot.perception.detector import Detector
from combobot.perception.sight import NetworkSight
from combobot.policy.player import Player
from combobot.policy.scheduler import Chooser, RandomChooser, Scheduler
from combobot.policy.supervisor import Supervisor


@dataclass(frozen=True)
class Assembly:
    scheduler: Scheduler
    provider: str  # the one that onnxruntime really uses


def assemble(player: Player, seed: int | None = None) -> Assembly:
    """Load and warm up the networks. The result plays from pixels alone."""
    profile, rng = player.profile, random.Random(seed)
    detector = Model(player.detector, "detector", player.device)
    depth = Model(player.depth, "depth", player.device)
    sight = NetworkSight(Detector(detector, profile.min_score), depth)
    chooser: Chooser = RandomChooser(len(profile.combos), rng)
    if player.supervisor is not None:
        chooser = Supervisor(Model(player.supervisor, "supervisor", player.device), profile, rng)
    return Assembly(Scheduler(profile, sight, chooser, rng), detector.provider)


def check(player: Player) -> str:
    """Raise if the player's models cannot be played, and else name their provider."""
    return assemble(player).provider
