"""A ViZDoom deathmatch bot that plays from pixels. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from combobot.embed.agent import Agent
    from combobot.embed.environment import DeathmatchEnv
    from combobot.perception.detector import Detector
    from combobot.policy.profiles import Profile
    from combobot.world.controls import Controls
    from combobot.world.errors import CombobotError
    from combobot.world.scene import Scene
    from combobot.world.sighting import Detection

__version__ = "0.1.0"
__all__ = [
    "Agent",
    "CombobotError",
    "Controls",
    "DeathmatchEnv",
    "Detection",
    "Detector",
    "Profile",
    "Scene",
]

# Imported on first use, so that the CLI and its watchdog load neither vizdoom nor onnxruntime.
_HOMES = {
    "Agent": "combobot.embed.agent",
    "CombobotError": "combobot.world.errors",
    "Controls": "combobot.world.controls",
    "DeathmatchEnv": "combobot.embed.environment",
    "Detection": "combobot.world.sighting",
    "Detector": "combobot.perception.detector",
    "Profile": "combobot.policy.profiles",
    "Scene": "combobot.world.scene",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
