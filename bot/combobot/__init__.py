"""A ViZDoom deathmatch bot that plays from pixels. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gymnasium import register as _register

if TYPE_CHECKING:
    from combobot.agent.profiles import Profile as Profile
    from combobot.agent.vision.detector import Detector as Detector
    from combobot.api.agent import Agent as Agent
    from combobot.api.environment import DeathmatchEnv as DeathmatchEnv
    from combobot.api.environment import parallel_env as parallel_env
    from combobot.support.errors import CombobotError as CombobotError
    from combobot.world.controls import Controls as Controls
    from combobot.world.detections import Detection as Detection
    from combobot.world.scene import Scene as Scene

__version__ = "0.1.0"
# The entry point is a string, so that the environment is imported only when someone makes one.
_register("combobot/Deathmatch-v0", "combobot.api.environment:DeathmatchEnv")
_register("combobot/Sandbox-v0", vector_entry_point="combobot_training.ace.environment:make")

# These are imported on first use, so that the CLI and its watchdog load neither vizdoom nor
# onnxruntime.
_MODULES = {
    "Agent": "combobot.api.agent",
    "CombobotError": "combobot.support.errors",
    "Controls": "combobot.world.controls",
    "DeathmatchEnv": "combobot.api.environment",
    "Detection": "combobot.world.detections",
    "Detector": "combobot.agent.vision.detector",
    "Profile": "combobot.agent.profiles",
    "Scene": "combobot.world.scene",
    "parallel_env": "combobot.api.environment",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
