"""Putting a player's networks and Combo-Actions together."""

import random
from dataclasses import dataclass

from combobot.inference.model import Model
from combobot.perception.sight import NetworkSight
from combobot.policy.choosers import Chooser, RandomChooser, ScriptedChooser
from combobot.policy.handicap import find_skill
from combobot.policy.player import Player
from combobot.policy.scheduler import Scheduler
from combobot.policy.supervisor import Supervisor


@dataclass(frozen=True)
class Assembly:
    scheduler: Scheduler
    sight: NetworkSight
    chooser: Chooser
    provider: str  # the one that onnxruntime really uses
    gflop: float  # of the networks that run on every tic


def network_sight(player: Player) -> NetworkSight:
    detector = Model(player.detector, "detector", player.device)
    depth = Model(player.depth, "depth", player.device)
    return NetworkSight(detector, depth, player.profile.tracker.min_score)


def assemble(player: Player, seed: int | None = None) -> Assembly:
    """Load and warm up the networks. The result plays from pixels alone."""
    profile, rng, sight = player.profile, random.Random(seed), network_sight(player)
    chooser: Chooser = RandomChooser(len(profile.combos), rng)
    if profile.chooser == "script":
        chooser = ScriptedChooser(profile.script, profile.combo_names)
    elif player.supervisor is not None:
        chooser = Supervisor(Model(player.supervisor, profile.network, player.device), profile, rng)
    gflop = sum(model.metadata.metrics.get("gflop", 0.0) for model in sight.models)
    scheduler = Scheduler(profile, sight, chooser, rng, find_skill(player.skill))
    return Assembly(scheduler, sight, chooser, sight.models[0].provider, gflop)


def check(player: Player) -> str:
    """Raise if the player's models cannot be played, and else name their provider."""
    return assemble(player).provider
